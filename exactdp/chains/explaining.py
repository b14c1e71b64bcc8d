"""The equations of a flow, written out with their numbers filled in."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction

from exactdp.chains.graph import recurrent, rows_of
from exactdp.chains.walk import plan_of
from exactdp.document.blocks import Block, Equation, Heading, Working
from exactdp.document.working import Terms, applied, equal, factor, joined, weighted_sum
from exactdp.kernel.scaling import Row
from exactdp.model import MDP
from exactdp.model.policies import Plan, Policy
from exactdp.model.stages import steps_of
from exactdp.numbers import Value
from exactdp.trusted.conversion import Quotients
from exactdp.trusted.flows import Flow, LongRun, Start, process_of
from exactdp.trusted.questions import Question


def inflows(rows: Sequence[Row], going: Iterable[int], x: Callable[[int], Fraction]) -> list[Terms]:
    """Σ P(s, t) x(s) for each state t, over the ``going`` states s where x isn't 0."""
    arriving: list[dict[int, Fraction]] = [{} for _ in rows]
    for s in (s for s in going if x(s)):
        for w, t in rows[s][2]:
            arriving[t][s] = arriving[t].get(s, 0) + Fraction(w, rows[s][0])
    return [weighted_sum((p, factor(x(s))) for s, p in own.items()) for own in arriving]


def worked(symbol: str, name: object, summands: Iterable[Terms], result: Value) -> Equation:
    """Such as y(sun) = 0.6 · 0.2 + 0.1 · 0.8 = 0.2."""
    working = joined(" + ", filter(None, summands))
    return equal(applied(symbol, name), *([working] if working not in ([], factor(result)) else []), [result])


def long_run(mdp: MDP, policy: Policy, start: Start | None, flow: Flow) -> Iterator[Block]:
    """y = yP, and what makes y the right one of its solutions."""
    chain = LongRun(mdp.numbered, policy)
    rows = rows_of(chain.process.model, chain.chances)
    never_ends = rows[-1][2] != [(1, len(rows) - 1)]
    states, name = range(len(rows) - never_ends), mdp.numbered.state_name
    y, z = (Quotients(vector, flow.denominator).at for vector in (flow.y, flow.z))
    if mdp.numbered.times is not None:
        yield (
            "Time is counted in ticks of the shortest duration. In each tick, an action that takes τ ticks ends with "
            "chance 1/τ. That chain, P, has the same shares of time."
        )
    yield "The shares y are stationary: y(t) = Σ P(s, t) y(s)."
    yield Working(worked("y", name(t), [inflow], y(t)) for t, inflow in zip(states, inflows(rows, states, y)))
    if start is None or len(recurrent(rows)) == 1:
        yield "They sum to 1, and there is one recurrent class, so no other shares are stationary."
        return
    yield "Each recurrent class has its chance from the start μ, since this z has z(t) = μ(t) − y(t) + Σ P(s, t) z(s)."
    own: Iterator[Terms] = ([start.get(t, Fraction(0)), " − ", y(t)] for t in states)
    yield Working(worked("z", name(t), pair, z(t)) for t, pair in zip(states, zip(own, inflows(rows, states, z))))


def steps(mdp: MDP, followed: Policy | Plan, question: Question, start: Start) -> Iterator[Block]:
    """The distribution x after each step."""
    yield "Each step moves the chances x on: the next x(t) is Σ P(s, t) x(s). Chances of 0 are left out."
    x, plan = defaultdict(Fraction, start), plan_of(followed, question)
    for k, (step, policy) in enumerate(zip(steps_of(mdp, len(plan)), plan), 1):
        process = process_of(step.numbered, question.goal | question.avoid)
        rows = rows_of(process.model, process.chances(policy))
        arriving, before, x = inflows(rows, range(process.size), x.__getitem__), x, defaultdict(Fraction)
        for s, chance in before.items():
            for w, t in rows[s][2]:
                x[t] += chance * Fraction(w, rows[s][0])
        yield Heading(f"Step {k:,}")
        yield Working([worked("x", mdp.numbered.state_name(t), [own], x[t]) for t, own in enumerate(arriving) if own])
