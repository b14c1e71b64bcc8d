"""The Bellman operators, as the textbooks write them."""

from collections.abc import Sequence

from exactdp.kernel.model import Action, Model, Policy, RandomPolicy, Ratio, Rational, Vector


def q_value(action: Action, discount: Rational, v: Vector) -> Rational:
    """Q(s, a) = Σ p (r + γ v(t)), over the outcomes (p, t, r) of a."""
    return sum([p * (r + discount * v[t]) for p, t, r in action])


def q_values(actions: Sequence[Action], discount: Rational, v: Vector) -> list[Rational]:
    """Q(s, ·), for the actions of one state."""
    return [q_value(action, discount, v) for action in actions]


def best(q: Vector, minimize: bool) -> Rational:
    """The best of a state's Q-values. A terminal state has none, and is worth 0."""
    if len(q) == 0:
        return 0
    return min(q) if minimize else max(q)


def best_actions(q: Vector, minimize: bool) -> list[int]:
    """Every action that attains the best Q-value."""
    value = best(q, minimize)
    return [a for a in range(len(q)) if q[a] == value]


def improved_action(q: Vector, minimize: bool, current: int) -> int:
    """The first best action, unless the current one ties with it."""
    candidates = best_actions(q, minimize)
    return current if len(candidates) == 0 or current in candidates else candidates[0]


def mixture(actions: Sequence[Action], chances: Vector) -> Action:
    """The single action that amounts to drawing one of ``actions`` with these chances."""
    return [(chance * p, t, r) for chance, action in zip(chances, actions) if chance != 0 for p, t, r in action]


def policy_model(model: Model, policy: RandomPolicy) -> Model:
    """The model whose only action in each state is to follow the policy."""
    return [[mixture(actions, chances)] if len(actions) > 0 else [] for actions, chances in zip(model, policy)]


def backup(model: Model, discount: Rational, minimize: bool, v: Vector) -> list[Rational]:
    """(Tv)(s) = the best Q(s, a) over a."""
    return [best(q_values(actions, discount, v), minimize) for actions in model]


def policy_backup(model: Model, discount: Rational, policy: RandomPolicy, v: Vector) -> list[Rational]:
    """(T_π v)(s) = Σ π(a | s) Q(s, a)."""
    return [q_value(mixture(actions, chances), discount, v) for actions, chances in zip(model, policy)]


def improve(model: Model, discount: Rational, minimize: bool, policy: Policy, v: Vector) -> list[int]:
    """The policy that is greedy for v, keeping the action of ``policy`` in a tie."""
    return [improved_action(q_values(actions, discount, v), minimize, a) for actions, a in zip(model, policy)]


def distance(u: Vector, v: Vector) -> Rational:
    """‖u − v‖ in the sup norm."""
    return max([abs(a - b) for a, b in zip(u, v)])  # type: ignore[type-var, return-value]


def error_bound(discount: Rational, change: Rational) -> Ratio:
    """‖Tv − V*‖ ≤ γ/(1 − γ) ‖Tv − v‖, where ``change`` is ‖Tv − v‖."""
    return (discount * change, 1 - discount)


def is_epsilon_optimal(discount: Rational, change: Rational, epsilon: Rational) -> bool:
    """Is ‖Tv − v‖ < ε(1 − γ)/(2γ)? Then the policy that is greedy for Tv is within ε of optimal."""
    return 2 * discount * change < epsilon * (1 - discount)
