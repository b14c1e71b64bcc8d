"""One module for each kind of result, saying what there is to show. None of them knows an output format."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any, Protocol, cast

from exactdp.document.blocks import Block, Options, Table
from exactdp.errors import InvalidArgument

# By the name of the class, since importing every result's class would import every solver.
_VIEWS = {
    "MDP": "models",
    "Solution": "solutions",
    "StepsToGo": "stages",
    "Enclosure": "enclosures",
    "Evaluation": "evaluations",
    "ClosedForms": "closed_forms",
    "QueryResults": "queries",
    "Answer": "queries",
    "ChainResult": "chains",
    "Classes": "classes",
    "Occupancy": "occupancies",
    "ConstrainedSolution": "constrained",
    "TradeOff": "trade_offs",
    "LinearProgramme": "programmes",
    "Estimate": "estimates",
    "Run": "runs",
    "Step": "steps",
    "Report": "audits",
    "Grades": "grades",
    "Sensitivity": "sensitivities",
    "Piece": "sensitivities",
}
_OF_FLOWS = ("chains", "classes", "occupancies", "constrained", "programmes")
BY_STATE = ("solutions", "evaluations", "enclosures", "steps", *_OF_FLOWS)  # these have a figure for each state


class View(Protocol):
    """What each module here offers."""

    def blocks(self, thing: Any, options: Options, /) -> Iterable[Block]:
        """For people."""

    def data(self, thing: Any, /) -> Mapping[str, Any] | str:
        """For JSON: the fields, or else the finished text."""

    def records(self, thing: Any, options: Options, /) -> Table | str:
        """For CSV: one table with every cell filled in, or else the finished text."""


def kind_of(thing: object) -> str:
    """The name of the view that shows ``thing``."""
    for kind in type(thing).__mro__:
        if kind.__name__ in _VIEWS and kind.__module__.startswith("exactdp."):
            return _VIEWS[kind.__name__]
    raise InvalidArgument(f"a {type(thing).__name__} can't be shown.", "Give a model, or the result of a solver.")


def view_of(thing: object, options: Options) -> View:
    """The view that shows ``thing``, if it has what the options ask for."""
    kind = kind_of(thing)
    if options.q_values and kind in (*_OF_FLOWS, "trade_offs"):
        raise InvalidArgument("this result has no Q-values.", "Leave q_values (--q-values) out.")
    return cast(View, import_module(f"{__name__}.{kind}"))
