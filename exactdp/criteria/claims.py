"""Evidence as the kernel's ``Claim``, and the words for refusing one. Nothing rests on these being right."""

from typing import Any

from exactdp.criteria.criterion import Asked, Criterion
from exactdp.engine.evidence import Evidence
from exactdp.errors import Rejected, quoted
from exactdp.kernel.failures import failing
from exactdp.kernel.questions import Claim
from exactdp.model import FrozenMap

WHOLE_VECTORS = ("rank", "infinite")  # these hold integers
_WITNESSES = ("bias", "next_term", *WHOLE_VECTORS)  # in a claim's order. Its other vectors are the values.


def as_claim(asked: Asked, evidence: Evidence) -> Claim:
    """Refuse in words what would make the kernel raise an ``IndexError``."""
    (policies, vectors, d), criterion = evidence, asked.criterion
    if len(policies) != (1 if criterion.horizon is None else criterion.horizon):
        raise Rejected(f"the certificate holds {len(policies)} policies, which doesn't fit its criterion.")
    if vectors.keys() != set(names := criterion.vector_names()):
        raise Rejected(f"the certificate holds {quoted(list(vectors))}, and needs {quoted(list(names))}.")
    size = asked.posed.models[0].size
    for name, vector in (*vectors.items(), *[("policy", policy) for policy in policies]):
        if len(vector) != size:
            found = f"the certificate's {name} has {len(vector):,} entries"
            raise Rejected(f"{found}, so it belongs to another model than this one of {size:,} states.")
    witnesses: list[Any] = [vectors.get(name, ()) for name in _WITNESSES]
    return Claim(policies, [vectors[name] for name in names if name not in _WITNESSES], d, *witnesses)


def as_evidence(criterion: Criterion, claim: Claim) -> Evidence:
    """The inverse of ``as_claim``."""
    values, claim = iter(claim.x), claim._replace(infinite=tuple(map(int, claim.infinite)))  # type: ignore[arg-type]
    vectors = {name: getattr(claim, name) if name in _WITNESSES else next(values) for name in criterion.vector_names()}
    return Evidence(tuple(claim.policies), FrozenMap(vectors), claim.d)


def refusal(asked: Asked, evidence: Evidence) -> Rejected:
    """For evidence that the kernel has refused."""
    claim = as_claim(asked, evidence)
    if claim.d <= 0 or not (states := failing(asked.posed.problem, claim)):
        return Rejected("the certificate's denominator or discount is out of range.")
    return Rejected(
        f"the certificate fails in state {quoted(asked.model.numbered.state_name(states[0]))}: "
        "what it claims there doesn't follow from the model.",
        "It was altered, or belongs to another model.",
    )
