"""``exactdp steps``."""

import csv
import os
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from exactdp.cli import inputs, loading, options
from exactdp.cli.judging import AuditOptions
from exactdp.cli.limits import LimitOptions
from exactdp.cli.options import Text, Texts, option
from exactdp.cli.output import Output
from exactdp.cli.questions import QuestionOptions
from exactdp.errors import InvalidArgument, error_context, quoted
from exactdp.model import END, MDP

Method = Literal[
    "value", "policy", "modified", "evaluation", "asynchronous", "prioritized", "relative", "q-learning", "lp"
]

# Each method's function, and the options that it takes.
_METHODS = {
    "value": ("value_iteration", "start sweeps theta epsilon in_place"),
    "policy": ("policy_iteration", "start policy average reference"),
    "modified": ("modified_policy_iteration", "start sweeps theta epsilon m"),
    "evaluation": ("policy_evaluation", "start policy sweeps theta epsilon in_place"),
    "asynchronous": ("asynchronous_value_iteration", "start sweeps theta epsilon order"),
    "prioritized": ("prioritized_sweeping", "start sweeps backups theta epsilon"),
    "relative": ("relative_value_iteration", "start sweeps theta epsilon average reference tau"),
    "q-learning": ("q_learning", "start transitions alpha samples seed exploration origin"),
    "lp": ("linear_programme", "average horizon terminal_value until at_most at_least initial"),
}


def _transitions(mdp: MDP, texts: Sequence[str]) -> list[Sequence[Any]]:
    rows: list[Sequence[Any]] = []
    for text in texts:
        if os.path.exists(text) or "," not in text:
            rows += _transition_file(text)
        elif len(cells := [cell.strip() for cell in next(csv.reader([text]))]) in (3, 4):
            rows.append(cells)
        else:
            raise InvalidArgument(
                f"found {quoted(text)}.", "Write each as STATE,ACTION,REWARD,NEXT.", place="--transitions"
            )
    return [[*row[:-1], END] if row[-1] == str(END) and row[-1] not in mdp.numbered.positions else row for row in rows]


def _transition_file(path: str) -> list[Sequence[str]]:
    from exactdp.formats.headings import KEYS, usual_name
    from exactdp.formats.sheets import load_cells, read_sheet

    with error_context("--transitions"):
        cells = load_cells(path)
    with error_context(path):
        sheet = read_sheet(cells, KEYS, usual_name)
        rewards = sheet.numbers("reward") if "reward" in sheet.columns else []
        return list(zip(sheet.columns["state"], sheet.columns["action"], *rewards, sheet.columns["next_state"]))


def _arguments(mdp: MDP, method: Method, given: dict[str, Any]) -> dict[str, Any]:
    """Turn the options that name states and actions into the library's arguments."""
    start, policy = given.pop("start", []), given.pop("policy", [])
    if method == "policy":
        return given | {"start": inputs.policy(mdp, "--policy" if policy else "--start", start + policy)}
    given.pop("average", None)
    if method == "evaluation":
        if not policy and max(map(len, mdp.numbered.action_names)) > 1:
            raise InvalidArgument("there is no policy to evaluate.", "Give one, such as --policy uniform.")
        given["policy"] = inputs.policy(mdp, "--policy", policy) or {}
    if "order" in given:
        given["order"] = inputs.listing(mdp, given["order"])
    if "transitions" in given:
        given["transitions"] = _transitions(mdp, given["transitions"])
    if method != "q-learning":
        return given | {"start": inputs.values(mdp, "--start", start)}
    one_number = len(start) == 1 and "=" not in start[0]
    return given | {"start": start[0] if one_number else inputs.by_action(mdp, "--start", start)}


def steps(
    source: loading.ModelOptions,
    *,
    method: Annotated[
        Method,
        option(
            "--method",
            "METHOD",
            "value (the default), policy, modified, evaluation, asynchronous, prioritized, relative, q-learning or lp.",
        ),
    ] = "value",
    sweeps: Annotated[int | None, option("--sweeps", "N", "Stop after N sweeps.")] = None,
    theta: Annotated[Text, option("--theta", "X", "Stop when the largest change is below X. Default 1e-9.")] = None,
    epsilon: Annotated[Text, option("--epsilon", "X", "Stop when the policy is within X of optimal.")] = None,
    start: Annotated[
        Texts,
        option(
            "--start", "STATE=VALUE", "A starting value, or one number for all. For q-learning, STATE,ACTION=VALUE."
        ),
    ] = None,
    policy: Annotated[
        Texts, option("--policy", "POLICY", f"To evaluate, or to start from: {options.POLICY_FORMS}")
    ] = None,
    in_place: Annotated[bool, option("--in-place", None, "Use each new value at once (Gauss-Seidel).")] = False,
    average: Annotated[
        bool, option("--average", None, "For average reward: Howard's policy iteration, or relative value iteration.")
    ] = False,
    reference: Annotated[Text, option("--reference", "STATE", "With --average: the state whose value is 0.")] = None,
    tau: Annotated[Text, option("--tau", "X", "relative: move only so far in each sweep. Default 1.")] = None,
    m: Annotated[int | None, option("-m --m", "N", "modified: evaluation sweeps per step. Default 5.")] = None,
    order: Annotated[Texts, option("--order", "STATES", "asynchronous: one sweep's order, such as L,H.")] = None,
    backups: Annotated[int | None, option("--backups", "N", "prioritized: stop after N backups.")] = None,
    transitions: Annotated[
        Texts,
        option(
            "--transitions",
            "S,A,R,T",
            "q-learning: state, action, reward and next state, or a CSV file of them. May be repeated.",
        ),
    ] = None,
    samples: Annotated[int | None, option("--samples", "N", "q-learning: draw N transitions instead.")] = None,
    alpha: Annotated[Text, option("--alpha", "X", "q-learning: the step size, or 1/n. Default 1/2.")] = None,
    exploration: Annotated[
        Text, option("--exploration", "P", "q-learning: the chance of a random action. Default 1.")
    ] = None,
    origin: Annotated[Text, option("--origin", "STATE", "q-learning: where each episode begins.")] = None,
    seed: Annotated[int | None, option("--seed", "N", "q-learning: the samples' seed. Default 0.")] = None,
    horizon: Annotated[int | None, option("--horizon", "N", "lp: count N steps only.")] = None,
    terminal_value: options.TerminalValue = None,
    until: Annotated[Texts, option("--until", "GOAL", "lp: the expected sum until GOAL is reached.")] = None,
    limits: LimitOptions,
    explain: Annotated[bool, option("--explain", None, "Write out every backup with its numbers.")] = False,
    q_values: options.QValues = False,
    decimals: options.Decimals = None,
    format: options.OutputFormat = "table",
    plot: options.Plot = None,
    judging: AuditOptions,
) -> None:
    """Run a textbook method, and show every step.

    For example: exactdp steps robot --sweeps 3 --explain
    """
    from exactdp import algorithms

    output = Output(format, explain, q_values, plot, decimals=decimals).checked()
    given = options.given(sweeps=sweeps, theta=theta, epsilon=epsilon, backups=backups, start=start, policy=policy)
    given |= options.given(in_place=in_place, m=m, order=order, transitions=transitions, samples=samples)
    given |= options.given(alpha=alpha, exploration=exploration, origin=origin, seed=seed)
    given |= options.given(average=average, reference=reference, tau=tau)
    given |= options.given(horizon=horizon, terminal_value=terminal_value, until=until, **limits._asdict())
    method = "relative" if average and method == "value" else method
    if average or method == "relative":
        QuestionOptions(average=True).refuse_unused(source.discount)
    options.only_with_methods(method, {name: takes for name, (_, takes) in _METHODS.items()}, given)
    mdp = source.load()
    if method == "lp":
        from exactdp.constraints import linear_programme

        (question := QuestionOptions(horizon, terminal_value, average, until=until)).refuse_unused(source.discount)
        judging.show(linear_programme(mdp, **limits.keywords(mdp), **question.keywords(mdp)), output)
        return
    judging.show(getattr(algorithms, _METHODS[method][0])(mdp, **_arguments(mdp, method, given)), output)
