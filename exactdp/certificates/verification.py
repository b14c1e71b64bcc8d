"""Rechecking a certificate, with no search."""

from typing import Any, get_args, overload

from exactdp.bounds import Enclosure
from exactdp.chains.distribution import DistributionCertificate
from exactdp.chains.occupancy import OccupancyCertificate
from exactdp.chains.passage import PassageCertificate
from exactdp.constraints.solution import ConstrainedCertificate, InfeasibleCertificate
from exactdp.constraints.trade_off import TradeOffCertificate
from exactdp.criteria import CRITERIA, Certificate, Criterion, Solution
from exactdp.criteria.evaluation import Evaluation
from exactdp.criteria.result import verified
from exactdp.errors import InvalidArgument, quoted
from exactdp.memory import gc_paused
from exactdp.model.stages import Models, as_model

KINDS: dict[str, type[Criterion]] = {kind.name: kind for kind in CRITERIA}

# The certificates of chains and constraints. Each has ``checked``, which gives its result.
Claim = (
    DistributionCertificate
    | OccupancyCertificate
    | PassageCertificate
    | ConstrainedCertificate
    | InfeasibleCertificate
    | TradeOffCertificate
)
CLAIMS = dict(
    zip(("distribution", "occupancy", "passage_times", "constrained", "infeasible", "trade_off"), get_args(Claim))
)


@overload
def verify(mdp: Models, certificate: Certificate) -> Solution | Enclosure | Evaluation: ...
@overload
def verify(mdp: Models, certificate: Certificate | Claim) -> Any: ...
def verify(mdp: Models, certificate: Certificate | Claim) -> Any:
    """Recheck a certificate with the kernel alone. It gives the proved result, or raises ``Rejected``."""
    mdp = as_model(mdp)
    if isinstance(certificate, Claim):
        with gc_paused():
            return certificate.checked(mdp)
    if not (isinstance(certificate, Certificate) and type(certificate.criterion) in KINDS.values()):
        raise InvalidArgument(f"{quoted(certificate)} is no certificate.", "Give a result's, or use load_certificate.")
    criterion = certificate.criterion
    criterion.require_fit(mdp)
    with gc_paused():
        # By name, so that the policy passes the same checks as one that a user gives.
        given = certificate.followed
        followed = None if given is None else criterion.read_policy(mdp, given.named(mdp))
        if certificate.precision is not None:
            return Enclosure.checked(mdp, certificate._replace(followed=followed))
        if followed is None:
            return verified(mdp, criterion, certificate.evidence)
        return Evaluation(verified(mdp, criterion, certificate.evidence, followed))
