"""Approximate values, and how far they may be from the truth, for the kernel's check of bounds.

For any values V, the model with the rewards Q(s, a) − V(s) has the same optimal policies, and its values are the error
of V. Solving that in floats improves a user's guess, and from exact residuals it adds some 40 bits at a time.
"""

from fractions import Fraction
from functools import cached_property
from math import frexp, inf
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpz
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from exactdp.engine.floats.factors import factor_chain
from exactdp.engine.floats.model import NOISE, FloatModel
from exactdp.engine.floats.sparse import Sparse
from exactdp.engine.graph.transitions import Array
from exactdp.progress import report

_AVERAGING = 1 - 2.0**-30  # the discount whose values stand in for a bias
_SWEEPS = 3
_ROUNDS = 8  # of taking in rows that outlast the policy's
_ROUND_BITS = 40  # that one round of refinement gains
_FAR_BEHIND = -(2**200)
_to_gmp, _from_gmp = np.frompyfunc(mpz, 1, 1), np.frompyfunc(int, 1, 1)  # GMP is quicker with long integers


class Floats(NamedTuple):
    """A model in doubles. Action a of state s is row first_row[s] + a."""

    first_row: Array
    matrix: Any  # sparse, from rows to states
    rewards: Array  # expected, by row


class Equations(NamedTuple):
    """V = r + γPV in the live states, for the best action or for the mean of those drawn. Elsewhere V is given."""

    floats: Floats
    discount: Fraction
    minimize: bool
    live: Array
    prizes: Array  # 1 or 0, by state
    drawn: Any  # a given policy, as a sparse matrix from states to rows
    average: bool  # V is a bias, and each step also loses the gain


class Precise(NamedTuple):
    """Some rows in long integers. Their rewards are over 2^shift, and their weights over 2^bits."""

    rows: Array
    weights: Sparse
    rewards: Array
    drawn: Sparse | None  # from the live states to places among these rows
    bits: int
    shift: int


class Estimate(NamedTuple):
    """Values by state and a gain, as floats or over 2^shift. Their Bellman residual is about ``residual``."""

    x: Array
    gain: Any
    residual: Any
    policy: Array  # a row of the search's model for each live state


def leading_to(floats: Floats, seeds: Array, through: Array) -> Array:
    """Flags the states among ``through`` that may lead to a seed by way of each other, or are one."""
    if not (seeds.any() and (through & ~seeds).any()):
        return seeds & through
    starts, size = floats.matrix.indptr[floats.first_row], len(seeds)
    backwards = csr_array((through.repeat(np.diff(starts)), floats.matrix.indices, starts), (size, size)).T.tocsr()
    backwards.sum_duplicates()
    backwards.eliminate_zeros()
    found: Array = dijkstra(backwards, indices=np.flatnonzero(seeds), unweighted=True, min_only=True) < inf
    return found & through


class Search:
    """Solves the equations approximately. Inside, it maximises, and knows only the live states."""

    def __init__(self, equations: Equations) -> None:
        self.equations, self.sign = equations, -1 if equations.minimize else 1
        (first_row, matrix, rewards), live = equations.floats, equations.live
        self.owner = np.arange(len(live)).repeat(np.diff(first_row))
        if equations.drawn is None:
            self.rows = np.flatnonzero(live[self.owner])
            if len(self.rows) < len(rewards):
                matrix, rewards = matrix[self.rows], rewards[self.rows]
            owner = (live.cumsum() - 1)[self.owner[self.rows]]
        else:
            drawn = equations.drawn[live]
            matrix, rewards, owner = drawn @ matrix, drawn @ rewards, np.arange(drawn.shape[0])
        leaks = np.zeros(len(rewards), bool)
        if not live.all():
            rewards, leaks, matrix = rewards + matrix @ equations.prizes, matrix @ ~live > 0, matrix[:, live]
        self.ends = equations.discount == 1 and not equations.average
        self.rewards, self.plain = self.sign * rewards, FloatModel(matrix, owner, leaks if self.ends else None)
        self.free_gain = equations.average and bool(live.all())  # a terminal state has the gain 0

    @cached_property
    def model(self) -> FloatModel:
        """With the discount inside."""
        if self.ends:
            return self.plain
        steps, discount = self.plain.steps, _AVERAGING if self.equations.average else float(self.equations.discount)
        steps = csr_array((steps.data * discount, steps.indices, steps.indptr), steps.shape)
        return FloatModel(steps, self.plain.owner, None)

    def actions(self, estimate: Estimate) -> Array:
        """The estimate's policy, as an action's number for each state."""
        actions = np.zeros(len(self.equations.live), np.int64)
        actions[self.equations.live] = estimate.policy - self.plain.first_row
        return actions

    def _gaps(self, x: Array) -> Array:
        """Q − V by row, for values of the live states."""
        gaps: Array = self.rewards + self.plain.steps @ (float(self.equations.discount) * x) - x[self.plain.owner]
        return gaps

    def _residual(self, model: FloatModel, gaps: Array, policy: Array) -> tuple[Any, Any]:
        """The gain, and how far from it the best gaps and the policy's are."""
        low, high = gaps[policy].min(), model.best(gaps).max()
        gain = ((low + high) // 2 if gaps.dtype == object else (low + high) / 2) if self.free_gain else 0
        return gain, max(high - gain, gain - low)

    def _correction(self, model: FloatModel, gaps: Array, policy: Array | None) -> tuple[Array, Array] | None:
        """The best policy for these rewards, and its values."""
        if self.ends and (policy := _leaving(model, policy)) is None:
            return None
        guess = model.optimize(gaps, policy, _SWEEPS)
        if guess is None or not guess.faithful:
            return None
        return guess.policy, guess.values - (guess.values[0] if self.free_gain else 0)

    def estimate(self, values: Array | None, actions: Array | None) -> Estimate | None:
        """As near as floats come. A guess that is that near already saves the search."""
        model, live = self.plain, self.equations.live
        guessed = values is not None and not self.equations.average and np.abs(values).max() < 1e290
        x = self.sign * values[live] if guessed and values is not None else np.zeros(model.size)
        policy = None
        if actions is not None and self.equations.drawn is None:
            policy = model.first_row + np.clip(actions[live], 0, np.bincount(model.owner) - 1)
        gaps, last = self._gaps(x), inf
        if policy is None and guessed:
            policy = FloatModel(model.steps, model.owner, None).improved(model.first_row, gaps, 0)
        while True:
            taken = model.first_row if policy is None else policy
            gain, residual = self._residual(model, gaps, taken)
            if not np.isfinite(residual):
                return None
            if residual <= NOISE * max(np.abs(x).max(), abs(gain)) or residual > last / 4:
                whole = self.equations.prizes.astype(float)
                whole[live] = self.sign * x
                return Estimate(whole, self.sign * gain, residual, taken)
            if (found := self._correction(self.model, gaps - gain, policy)) is None:
                return None
            policy, x, last = found[0], x + found[1], residual
            gaps = self._gaps(x)

    def lasting(self, estimate: Estimate, error: float) -> Array | None:
        """By state, a u ≥ 1 + γPu for the rows that are within ``error`` times it of the best: the steps to come.

        Values that are off by that error at each step are then off by at most u times it in all.
        """
        live, model = self.equations.live, self.plain
        steps = np.zeros(len(live))
        if not self.ends:
            steps[live] = 1 if self.equations.average else float(1 / (1 - self.equations.discount))
            return steps
        gaps, near = self._gaps(self.sign * estimate.x[live]), np.zeros(len(model.owner), bool)
        near[estimate.policy] = True
        for _ in range(_ROUNDS):
            rows = np.flatnonzero(near)
            found = self._correction(model.restricted(rows), np.ones(len(rows)), rows.searchsorted(estimate.policy))
            if found is None:
                return None
            steps[live] = u = found[1]
            outlasts = 1 + model.steps @ u - u[model.owner]
            doubtful = (outlasts > 0.1) & (gaps + 4 * error * (outlasts + 1) > 0)
            if not doubtful.any():
                return steps
            if (doubtful & near).any():  # some of the best rows can loop for ever
                return None
            near |= doubtful
        return None

    def own_steps(self, _estimate: Estimate, steps: Array) -> Array:
        """The steps to come for the estimate's policy, where ``lasting`` gave these."""
        return steps

    def refined(self, start: Estimate, precise: Precise) -> Estimate:
        """Improve values over 2^shift until only their rounding is left, or floats fail."""
        live, (top, bottom) = self.equations.live, self.equations.discount.as_integer_ratio()
        owner, x, policy, model = self.owner[precise.rows], _to_gmp(start.x), start.policy, self.model
        if precise.drawn is None:
            inner = self.rows.searchsorted(precise.rows[live[owner]])
            model, policy = model.restricted(inner), inner.searchsorted(policy)

        weights = precise.weights.holding(_to_gmp(precise.weights.entries) * top // bottom)

        def change(digits: Array, places: int) -> Array:
            """Of Q − V, when V grows by digits · 2^places."""
            ahead, lacking = weights @ digits, places - precise.bits
            return np.asarray((ahead << lacking if lacking > 0 else ahead >> -lacking) - (digits << places)[owner])

        by_row, last, rounds, solve = precise.rewards + change(x, 0), None, 0, None
        while True:
            gaps = by_row[live[owner]] if precise.drawn is None else (precise.drawn @ by_row) >> precise.bits
            gain, residual = self._residual(model, gaps := self.sign * gaps, policy)
            if residual <= 8 or (last is not None and 4 * residual > last):
                break
            report(f"refining the values: {max(precise.shift - residual.bit_length(), 0) * 3 // 10:,} digits")
            dropped = max(residual.bit_length() - 60, 0)
            rewards = np.maximum((gaps - gain) >> dropped, _FAR_BEHIND).astype(float)
            solve = solve or factor_chain(model.graph(policy), residual.bit_length() / _ROUND_BITS)[0]
            q = rewards + model.steps @ (correction := solve(rewards[policy]))
            if (model.best(q) <= q[policy] + NOISE * np.abs(correction).max()).all():  # the factors still serve
                correction -= correction[0] if self.free_gain else 0
            elif found := self._correction(model, rewards, policy):
                (policy, correction), solve = found, None
            else:
                break
            places = max(frexp(np.abs(correction).max())[1] + dropped - 60, 0)
            digits = np.zeros(len(live), object)
            digits[live] = _to_gmp(np.rint(np.ldexp(self.sign * correction, dropped - places)).astype(np.int64))
            x, by_row, last, rounds = x + (digits << places), by_row + change(digits, places), residual, rounds + 1
        policy = inner[policy] if precise.drawn is None else policy
        return Estimate(_from_gmp(x), int(self.sign * gain), int(residual) + rounds, policy)


def _leaving(model: FloatModel, policy: Array | None) -> Array | None:
    """A policy that is sure to leave the model's states, if there is one: this one, or else one that heads out."""
    policy = model.first_row if policy is None else policy
    if not (trapped := model.trapped(policy)).any():
        return policy
    assert model.leaks is not None
    exits, policy = np.flatnonzero(model.leaks), policy.copy()
    policy[model.owner[exits]] = exits
    if len(exits):
        policy = model.towards(model.leaks[policy], policy, np.ones(len(model.owner), bool))
        trapped = model.trapped(policy)
    return None if trapped.any() else policy
