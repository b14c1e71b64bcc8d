"""Evidence for a fixed number of steps, by backward induction."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from fractions import Fraction
from functools import partial
from operator import floordiv
from typing import Any

from gmpy2 import lcm, mpq, mpz

from exactdp.engine.evidence import Evidence
from exactdp.engine.limits import Budget
from exactdp.kernel.model import Rational, Vector
from exactdp.kernel.scaling import Row
from exactdp.model import MDP
from exactdp.model.stages import steps_of
from exactdp.progress import report

_BITS_PER_ENTRY = 200  # what a stage's value and action take in memory, however short the value is
_BITS_PER_STEP = 10  # what one outcome at one stage counts for, against the limit
_TRIAL = 200  # stages that show how fast fractions grow
_LONGER = 4  # how much more memory integers may take than fractions
_WIDE, _REUSED = 50, 4  # past this many states and steps, a model is worth turning into arrays
_WORTH_NUMPY = 100_000  # outcomes over all stages, which take about as long as importing it

Rows = Sequence[Sequence[Row]]
Stage = tuple[list[Rational], list[int]]


def candidates(
    mdp: MDP, discount: Fraction, minimize: bool, horizon: int, terminal_values: Vector, max_digits: int
) -> Iterator[Evidence]:
    """The only candidate for the best sum."""
    return induction(mdp, lambda rows: rows, discount, minimize, horizon, terminal_values, Budget(max_digits))


def reach_candidates(
    mdp: MDP, goal: Set[int], avoid: Set[int], minimize: bool, horizon: int, max_digits: int
) -> Iterator[Evidence]:
    """The only candidate for the best chance: with no rewards, settled states wait, and the goal pays 1."""

    def stopped(rows: Rows) -> Rows:
        unpaid = [[(scale, 0, terms) for scale, _, terms in own] for own in rows]
        return [() if s in goal or s in avoid else own for s, own in enumerate(unpaid)]

    final = [int(s in goal) for s in range(mdp.numbered.size)]
    return induction(mdp, stopped, Fraction(1), minimize, horizon, final, Budget(max_digits))


def _growth(rows: Rows, discount: Fraction) -> int | None:
    """What one step multiplies a common denominator by, unless that is far longer than any one row makes it."""
    scales = {scale for own in rows for scale, _, _ in own} or {1}
    growth, longest = mpz(1), 4 * max(scales).bit_length() + 64
    for scale in scales:
        if (growth := lcm(growth, scale)).bit_length() > longest:
            return None
    return int(growth * discount.denominator)


def _denominator(growths: Sequence[int], final: Vector) -> int:
    d = lcm(1, *{value.denominator for value in final})
    for growth, count in Counter(growths).items():
        d *= mpz(growth) ** count
    return int(d) if d.bit_length() < 200 else d


def _backup(
    model: Rows, discount: Fraction, minimize: bool, d: int, divide: Callable[[Any, int], Rational], x: Vector
) -> Stage:
    """The values with one more step to go, and the first action that attains each."""
    best, (top, bottom) = min if minimize else max, discount.as_integer_ratio()
    future, values, policy = [divide(top * value, bottom) for value in x], [], []
    for rows, waited in zip(model, future):
        q = []
        for scale, reward, terms in rows:
            total: Rational = reward * d
            for weight, t in terms:
                total += weight * future[t]
            q.append(divide(total, scale))
        values.append(best(q) if q else waited)
        policy.append(q.index(values[-1]) if q else 0)
    return values, policy


def _stages(backups: Sequence[Callable[[Vector], Stage]], final: list[Rational]) -> Iterator[Stage]:
    stage: Stage = final, []
    yield stage
    for k, backup in enumerate(backups, 1):
        report(f"stage {k:,} of {len(backups):,}")
        yield (stage := backup(stage[0]))


def induction(
    mdp: MDP,
    adapted: Callable[[Rows], Rows],
    discount: Fraction,
    minimize: bool,
    horizon: int,
    final: Vector,
    budget: Budget,
) -> Iterator[Evidence]:
    """For each step's ``adapted`` rows. Integers are far quicker than fractions, unless they are far longer too."""
    if horizon * (len(final) * _BITS_PER_ENTRY + mdp.numbered.outcome_count * _BITS_PER_STEP) > budget.bits:
        raise budget.refusal(f"the work for a horizon of {horizon:,} steps would pass")
    steps = [step.numbered for step in reversed(steps_of(mdp, horizon))]
    rows = {step: adapted(step.scaled.rows) for step in set(steps)}
    growth = {step: _growth(own, discount) for step, own in rows.items()}
    growths = [growth[step] or 0 for step in steps]
    in_integers = horizon * len(final) * sum([(x - 1).bit_length() for x in growths]) if all(growths) else math.inf

    def backups(d: int | None) -> list[Callable[[Vector], Stage]]:
        """For each step: in integers over d, or else in fractions."""
        own: dict[object, Callable[[Vector], Stage]] = {}
        for step, uses in Counter(steps).items():
            if len(final) > _WIDE and uses > _REUSED and uses * step.outcome_count > _WORTH_NUMPY:
                from exactdp.engine.exact.backups import Backup

                own[step] = Backup(rows[step], discount, minimize, d or 1, (d and growth[step]) or 1)
            else:
                own[step] = partial(_backup, rows[step], discount, minimize, d or 1, floordiv if d else mpq)
        return [own[step] for step in steps]

    def evidence(stages: Iterable[Stage], d: int) -> Evidence:
        values, policies = zip(*stages)
        return Evidence(policies[1:], {f"values_{k}": x for k, x in enumerate(values)}, d)

    if in_integers > (limit := budget.bits):
        stages, sizes = [], []
        for k, stage in enumerate(_stages(backups(None), [x if type(x) is int else mpq(x) for x in final])):
            stages.append(stage)
            sizes.append(sum([value.numerator.bit_length() for value in stage[0]]))
            budget.spend(sizes[-1])
            # By now every path has run round a loop, so digits that still grow will go on growing.
            if k == 2 * max(len(final), _TRIAL) and not mdp.steps:
                in_fractions = (sizes[k] - sizes[k // 2]) * horizon**2 // k
                if in_fractions > limit:
                    raise budget.refusal(f"over {horizon:,} steps, the exact answer would have more digits than")
                if in_integers <= _LONGER * in_fractions:
                    break
        else:
            yield evidence(stages, 1)
            return
    d = _denominator(growths, final)  # over this, every division is exact
    yield evidence(_stages(backups(d), [value.numerator * d // value.denominator for value in final]), d)
