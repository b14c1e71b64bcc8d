"""Value iteration as people get it wrong, in plain Python that shares nothing with the audit's table of mistakes."""

import random
from fractions import Fraction
from typing import NamedTuple

from exactdp import MDP

DISCOUNTS = [0.5, 0.7, 0.8, 0.9, 0.95]


def random_table(rng, rewards="outcome", terminal=False, repeats=False):
    """{state: {action: [(p, next state, reward), ...]}}, with 2 to 8 states that have 2 to 4 actions."""
    n, actions = rng.randint(2, 8), rng.randint(2, 4)
    of_state = [rng.randint(-10, 10) for _ in range(n + terminal)]
    prize = rng.randint(1, 10)
    table = {s: {} for s in range(n + terminal)}
    for s in range(n):
        for a in range(actions):
            targets = rng.choices(range(n), k=3) if repeats else rng.sample(list(table), rng.randint(1, min(n, 3)))
            cuts = [0, *sorted(rng.sample(range(1, 10), len(targets) - 1)), 10]
            table[s][a] = [
                (
                    (cuts[k + 1] - cuts[k]) / 10,
                    t,
                    {"leaving": of_state[s], "arriving": of_state[t]}.get(
                        rewards, prize if t == n else rng.randint(-10, 10)
                    ),
                )
                for k, t in enumerate(targets)
            ]
    return table


def iterate(table, gamma, sweeps=None, *, term=None, pick=None, store=float, in_place=False, terminal=None):
    """Sweep so many times, or to convergence. ``term`` is an outcome's share of a Q-value."""
    term = term or (lambda s, p, t, r, v: p * (r + gamma * v[t]))
    v = {s: 0 if table[s] or not terminal else terminal(0) for s in table}
    for _ in range(sweeps or 3000):
        old = dict(v)
        for s, actions in table.items():
            if actions:
                q = [sum(term(s, *outcome, v if in_place else old) for outcome in own) for own in actions.values()]
                v[s] = store(pick(s, q) if pick else max(q))
            elif terminal:
                v[s] = terminal(old[s])
        if not sweeps and not 1e-11 < max(abs(v[s] - old[s]) for s in v) < 1e9:
            break
    return v


def stopped_early(table, gamma, sweeps, rng):
    sweeps = rng.randint(1, 25)
    return iterate(table, gamma, sweeps), {"sweep": sweeps}


def wrong_discount(table, gamma, sweeps, rng):
    used = rng.choice([x for x in ([50, 80, 90, 95] if sweeps else range(5, 96)) if x / 100 != gamma])
    return iterate(table, used / 100, sweeps), {"discount": Fraction(used, 100)}


def other_policy(table, gamma, sweeps, rng):
    policy = {s: rng.choice(list(actions)) for s, actions in table.items()}
    return iterate(table, gamma, sweeps, pick=lambda s, q: q[policy[s]]), {}


def wrong_direction(table, gamma, sweeps, rng):
    return iterate(table, gamma, sweeps, pick=lambda s, q: min(q)), {}


def reward_discounted(table, gamma, sweeps, rng):
    return iterate(table, gamma, sweeps, term=lambda s, p, t, r, v: p * gamma * (r + v[t])), {}


def reward_not_weighted(table, gamma, sweeps, rng):
    return iterate(table, gamma, sweeps, term=lambda s, p, t, r, v: r + gamma * p * v[t]), {}


def reward_on_arriving(table, gamma, sweeps, rng):
    return iterate(table, gamma, sweeps, term=lambda s, p, t, r, v: p * (table[t][0][0][2] + gamma * v[t])), {}


def reward_on_leaving(table, gamma, sweeps, rng):
    paid = {t: r for actions in table.values() for own in actions.values() for _, t, r in own}
    return iterate(table, gamma, sweeps, term=lambda s, p, t, r, v: p * (paid.get(s, 0) + gamma * v[t])), {}


def _prize(table):
    return next((r for actions in table.values() for own in actions.values() for _, t, r in own if not table[t]), 0)


def terminal_reward_twice(table, gamma, sweeps, rng):
    return iterate(table, gamma, sweeps, terminal=lambda v: _prize(table)), {}


def past_terminal(table, gamma, sweeps, rng):
    end = len(table) - 1
    return iterate({**table, end: {0: [rng.choice([(1, end, _prize(table)), (1, 0, 0)])]}}, gamma, sweeps), {}


def own_value_for_next(table, gamma, sweeps, rng):
    return iterate(table, gamma, sweeps, term=lambda s, p, t, r, v: p * (r + gamma * v[s])), {}


def transposed(table, gamma, sweeps, rng):
    turned = {s: {a: [(0, s, sum(p * r for p, _, r in own))] for a, own in table[s].items()} for s in table}
    for s, actions in table.items():
        for a, own in actions.items():
            for p, t, _ in own:
                turned[t][a].append((p, s, 0))
    v = iterate(turned, gamma, sweeps, term=lambda s, p, t, r, v: r + gamma * p * v[t])
    diverged = max(map(abs, v.values())) > 1e5
    return (transposed(table, gamma, 10, rng)[0] if diverged and not sweeps else v), {}


def successor_overwritten(table, gamma, sweeps, rng):
    kept = {s: {a: list({t: (p, t, r) for p, t, r in own}.values()) for a, own in table[s].items()} for s in table}
    return iterate(kept, gamma, sweeps), {}


def in_place(table, gamma, sweeps, rng):
    return iterate(table, gamma, sweeps or rng.randint(1, 8), in_place=True), {}


def clipped_at_zero(table, gamma, sweeps, rng):
    return iterate(table, gamma, sweeps, pick=lambda s, q: max(0, *q)), {}


def truncated_to_integers(table, gamma, sweeps, rng):
    return iterate(table, gamma, sweeps, store=lambda x: int(round(x, 9))), {}


def actions_skipped(table, gamma, sweeps, rng):
    return iterate(table, gamma, sweeps, pick=lambda s, q: max(q[:-1])), {}


BLUNDERS = {
    blunder.__name__: (blunder, options)
    for blunder, options in [
        (stopped_early, {}),
        (wrong_discount, {}),
        (other_policy, {}),
        (wrong_direction, {}),
        (reward_discounted, {}),
        (reward_not_weighted, {}),
        (reward_on_arriving, {"rewards": "leaving"}),
        (reward_on_leaving, {"rewards": "arriving"}),
        (terminal_reward_twice, {"terminal": True}),
        (past_terminal, {"terminal": True}),
        (own_value_for_next, {}),
        (transposed, {}),
        (successor_overwritten, {"repeats": True}),
        (in_place, {}),
        (clipped_at_zero, {"rewards": "leaving"}),
        (truncated_to_integers, {}),
        (actions_skipped, {}),
    ]
}


class Attempt(NamedTuple):
    mdp: MDP
    values: dict
    facts: dict  # what a diagnosis should recover
    sweeps: int | None = None
    shows: bool = True  # the mistake moves some value by 1e-4 or, in print, by a unit of the last digit


def printed(values, places):
    """As floats, or with ``places`` as a student would write them."""
    return {s: float(x) if places is None else f"{x:.{places}f}" for s, x in values.items()}


def attempt(kind, seed, *, places=None, early=False):
    """Make one mistake on a generated model, and with ``early`` stop after 2 to 20 sweeps too."""
    rng = random.Random(f"{kind} {seed}")
    blunder, options = BLUNDERS[kind]
    table, gamma = random_table(rng, **options), rng.choice(DISCOUNTS)
    sweeps = rng.randint(2, 20) if early else None
    values, facts = blunder(table, gamma, sweeps, rng)
    right = iterate(table, gamma, sweeps)
    shows = any(abs(values[s] - right[s]) > (1e-4 if places is None else 10**-places) for s in table)
    return Attempt(MDP(table, gamma), printed(values, places), facts, sweeps, shows)


def guess(seed, *, places=None, spread=0.2):
    """The right values, each moved at random by up to ``spread`` times the largest."""
    rng = random.Random(f"guess {seed}")
    table, gamma = random_table(rng, terminal=rng.random() < 0.3), rng.choice(DISCOUNTS)
    right = iterate(table, gamma)
    size = spread * max(1, *map(abs, right.values()))
    values = {s: x + rng.uniform(-size, size) * bool(table[s]) for s, x in right.items()}
    return Attempt(MDP(table, gamma), printed(values, places), {})
