"""``audit``, which reads its arguments into a question and an answer."""

import os
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, Unpack, overload

from exactdp.auditing.answers import Answers, state_of
from exactdp.auditing.judging import Case, default_tolerance
from exactdp.auditing.layouts import by_step
from exactdp.auditing.precision import Precision, Tolerance, read_tolerance
from exactdp.auditing.questions import Exercise, Question, ask
from exactdp.auditing.reading import frame_answers, load_answers, load_policy, names_a_file
from exactdp.auditing.reference import Reference
from exactdp.auditing.report import Report
from exactdp.auditing.results import Auditable, audit_result
from exactdp.criteria import MAX_DIGITS
from exactdp.criteria.questions import for_plan
from exactdp.errors import InvalidArgument, error_context, quoted
from exactdp.formats.files import FilePath
from exactdp.model import MDP
from exactdp.model.arguments import read_count, read_option
from exactdp.model.policies import GivenPolicy, Plan
from exactdp.model.stages import Models, as_model
from exactdp.numbers import counted

GivenFigures = Mapping[Any, Any] | Any  # by state, or a sequence or an array in the model's order


class Judging(Exercise, Precision, total=False):
    """The keywords that say what an answer is to be compared with, and how."""

    of_policy: GivenPolicy | Plan | FilePath | None
    effort: object
    max_digits: int | None


@overload
def audit(
    mdp: Models,
    answers: GivenFigures = None,
    *,
    values: GivenFigures = None,
    q_values: GivenFigures = None,
    policy: GivenPolicy | Plan | FilePath | None = None,
    bias: GivenFigures = None,
    stages: Mapping[int, Mapping[str, object]] | None = None,
    **judging: Unpack[Judging],
) -> Report: ...


@overload
def audit(mdp: Auditable, answers: GivenFigures = None, **parts: object) -> Report: ...


def audit(mdp: Any, answers: Any = None, **given: Any) -> Report:
    """Judge ``values``, ``q_values``, a ``policy`` or any part of them, and name the mistake behind wrong figures.

    Each part is a mapping by state, or a sequence in the model's order. ``answers`` is a file of them, or the values.
    Text is judged at the precision that the answer shows, a fraction exactly, and a float to a millionth of the exact
    figure. ``tolerance``, ``relative_tolerance`` and ``places`` replace that, and ``tolerance=0`` demands exactness.

    The question is the model's optimum, unless ``horizon``, ``average``, ``reach``, ``until`` or ``sweeps`` asks
    another. With ``of_policy``, it is asked about that policy. ``effort`` scales the search for a mistake.
    A result such as a distribution may stand in place of the model.

    >>> loop = MDP({"s": {"stay": (1, {"s": 1})}}, discount="2/5")
    >>> audit(loop, values=["1.67"]).ok, audit(loop, values=[1.56]).diagnoses[0].sweep
    (True, 3)
    """
    if hasattr(mdp, "figures"):
        return audit_result(mdp, answers, given)
    parts = {name: given.pop(name, None) for name in ("values", "q_values", "policy", "bias", "stages")}
    if isinstance(parts["policy"], Plan) and given.get("sweeps") is None:
        given = dict(for_plan(parts["policy"], given))  # type: ignore[arg-type]
    question, tolerance, effort, max_digits = read_judging(as_model(mdp), **given)
    mdp, average = question.mdp, question.criterion.has_bias
    if parts["values"] is None and hasattr(answers, "dtype"):
        parts["values"], answers = answers, None
    if isinstance((parts := by_step(question, parts))["policy"], Plan):
        if len(parts["policy"]) != question.steps or question.sweeps:
            raise InvalidArgument(f"the plan has {counted(len(parts['policy']), 'step')}.", "Give that as the horizon.")
    elif names_a_file(parts["policy"]):
        parts["policy"] = load_policy(mdp, parts["policy"])
    if isinstance(answers, str | os.PathLike):
        answers = load_answers(mdp, answers, average=average)
    elif hasattr(answers, "iterrows") and any(isinstance(title, str) for title in answers.columns):
        answers = frame_answers(mdp, answers, average=average)
    parts = {name: list(x) if isinstance(x, Iterator) else x for name, x in {"answers": answers, **parts}.items()}
    first = _gathered(mdp, average, parts, False)
    _refuse_unread(first)
    reread = partial(_gathered, mdp, average, parts, True) if first.is_unnamed else None
    return Case(Reference(question, max_digits, first), first, reread, tolerance, effort).report()


def read_judging(mdp: MDP, **given: Any) -> tuple[Question, Tolerance, float, int]:
    """The keywords of ``Judging``: a question, a tolerance, an effort, and a limit on digits."""
    asked = read_tolerance(**{name: given.pop(name, None) for name in Precision.__annotations__})
    effort = read_option("effort", given.pop("effort", 1), lambda x: 0 <= x <= 10**9, "a multiple of the usual work")
    most, followed = given.pop("max_digits", None), given.pop("of_policy", None)
    question = ask(mdp, **(for_plan(followed, given) if given.get("sweeps") is None else given))  # type: ignore[arg-type]
    if followed is not None:
        if question.sweeps and isinstance(followed, Plan):
            raise InvalidArgument("sweeps evaluate one policy, and not a plan.", "Give a horizon in place of sweeps.")
        with error_context("of_policy"):
            followed = load_policy(mdp, followed) if names_a_file(followed) else followed
        question = question._replace(followed=question.criterion.read_policy(mdp, followed, "of_policy"))
    max_digits = MAX_DIGITS if most is None else read_count("max_digits", most, 1)
    return question, default_tolerance(question, asked), float(effort), max_digits


def _refuse_unread(given: Answers) -> None:
    """An answer of which nothing can be read is bad input, and not a wrong answer."""
    if given.policy or given.optimal_actions or given.stages:
        return
    parts = [given.values, given.bias, given.q_values, given.unread_actions]
    if all(isinstance(part, dict) and all(x.fault for x in part.values()) for part in parts):
        for key, cell in ((key, x) for part in parts for key, x in part.items() if x.reason):
            state = given.mdp.states[state_of(key)]
            raise InvalidArgument(cell.reason, place=f"state {quoted(state)}")


def _gathered(mdp: MDP, average: bool, parts: Mapping[str, Any], other_order: bool) -> Answers:
    """The answer as a whole. Keywords override a file."""
    is_read = isinstance(answers := parts["answers"], Answers)
    given, value_part = Answers(mdp, by_number=other_order), "gain" if average else "values"
    if is_read:
        given.update(answers.in_other_order() if other_order and answers.in_other_order else answers)
        given.has_gain |= average
    else:
        given.add(value_part, answers)
    for part in "values", "q_values", "policy", "bias":
        given.add(value_part if part == "values" else part, parts[part])
    given.add_stages(parts["stages"])
    if is_read and answers.is_unnamed:
        given.by_number = answers.by_number != other_order
    return given
