"""What a diagnosis says about a calculation that fits."""

from itertools import islice
from typing import Any

import numpy as np

from exactdp.auditing.diagnosis.candidates import Candidate
from exactdp.auditing.diagnosis.iteration import FloatIteration
from exactdp.auditing.diagnosis.mistakes import MISTAKES
from exactdp.auditing.diagnosis.replay import Stop
from exactdp.auditing.questions import Question, discount_text
from exactdp.auditing.report import Diagnosis
from exactdp.model import FrozenMap, State
from exactdp.model.policies import Policy
from exactdp.numbers import read_number
from exactdp.trusted.verdicts import Truth

_NAMED_STATES = 8
_SENTENCES = {
    **{kind: f"{description}." for kind, (description, _) in MISTAKES.items()},
    "probabilities_for_steps": "These are the probabilities of reaching the goal, not the expected sums until then.",
    "wrong_fixed_point": "Sweeps from 0 settle here, but without a discount that needn't be the answer.",
    "synchronous": "Each sweep used only the values of the one before, instead of updating in place.",
    "in_place": "Values were updated in place, so that each sweep used its own new values.",
}


def described(
    question: Question, correct: Truth, candidate: Candidate, stop: Stop | None, reordered: bool
) -> Diagnosis:
    """The candidate's mistakes, the sweep at which it stopped, and the order of its updates."""
    steps, kinds, sentences, policy = question.steps, list(candidate.kinds), dict(_SENTENCES), None
    if "other_policy" in kinds:
        policy = _policy(question, candidate.method)
        sentences["other_policy"] = (
            f"These figures are those of {_policy_text(question, correct, candidate.method, policy)}."
        )
    if candidate.discount is not None:
        used, asked = discount_text(candidate.discount), discount_text(question.criterion.discount)
        mistake = "The discount was left out" if candidate.discount == 1 else f"The discount used was {used}"
        sentences["wrong_discount"] = f"{mistake}; it should be {asked}."
    sentences["ran_to_convergence"] = f"The sweeps ran to convergence, and should stop after {steps or 0:,}."
    order = ["synchronous" if question.in_place else "in_place"] * reordered
    stopping = ["stopped_early" if steps is None or stop.best.number < steps else "extra_sweeps"] if stop else []
    if stop:
        sentences[stopping[0]] = _stop_text(stop, steps)
    kinds += stopping + order if steps is None else order + stopping  # in place is no fault at the limit
    message = " ".join(sentences[kind] for kind in kinds)
    return Diagnosis(tuple(kinds), message, stop and stop.best.number, candidate.discount, policy)


def _policy(question: Question, method: FloatIteration) -> FrozenMap[Any] | None:
    if method.chances is None:
        return None
    numbered, chances, first_row = question.mdp.numbered, method.chances.tolist(), method.first_row.tolist()
    policy: dict[State, Any] = {}
    for state, s in numbered.acting.items():
        drawn = {a: p for a, p in zip(numbered.action_names[s], chances[first_row[s] : first_row[s + 1]]) if p}
        policy[state] = next(iter(drawn)) if len(drawn) == 1 else {a: read_number(p) for a, p in drawn.items()}
    return FrozenMap(policy)


def _policy_text(question: Question, correct: Truth, method: FloatIteration, policy: FrozenMap[Any] | None) -> str:
    if policy is None or method.chances is None:
        return "an optimal policy, not of the one that was asked about"
    if np.array_equal(method.chances, method.chances_of(Policy())):
        return "the uniform random policy"
    numbered = question.mdp.numbered
    choosing = {state: s for state, s in numbered.acting.items() if len(numbered.action_names[s]) > 1}
    states, are_many = list(choosing), len(choosing) > _NAMED_STATES
    if are_many:  # those where it departs from the right one come first
        departs = (
            x for x, s in choosing.items() if all(numbered.action_names[s][a] != policy[x] for a in correct.best(s))
        )
        states = list(dict.fromkeys([*islice(departs, _NAMED_STATES), *states[:_NAMED_STATES]]))
    shown = [f"{'a mix' if isinstance(policy[x], dict) else policy[x]} in {x}" for x in states[:_NAMED_STATES]]
    return f"the policy that takes {', '.join(shown)}{', and so on' * are_many}"


def _stop_text(stop: Stop, steps: int | None) -> str:
    number, figures, change = stop.best
    message = f"The iteration stopped after sweep {number:,}"
    if stop.last > stop.first:
        message += f" or near it (at this precision, {stop.first:,} and {stop.last:,} fit too)"
    if steps is not None:
        return f"{message}, and should stop after {steps:,}."
    largest = np.abs(change).max()
    message += f", when values were still changing by {largest:.3g}."
    if number >= 50 and number % 50 < 2:  # some solvers start from the first sweep's values
        return f"{message} That looks like a cap on the number of sweeps."
    if largest < np.abs(figures[: len(change)]).max() / 1000:
        return message
    if change.max() <= largest / 1000:
        return f"{message} None was rising, so a stopping test without an absolute value may be the cause."
    if np.ptp(change) < largest / 20 and len(change) > 1:
        return f"{message} All were changing alike, so a stopping test on the span may be the cause."
    return message
