"""What the questions about a goal share."""

from collections.abc import Collection

from exactdp.criteria.result import Solution
from exactdp.document.blocks import Table, listed
from exactdp.errors import InvalidArgument, Rejected
from exactdp.model import END, MDP
from exactdp.model.goals import select


def names(mdp: MDP, states: Collection[int]) -> list[str]:
    """END is left out: ``require_nameable`` has made sure that it only stands for states that are named."""
    return [str(mdp.states[s]) for s in sorted(states) if s < len(mdp.states)]


def described(mdp: MDP, states: Collection[int], most: int) -> str:
    """A set of states: by its label if it has one, and else by its members."""
    members = {mdp.states[s] for s in states if s < len(mdp.states)}
    labels = (name for name, of in mdp.labels.items() if members and of == members and name != str(END))
    return next((f"the label {name}" for name in labels), None) or f"{{{listed(names(mdp, states), most)}}}"


def require_nameable(mdp: MDP, states: frozenset[int], what: str) -> None:
    """Refuse a set that its names don't describe: it must hold END exactly if naming its states brings END in."""
    if min(states, default=0) < 0 or max(states, default=0) >= mdp.numbered.size:
        raise Rejected(f"the certificate's {what} belongs to another model.")
    if mdp.numbered.size > len(mdp.states):
        try:
            named = select(mdp, lambda state: mdp.numbered.positions[state] in states)
        except InvalidArgument as error:
            raise Rejected(error.cause, place=f"the certificate's {what}") from None
        if named != states:
            cause = "leaves out END, which stands for entering" if named > states else "holds END, besides"
            raise Rejected(f"the certificate's {what} {cause} the states that it names.", "It was altered.")


def ranks(result: Solution) -> Table:
    """The certificate's rank of each state."""
    return Table(["state", "rank"], zip(map(str, result.mdp.states), map(int, result.certificate.vectors["rank"])))
