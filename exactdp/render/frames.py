"""A result as a pandas DataFrame: the table of its CSV, with exact numbers and the model's own names."""

from collections.abc import Mapping
from importlib.util import find_spec
from itertools import takewhile
from typing import Any

from exactdp.document.blocks import Cell, Digits, Figure, Formula, Options, Remark, Rounded
from exactdp.errors import InvalidArgument, MissingExtra
from exactdp.model import MDP
from exactdp.numbers import to_decimal
from exactdp.render.views import view_of

_KEYS = ("steps_to_go", "step", "sweep", "iteration", "state", "action")  # leading columns that say which row it is


def _entry(cell: Cell, names: Mapping[str, Any]) -> Any:
    if isinstance(cell, Rounded):
        return float(to_decimal(cell.number, 40))  # float(number) would raise past 1e308
    if isinstance(cell, Digits) and cell.exact is not None:
        return cell.exact
    if isinstance(cell, Digits | Remark):
        return cell.text
    if isinstance(cell, Figure | Formula):
        return cell[0]
    return names.get(cell, cell) if isinstance(cell, str) else cell


def _names(mdp: MDP) -> dict[str, Mapping[str, Any]]:
    """Tables hold names as text. Those that print alike have to stay so."""

    def by_text(names: Any) -> dict[str, Any]:
        return found if len(found := {str(name): name for name in names}) == len(names) else {}

    return {"state": by_text(mdp.states), "action": by_text({a for own in mdp.numbered.action_names for a in own})}


def frame(result: Any, q_values: bool) -> Any:
    """The frame, indexed by the columns that say which row is which."""
    if find_spec("pandas") is None:
        raise MissingExtra("a frame needs pandas.", "Install it with pip install pandas.")
    import pandas

    options = Options(q_values=q_values)
    if isinstance(table := view_of(result, options).records(result, options), str):
        raise InvalidArgument("a model is not a table of results.", "Solve it first, or save it as CSV.")
    names = _names(result.mdp) if getattr(result, "mdp", None) is not None else {}
    by_column = [names.get(title, {}) for title in table.header]
    rows = [list(map(_entry, row, by_column)) for row in table.rows]
    whole = pandas.DataFrame(rows, columns=list(table.header), dtype=object)
    for k, (_, column) in enumerate(whole.items()):
        # Beside a gap, pandas would turn an action or a count that is a whole number into a float.
        if not {int, type(None)} <= set(map(type, column)):
            whole.isetitem(k, column.infer_objects())
    keys = list(takewhile(_KEYS.__contains__, table.header))
    return whole.set_index(keys) if keys else whole
