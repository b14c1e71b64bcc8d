"""Under average reward, a bias and its Q-values mean the same with any constant added.

With several closed classes, each may have a constant of its own, and only the optimality equation ties them together.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from gmpy2 import mpq

from exactdp.auditing.figures import is_finite
from exactdp.auditing.parts import JudgedFigures, judge_figures
from exactdp.auditing.policies import closed_classes
from exactdp.auditing.questions import Question
from exactdp.kernel.verdicts import Interval
from exactdp.numbers import to_decimal
from exactdp.trusted.runs import Bellman
from exactdp.trusted.verdicts import Gap, Number, Truth, allowance, point, shifted, shown


def with_offsets(
    question: Question, correct: Truth, parts: list[JudgedFigures]
) -> tuple[list[JudgedFigures], list[str]]:
    """A bias and Q-values, judged again with the constants that suit them, and notes that say so."""
    shift = _offset([x for part in parts for x in _triples(part)])
    moved = [_again(part, part.figures, shift) for part in parts] if shift else parts
    if not any(is_finite(x.figures[key].number) for x in moved for key in x.faults) or _is_bias_unique(correct):
        note = f"A bias is fixed only up to a constant, so {to_decimal(shift)} was added to the exact one."
        return moved, [note] * bool(shift)
    if by_equation := _by_equation(question, correct, parts):
        return by_equation, ["This model may have many biases, so each figure was compared with what the others imply."]
    no_numbers = [{key: x for key, x in part.figures.items() if not is_finite(x.number)} for part in parts]
    note = "This model may have many biases, so relative values for only some of its states were not compared."
    return [_again(part, own, 0) for part, own in zip(parts, no_numbers) if own], [note]


def _triples(part: JudgedFigures) -> list[tuple[Number, Number, Number]]:
    """Each finite figure, the exact one, and the error that is allowed."""
    finite = ((key, x) for key, x in part.figures.items() if is_finite(x.number))
    return [(x.number, shown(part.correct(key)), part.standard.rule(x).allowed(x.meant)) for key, x in finite]


def _again(part: JudgedFigures, figures: Mapping[Any, Any], shift: Number) -> JudgedFigures:
    tolerance = part.standard.tolerance
    return judge_figures(part.part, None, figures, lambda key: shifted(part.correct(key), shift), tolerance)


def _offset(triples: Sequence[tuple[Number, Number, Number]]) -> Number:
    """A constant that, added to the exact figures, makes all the given ones right if any does, and else most."""
    gaps = [(given - exact, slack) for given, exact, slack in triples]
    if len(gaps) < 2:
        return 0
    low, high = max(gap - slack for gap, slack in gaps), min(gap + slack for gap, slack in gaps)
    pinned = [-exact for given, exact, _ in triples if given == 0]  # books set one state's bias to 0
    natural = next((c for c in [0, *pinned] if low <= c <= high), (low + high) / 2)
    return natural if low <= high else sorted(gap for gap, _ in gaps)[(len(gaps) - 1) // 2]


def _by_equation(question: Question, correct: Truth, parts: Sequence[JudgedFigures]) -> list[JudgedFigures]:
    """With d added to the exact bias, a Q-value gains Pd, and the bias gains what the best Q-value does."""
    solution, bias, minimize = correct.exact, correct.bias, question.criterion.minimize
    own, offered = (Bellman(models[0], 1, minimize) for models in (solution.posed.models, solution.posed.offered))
    rows, gain = own.rows, [mpq(solution.value_at(s)) for s in own.states]
    exact = [solution.q_at(s) if question.followed is None else [solution.bias_at(s)] for s in own.states]

    def gain_in_best(s: int, q: Sequence[Number]) -> Number:
        """How far the best Q-value moves, among the actions that keep the gain."""
        keeping = [a for a in range(len(q)) if own.mean(s, a, gain) == gain[s]]
        return own.best([q[a] for a in keeping]) - own.best([exact[s][a] for a in keeping])

    given = {key: x.number for part in parts for key, x in part.figures.items() if is_finite(x.number)}
    d = [mpq(0)] * len(rows)
    for s in range(len(question.mdp.states)):
        if s in given:
            d[s] = given[s] - solution.bias_at(s)
        elif rows[s] and question.followed is None and all((s, a) in given for a in range(len(rows[s]))):
            d[s] = gain_in_best(s, [given[s, a] for a in range(len(rows[s]))])
        elif rows[s]:
            return []

    def implied(key: Any) -> Interval:
        if isinstance(key, tuple):
            return shifted(correct.q(key[0])[key[1]], offered.mean(key[0], key[1], d))
        moved = gain_in_best(key, [x + own.mean(key, a, d) for a, x in enumerate(exact[key])]) if rows[key] else d[key]
        return shifted(bias(key), moved)

    slack = allowance(2 * max(allowed for part in parts for *_, allowed in _triples(part)))  # for both sides' rounding

    def judged(part: JudgedFigures) -> JudgedFigures:
        wrong = (key for key, x in part.figures.items() if not Gap(point(x.number), implied(key)).is_within(slack))
        return part._replace(correct=implied, faults={key: part.figures[key].fault or "wrong" for key in wrong})

    return list(map(judged, parts))


def _is_bias_unique(correct: Truth) -> bool:
    """It is, up to the constant, if some state may be reached from every other, whichever best actions are taken."""
    rows = correct.exact.posed.problem.model.rows
    entering: list[list[tuple[int, int]]] = [[] for _ in rows]
    avoiding = [set(correct.best(s) if len(own) > 1 else range(len(own))) for s, own in enumerate(rows)]
    for s, actions in enumerate(avoiding):
        for a in actions:
            for t in {t for w, t in rows[s][a][2] if w}:
                entering[t].append((s, a))
    reached = [closed_classes(correct.exact)[0][0]]
    avoiding[reached[0]].clear()
    for t in reached:
        for s, a in entering[t]:
            if a in avoiding[s]:
                avoiding[s].remove(a)
                reached += [] if avoiding[s] else [s]
    return len(reached) == len(rows)
