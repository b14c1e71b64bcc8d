"""Claims for the kernel's check of bounds: from a search, or from a certificate. Nothing rests on their being right."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import frexp
from typing import Any

import numpy as np

from exactdp.bounds.bracket import vector_names
from exactdp.bounds.setting import Checked, Setting
from exactdp.engine.enclosure import Equations, Estimate, Floats, Precise, Search, leading_to
from exactdp.engine.evidence import Evidence
from exactdp.engine.floats.sparse import Sparse
from exactdp.engine.merging import Merged, merged
from exactdp.errors import Rejected
from exactdp.kernel import questions
from exactdp.kernel.arrays import Matrix, affine, magnitude, maxima, minus, plus, product
from exactdp.kernel.brackets import Claim, Problem
from exactdp.kernel.rounded import Bounds, contains, q_bounds, times
from exactdp.numbers import for_kernel
from exactdp.progress import report
from exactdp.trusted.bounds import Rounding
from exactdp.trusted.floats import Array, floors, integers

_MORE_BITS = (64, 256)  # than the first bounds have, where no width is asked for
_WIDENINGS = (1, 64, 4096)
_LARGEST_ERROR = 1e300  # past this, the rewards are beyond floats
_SLACK = 12  # units that the rounding of one backup may lose


def brackets(setting: Setting, guess: tuple[Any, Any], bits: int | None, every_row: bool) -> Iterator[Checked]:
    """Bounds from 64-bit integers, and then from longer ones, until they are 2^-bits apart."""
    if setting.criterion.horizon is not None:
        return _staged(setting, bits)
    return _stationary(setting, guess, bits, every_row)


def _finer(first: Checked, bits: int | None) -> list[int]:
    """The shifts to try next. Bounds are about as many units apart on any scale."""
    coarse = first.scale.bit_length() - 1
    if bits is None:
        return [coarse + more for more in _MORE_BITS]
    shift = bits + magnitude(minus(*first.values)).bit_length() + 2
    return [shift := max(shift, coarse + 8), shift + 64]


def _equations(setting: Setting) -> Equations:
    criterion, floats, live = setting.criterion, setting.floats(), setting.acting.copy()
    live[list(criterion.goal | criterion.avoid)], prizes = False, np.zeros(len(live))
    if criterion.kind == questions.REACH:
        prizes[list(criterion.goal)] = 1
        live &= leading_to(floats, prizes > 0, live | (prizes > 0))
    elif criterion.kind == questions.TOTAL:
        live = leading_to(floats, np.bincount(setting.owner[floats.rewards != 0], minlength=len(live)) > 0, live)
    return Equations(floats, criterion.discount, criterion.minimize, live, prizes, setting.drawn, criterion.has_bias)


def _distance(problem: Problem) -> int:
    """The most by which a row's weights and a given policy's are off together."""
    every = problem.part.model.transitions, *(draws.chances for draws in problem.given)
    return sum([magnitude(chances.distance) for chances in every])


def _searches(equations: Equations) -> Iterator[Search | Merged]:
    """The plain search and, should that fail, one that allows for loops that pay nothing."""
    with np.errstate(all="ignore"):
        plain = Search(equations)
    yield plain
    (_, matrix, rewards), drawn = equations.floats, equations.drawn
    if not plain.ends:
        return
    if drawn is None:
        yield from filter(None, [merged(plain)])
        return
    chain = Floats(np.arange(len(equations.live) + 1), drawn @ matrix, drawn @ np.abs(rewards))
    paying = (chain.rewards > 0) & equations.live | (equations.prizes > 0)
    live = leading_to(chain, paying, equations.live | paying) & equations.live  # the policy earns 0 from the others
    if 0 < live.sum() < equations.live.sum():
        yield Search(equations._replace(live=live))


def _stationary(setting: Setting, guess: tuple[Any, Any], bits: int | None, every_row: bool) -> Iterator[Checked]:
    discount = setting.criterion.discount
    if float(discount) == 1 != discount or not (equations := _equations(setting)).live.any():
        return
    for search in _searches(equations):
        if first := next(found := _tightened(setting, search, equations.live, guess, bits, every_row), None):
            yield first
            yield from found
            return


def _tightened(
    setting: Setting, search: Search | Merged, live: Array, guess: tuple[Any, Any], bits: int | None, every_row: bool
) -> Iterator[Checked]:
    with np.errstate(all="ignore"):
        if (found := search.estimate(*guess)) is None:
            return
    size_bits = frexp(max(np.abs(found.x).max(), abs(found.gain)))[1]
    coarse = setting.coarse(shift := setting.coarse_shift(size_bits))
    x, (gain, residual) = floors(found.x, shift), floors(np.array(found[1:3], float), shift).tolist()
    estimate, taken = Estimate(x, gain, residual, found.policy), setting.taken([search.actions(found)])
    rewards = Bounds(*(side[taken] for side in coarse.problem.whole.rewards))
    size = (max(map(magnitude, (x, *rewards))) >> setting.bits) + 1
    noise = 2 * _distance(coarse.problem) * size + magnitude(minus(*rewards))
    error = Fraction(residual + noise + _SLACK, 1 << shift)
    if error > _LARGEST_ERROR or (steps := search.lasting(found, float(error))) is None:
        return

    def accepted(rounding: Rounding, estimate: Estimate, noise: int) -> Checked | None:
        """The narrowest of a few bounds around the estimate that the kernel accepts."""
        middle, witness, sides = estimate.x, live.astype(np.int64), [search.own_steps(estimate, steps), steps]
        if setting.criterion.has_bias:
            middle, witness, sides = affine(witness, 0, estimate.gain, 1), estimate.x, [np.ones(len(steps))] * 2
        for widening in _WIDENINGS:
            step = widening * (estimate.residual + noise + _SLACK)
            own, every = (affine(-floors(-side, 4), step, 12, 13) for side in sides)
            below, above = (every, own) if setting.criterion.minimize else (own, every)
            with suppress(Rejected):
                values = Bounds(minus(middle, below), plus(middle, above))
                return Checked(setting, rounding, Claim(values, [search.actions(estimate)], witness))
        return None

    if (first := accepted(coarse, estimate, noise)) is None:
        return
    yield first

    held = _contenders(setting, first.checked.q.fine, magnitude(minus(*first.values)), taken) | every_row
    for finer in _finer(first, bits):
        estimate, shift = estimate._replace(x=affine(estimate.x, 1 << (finer - shift), 0, 1)), finer
        fine = setting.fine(coarse, held, shift, size_bits)
        with np.errstate(all="ignore"):
            estimate = search.refined(estimate, _precise(fine.problem, search.equations.live))
        noise = 3 * _distance(fine.problem) + fine.problem.part.model.transitions.matrix.longest
        if (bracket := accepted(fine, estimate, noise)) is None:
            return
        yield bracket
        if estimate.residual >> 32:  # floats can't follow any further
            return


def _contenders(setting: Setting, q: Bounds, width: int, taken: Array) -> Array:
    """Flags the rows that are ``taken`` or, for an optimum, may be the best if the values are this far off."""
    flags = np.zeros(len(setting.owner), bool)
    if setting.drawn is None:
        low, high = (-q.high, -q.low) if setting.criterion.minimize else q
        flags = minus(maxima(low, setting.first_row)[setting.owner], high) <= 4 * width + _SLACK
    flags[taken] = True
    return flags


def _precise(problem: Problem, live: Array) -> Precise:
    """Copies, since the search is not trusted."""

    def sparse(matrix: Matrix, columns: Array, width: int) -> Sparse:
        return Sparse(matrix.starts.astype(np.int64), columns.astype(np.int64), matrix.weights.astype(object), width)

    (part, rows, place), drawn = problem.part, None
    for draws in problem.given:
        drawn = sparse(draws.chances.matrix, place[draws.rows], len(rows))[np.flatnonzero(live)]
    matrix, shift = part.transitions.matrix, part.scale.bit_length() - 1
    weights = sparse(matrix, matrix.columns, matrix.width)
    return Precise(rows.copy(), weights, part.rewards.low.astype(object), drawn, matrix.bits, shift)


def _horizon_size_bits(setting: Setting) -> int:
    """No value is above 2 to this power. The rewards of hopeless actions don't count."""
    criterion, rewards = setting.criterion, np.nan_to_num(setting.rewards)
    if setting.drawn is not None:
        rewards = rewards[setting.drawn.indices]
    else:
        best = np.minimum if criterion.minimize else np.maximum
        rewards = best.reduceat(rewards, setting.first_row[:-1][setting.acting])
    steps = 1 / max(1 - criterion.discount, Fraction(1, criterion.horizon or 1))
    size = Fraction(np.abs(rewards).max()) * steps + max(abs(Fraction(x)) for x in set(setting.posed.final))
    return size.numerator.bit_length() - size.denominator.bit_length() + 1


def _greedy_plan(problem: Problem) -> Iterator[Array]:
    """The best actions of each step, the last first, by backward induction on one side."""
    (top, bottom), sign = problem.discount.as_integer_ratio(), -1 if problem.minimize else 1
    m, owner, v = problem.part.model, problem.owner, problem.final.low
    for k in range(problem.horizon):
        report(f"bounding the values with {k + 1:,} steps to go")
        v = affine(v, top, 0, bottom)
        q = sign * plus(m.rewards.low, product(m.transitions.matrix, v))
        best = maxima(q, m.first_row)
        rows, actions = np.flatnonzero(q == best[owner])[::-1], np.zeros(len(m.acting), np.int64)
        actions[owner[rows]] = rows - m.first_row[owner[rows]]
        v = np.where(m.acting > 0, sign * best, v)
        yield actions


def _staged(setting: Setting, bits: int | None) -> Iterator[Checked]:
    def checked(rounding: Rounding) -> Checked:
        problem = rounding.problem
        plan = [] if problem.given else list(_greedy_plan(problem))
        return Checked(setting, rounding, Claim(problem.final, plan, problem.whole.acting))

    size_bits = _horizon_size_bits(setting)
    yield (first := checked(coarse := setting.coarse(setting.coarse_shift(size_bits))))
    for shift in _finer(first, bits):
        yield checked(setting.fine(coarse, np.ones(len(setting.owner), bool), shift, size_bits))


def _claim(setting: Setting, evidence: Evidence) -> Claim:
    """A certificate's evidence, if it has the right shape."""
    criterion, (policies, vectors, scale), counts = setting.criterion, evidence, np.diff(setting.first_row)
    if vectors.keys() != set(names := vector_names(criterion)):
        raise Rejected(f"the certificate holds {list(vectors)}, and needs {list(names)}.")
    if len(policies) != (0 if setting.odds else criterion.horizon or 1):
        raise Rejected(f"the certificate holds {len(policies)} policies, which doesn't fit its criterion.")
    low, high, *witness = (integers(for_kernel(vectors[name], integers=True)) for name in names)
    if any(len(vector) != len(counts) for vector in (low, high, *witness)):
        raise Rejected(f"the certificate belongs to another model than this one of {len(counts):,} states.")
    if scale != 1 << max(int(scale).bit_length() - 1, 0):
        raise Rejected("the certificate's denominator is no power of 2.", "It was altered.")
    plan = list(map(np.array, policies))
    if any(actions.shape != counts.shape or actions.dtype.kind not in "iu" for actions in plan):
        raise Rejected("the certificate's policy belongs to another model.")
    if any(((actions < 0) | (actions >= counts))[setting.acting].any() for actions in plan):
        raise Rejected("the certificate's policy takes an action that the model lacks.")
    going = setting.acting.astype(np.int64)
    going[list(criterion.goal)] = 0
    return Claim(Bounds(low, high), [actions.astype(np.int64) for actions in plan], witness[0] if witness else going)


def rechecked(setting: Setting, evidence: Evidence) -> Checked:
    """The bounds of a certificate, if the kernel accepts them."""
    criterion, claim, scale = setting.criterion, _claim(setting, evidence), int(evidence.denominator)
    shift, every = scale.bit_length() - 1, np.ones(len(setting.owner), bool)
    if criterion.horizon is not None:
        size_bits = _horizon_size_bits(setting)
        coarse = setting.coarse(coarse_shift := min(shift, setting.coarse_shift(size_bits)))
        bracket = Checked(
            setting, coarse if shift == coarse_shift else setting.fine(coarse, every, shift, size_bits), claim
        )
        if not contains(claim.values, bracket.values):
            raise Rejected("the certificate's bounds don't follow from the model.", "It was altered.")
        return bracket
    backed_up = Bounds(claim.witness, claim.witness) if criterion.has_bias else claim.values
    size_bits = max(map(magnitude, (*backed_up, *claim.values))).bit_length() - shift
    if shift <= (coarse_shift := setting.coarse_shift(size_bits)) + 2:
        with suppress(Rejected):  # the exact numbers may still bear it out
            return Checked(setting, setting.coarse(shift), claim)
    whole = (coarse := setting.coarse(coarse_shift)).problem.whole
    q = q_bounds(whole, criterion.discount, times(whole.scale, scale, backed_up), False)
    width = magnitude(minus(*times(whole.scale, scale, claim.values)))
    held = _contenders(setting, q, width, setting.taken(claim.policies))
    return Checked(setting, setting.fine(coarse, held, shift, size_bits), claim)
