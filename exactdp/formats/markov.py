"""Markov chains, which have no actions."""

from collections.abc import Iterable, Mapping
from typing import Any

from exactdp.errors import InvalidModel, UnknownName, error_context, quoted, suggestion
from exactdp.model import MDP, STEP, State, Terminal
from exactdp.model.names import keyed_entries
from exactdp.model.tables import without_overshoot


def chain(
    table: Mapping[State, Mapping[State, object]],
    rewards: Mapping[State, object] | Iterable[object] | None = None,
    discount: object = None,
    *,
    initial: object = None,
    parameters: Mapping[Any, object] | None = None,
    labels: Mapping[str, Iterable[State]] | None = None,
    normalize: bool = False,
) -> MDP:
    """The model of a Markov chain ``{state: {next_state: probability}}``. Each state's one action is ``"step"``.

    ``rewards`` gives what a step from each state earns. A state with no next state is terminal, and worth its reward.

    >>> chain({"sun": {"sun": 0.9, "rain": 0.1}, "rain": {"sun": 1}}, {"sun": 2}).outcomes("sun", "step")[1]
    (Fraction(1, 10), 'rain', Fraction(2, 1))
    """
    if not isinstance(table, Mapping):
        raise InvalidModel(
            f"a chain is {{state: {{next_state: probability}}}}, not {quoted(table)}.",
            "Read a matrix with exactdp.from_arrays.",
        )
    with error_context("rewards"):
        earned = dict(keyed_entries({} if rewards is None else rewards, table, lambda state: state, table, {}))
        for state in earned.keys() - table.keys():
            raise UnknownName(f"the chain has no state {quoted(state)}.", suggestion(state, table))
    model: dict[State, Any] = {}
    for state, row in table.items():
        if not isinstance(row, Mapping):
            fix = "Give {next_state: probability}, or {} for a terminal state."
            raise InvalidModel(f"found {quoted(row)}.", fix, place=f"state {quoted(state)}")
        if row:
            model[state] = {STEP: (earned.get(state, 0), without_overshoot(row, table))}
        else:
            model[state] = Terminal(earned[state]) if earned.get(state, 0) != 0 else {}
    return MDP(model, discount, initial=initial, parameters=parameters, labels=labels, normalize=normalize)
