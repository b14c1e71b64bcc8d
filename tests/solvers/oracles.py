"""Brute force over all deterministic policies, in plain fractions. It shares no code with the package."""

from fractions import Fraction as F
from itertools import product
from math import inf

from hypothesis import strategies as st

NEARLY_ONE = 1 - F(1, 10**40)


@st.composite
def tables(draw, max_states=4, rewards=(-2, -1, 0, 0, 0, 1, 1, 2)):
    """Few distinct numbers, so that ties, free loops and separate classes are common."""
    n = draw(st.integers(1, max_states))
    splits = st.sampled_from([[1], [1], [F(1, 2), F(1, 2)], [F(1, 3), F(2, 3)], [1, 0], [F(1, 4), F(1, 4), F(1, 2)]])

    def action():
        return [(p, draw(st.integers(0, n - 1)), draw(st.sampled_from(rewards))) for p in draw(splits)]

    return {s: {a: action() for a in range(draw(st.sampled_from([2, 1, 2, 3, 0])))} for s in range(n)}


def policies(table):
    acting = [s for s in table if table[s]]
    return [dict(zip(acting, choice)) for choice in product(*(table[s] for s in acting))]


def linear(table, policy, states, discount, pay):
    """Solve v = Σ p (pay(t, r) + discount · v(t)) on ``states``, with v = 0 elsewhere, by Gauss–Jordan."""
    states = list(states)
    matrix = [[F(s == t) for t in states] + [F(0)] for s in states]
    for row, s in zip(matrix, states):
        for p, t, r in table[s][policy[s]]:
            row[-1] += p * pay(t, r)
            if t in states:
                row[states.index(t)] -= discount * p
    for i in range(len(states)):
        matrix[i] = [x / matrix[i][i] for x in matrix[i]]
        matrix = [row if j == i else [x - row[i] * y for x, y in zip(row, matrix[i])] for j, row in enumerate(matrix)]
    return dict.fromkeys(table, F(0)) | {s: row[-1] for s, row in zip(states, matrix)}


def discounted(table, policy, discount):
    return linear(table, policy, policy, discount, lambda t, r: r)


def gain_and_bias(table, policy):
    """V = g/ε + h + O(ε) at discount 1 − ε, and in these small models g and h are short fractions."""
    near = discounted(table, policy, NEARLY_ONE)
    gain = {s: (v * (1 - NEARLY_ONE)).limit_denominator(10**12) for s, v in near.items()}
    return gain, {s: (v - gain[s] / (1 - NEARLY_ONE)).limit_denominator(10**15) for s, v in near.items()}


def total(table, policy):
    gain, bias = gain_and_bias(table, policy)
    return {s: gain[s] * inf if gain[s] else bias[s] for s in table}


def reach(table, policy, goal, avoid=()):
    able = set(goal)
    for _ in table:
        able |= {s for s in policy if s not in avoid and any(p and t in able for p, t, _ in table[s][policy[s]])}
    return linear(table, policy, able - set(goal), 1, lambda t, r: t in goal) | dict.fromkeys(goal, F(1))


def until(table, policy, goal):
    sure = {s for s, chance in reach(table, policy, goal).items() if chance == 1}
    return linear(table, policy, sure - set(goal), 1, lambda t, r: r) | dict.fromkeys(table.keys() - sure, inf)


def optimum(table, value_of, minimize):
    values = [value_of(policy) for policy in policies(table)]
    return {s: (min if minimize else max)(v[s] for v in values) for s in table}


def q_values(table, values, discount, pay=lambda r: r):
    return {
        s: {a: sum(p * (pay(r) + discount * values[t]) for p, t, r in outcomes if p) for a, outcomes in actions.items()}
        for s, actions in table.items()
        if actions
    }


def attaining(q, values):
    return {s: tuple(a for a, value in by_action.items() if value == values[s]) for s, by_action in q.items()}
