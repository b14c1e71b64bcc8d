"""Under average reward, a bias and its Q-values mean the same with any constant added.

With several closed classes, each may have a constant of its own, and only the optimality equation ties them together.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from gmpy2 import mpq

from exactdp.auditing.intervals import Number, allowance, is_close, is_finite, middle, point
from exactdp.auditing.parts import JudgedFigures, judge_figures
from exactdp.auditing.policies import closed_classes
from exactdp.auditing.questions import Question
from exactdp.auditing.reference import CorrectAnswer
from exactdp.kernel.scaling import Row, dot
from exactdp.kernel.verdicts import Interval
from exactdp.numbers import to_decimal


def with_offsets(
    question: Question, correct: CorrectAnswer, parts: list[JudgedFigures]
) -> tuple[list[JudgedFigures], list[str]]:
    """A bias and Q-values, judged again with the constants that suit them, and notes that say so."""
    shift = _offset([x for part in parts for x in _triples(part)])
    shifted = [_again(part, part.figures, shift) for part in parts] if shift else parts
    if not any(is_finite(x.figures[key].number) for x in shifted for key in x.faults) or _is_bias_unique(correct):
        note = f"A bias is fixed only up to a constant, so {to_decimal(shift)} was added to the exact one."
        return shifted, [note] * bool(shift)
    if by_equation := _by_equation(question, correct, parts):
        return by_equation, ["This model may have many biases, so each figure was compared with what the others imply."]
    no_numbers = [{key: x for key, x in part.figures.items() if not is_finite(x.number)} for part in parts]
    note = "This model may have many biases, so relative values for only some of its states were not compared."
    return [_again(part, own, 0) for part, own in zip(parts, no_numbers) if own], [note]


def _triples(part: JudgedFigures) -> list[tuple[Number, Number, Number]]:
    """Each finite figure, the exact one, and the error that is allowed."""
    finite = ((key, x) for key, x in part.figures.items() if is_finite(x.number))
    return [(x.number, middle(part.correct(key)), part.standard.allowed(x, x.meant)) for key, x in finite]


def _again(part: JudgedFigures, figures: Mapping[Any, Any], shift: Number) -> JudgedFigures:
    def correct(key: Any) -> Interval:
        return point(middle(part.correct(key)) + shift)

    return judge_figures(part.part, None, figures, correct, part.standard.tolerance)


def _offset(triples: Sequence[tuple[Number, Number, Number]]) -> Number:
    """A constant that, added to the exact figures, makes all the given ones right if any does, and else most."""
    gaps = [(given - exact, slack) for given, exact, slack in triples]
    if len(gaps) < 2:
        return 0
    low, high = max(gap - slack for gap, slack in gaps), min(gap + slack for gap, slack in gaps)
    pinned = [-exact for given, exact, _ in triples if given == 0]  # books set one state's bias to 0
    natural = next((c for c in [0, *pinned] if low <= c <= high), (low + high) / 2)
    return natural if low <= high else sorted(gap for gap, _ in gaps)[(len(gaps) - 1) // 2]


def _by_equation(question: Question, correct: CorrectAnswer, parts: Sequence[JudgedFigures]) -> list[JudgedFigures]:
    """With d added to the exact bias, a Q-value gains Pd, and the bias gains what the best Q-value does."""
    assert correct.solution is not None and correct.bias is not None
    solution, bias, best = correct.solution, correct.bias, min if question.criterion.minimize else max
    rows, offered = solution.model.numbered.scaled.rows, question.criterion.checked_model(question.mdp).numbered.scaled
    gain = [mpq(solution.value_at(s)) for s in range(len(rows))]

    def gain_in_best(s: int, q: Callable[[int, Number], Number]) -> Number:
        """How far the best Q-value moves, among the actions that keep the gain."""
        exact = solution.q_at(s) if question.followed is None else [middle(bias(s))]  # a policy has no choice
        own = [(a, mpq(x)) for a, x in enumerate(exact) if _mean(rows[s][a], gain) == gain[s]]
        return best(q(a, x) for a, x in own) - best(x for _, x in own)

    given = {key: x.number for part in parts for key, x in part.figures.items() if is_finite(x.number)}

    def given_q(s: int, a: int, _exact: Number) -> Number:
        return given[s, a]

    d = [mpq(0)] * len(rows)
    for s in range(len(question.mdp.states)):
        if s in given:
            d[s] = given[s] - middle(bias(s))
        elif rows[s] and question.followed is None and all((s, a) in given for a in range(len(rows[s]))):
            d[s] = gain_in_best(s, partial(given_q, s))
        elif rows[s]:
            return []

    def implied(key: Any) -> Interval:
        if isinstance(key, tuple):
            return point(middle(correct.q(key[0])[key[1]]) + _mean(offered.rows[key[0]][key[1]], d))
        moved = gain_in_best(key, lambda a, x: x + _mean(rows[key][a], d)) if rows[key] else d[key]
        return point(middle(bias(key)) + moved)

    slack = allowance(2 * max(allowed for part in parts for *_, allowed in _triples(part)))  # for both sides' rounding

    def judged(part: JudgedFigures) -> JudgedFigures:
        wrong = (key for key, x in part.figures.items() if not is_close(point(x.number), implied(key), slack))
        return part._replace(correct=implied, faults={key: part.figures[key].fault or "wrong" for key in wrong})

    return list(map(judged, parts))


def _mean(row: Row, x: Sequence[Number]) -> Number:
    return mpq(dot(row[2], x)) / row[0]


def _is_bias_unique(correct: CorrectAnswer) -> bool:
    """It is, up to the constant, if some state may be reached from every other, whichever best actions are taken."""
    assert correct.solution is not None
    rows = correct.solution.model.numbered.scaled.rows
    entering: list[list[tuple[int, int]]] = [[] for _ in rows]
    avoiding = [set(correct.best(s) if len(own) > 1 else range(len(own))) for s, own in enumerate(rows)]
    for s, actions in enumerate(avoiding):
        for a in actions:
            for t in {t for w, t in rows[s][a][2] if w}:
                entering[t].append((s, a))
    reached = [closed_classes(correct.solution)[0][0]]
    avoiding[reached[0]].clear()
    for t in reached:
        for s, a in entering[t]:
            if a in avoiding[s]:
                avoiding[s].remove(a)
                reached += [] if avoiding[s] else [s]
    return len(reached) == len(rows)
