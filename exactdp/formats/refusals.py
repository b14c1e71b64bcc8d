"""What every reader says of a model that exactdp doesn't solve, and of a file whose shape it doesn't know."""

from collections.abc import Iterable
from typing import Literal

from exactdp.errors import InvalidModel, quoted
from exactdp.model.spelling import heading

Scope = Literal["game", "intervals", "observations"]

_OUT_OF_SCOPE: dict[Scope, tuple[str, str, str]] = {
    "game": ("a game", "one player", "Fix the other players' strategies, and make their moves part of the chances."),
    "intervals": ("an interval model", "fixed probabilities", "Give each probability one value, or a parameter."),
    "observations": (
        "a partially observable model (POMDP)",
        "a state that is seen",
        "Without its observations it is an MDP, whose optimum is only a bound on this model's.",
    ),
}
_SIGNS: dict[Scope, str] = {
    "game": "player players agents opponent opponent_action opponent_actions player_1_action player_2_action",
    "intervals": "intervals p_min p_max pmin pmax min_probability max_probability probability_min probability_max "
    "prob_min prob_max lower_probability upper_probability probability_lower probability_upper p_lower p_upper",
    "observations": "observation observations observables observation_prob observation_probability",
}
_EXAMPLES = {
    "table": "state,action,next_state,probability,reward\nA,go,A,0.6,5\nA,go,B,0.4,0",
    "json": '{"discount": 0.9, "transitions": [\n'
    '  {"state": "A", "action": "go", "next_state": "A", "probability": 0.6, "reward": 5},\n'
    '  {"state": "A", "action": "go", "next_state": "B", "probability": 0.4, "reward": 0}]}',
    "yaml": "discount: 0.9\nstates:\n  {A: {go: {reward: 5, to: {A: 0.6, B: 0.4}}}, B: terminal}",
    "npz": "P = [[[0.6, 0.4], [0, 1]]]\nR = [[5], [0]]\nnumpy.savez('model.npz', P=P, R=R)",
    "mat": "P(:, :, 1) = [0.6 0.4; 0 1];\nR = [5; 0];\nsave('model.mat', 'P', 'R', '-v7')",
}


def out_of_scope(scope: Scope, sign: str = "") -> InvalidModel:
    """The refusal of a game, an interval model or a POMDP. ``sign`` is what shows it to be one."""
    kind, limit, fix = _OUT_OF_SCOPE[scope]
    found = f"{sign} makes this" if sign else "this is"
    return InvalidModel(f"{found} {kind}, and exactdp solves only models with {limit}.", fix)


def scope_of(name: str) -> Scope | None:
    """The kind of model that alone has a key or a column of this name."""
    return next((scope for scope, signs in _SIGNS.items() if heading(name) in signs.split()), None)


def check_scope(keys: Iterable[str]) -> None:
    """Refuse the keys of a game, an interval model or a POMDP."""
    for key in keys:
        if scope := scope_of(key):
            raise out_of_scope(scope, quoted(key))


def other_shape(found: str, example: str) -> InvalidModel:
    """The refusal of a file in no known shape, with an example that works in a file of the same kind."""
    lines = "".join(f"\n  {line}" for line in _EXAMPLES[example].splitlines())
    return InvalidModel(f"this is no model that exactdp knows: found {found}.", f"This shape works:{lines}")
