"""Values as functions of parameters, and the exact points at which the best policy changes.

The algebra is FLINT's, on polynomials, and SymPy appears only in results. It is tested, not proved.
"""

from exactdp.symbolic.analysis import blackwell, sensitivity
from exactdp.symbolic.closed_forms import closed_form
from exactdp.symbolic.results import Blackwell, Piece, Sensitivity

__all__ = ["Blackwell", "Piece", "Sensitivity", "blackwell", "closed_form", "sensitivity"]
