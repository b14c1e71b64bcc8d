"""Experience of a model: transitions that are given or drawn, and the table that learns from them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from random import Random
from typing import Any

from gmpy2 import mpq

from exactdp.algorithms.operators import Operators
from exactdp.algorithms.updates import Experience, Table, Transition
from exactdp.errors import InvalidArgument, error_context, quoted
from exactdp.model import END, State
from exactdp.model.arguments import entries_by_number, read_list, read_option
from exactdp.numbers import read_number


def from_model(
    ops: Operators, start: Any, given: Any, samples: int | None, seed: int, exploration: object, origin: State | None
) -> Experience:
    """The given transitions, or so many samples."""
    if (given is None) == (samples is None):
        raise InvalidArgument("Q-learning needs either transitions or a number of samples.", "Give one of them.")
    q = read_q_table(ops, start)
    if samples is not None:
        return Experience(ops, q, _sampled(ops, q, seed, exploration, origin), samples)
    transitions = []
    for k, entry in enumerate(read_list("transitions", given, "a list, or samples= for a number"), 1):
        with error_context(f"transition {k}"):
            transitions.append(_read_transition(ops, entry))
    return Experience(ops, q, transitions, len(transitions), _impossible_transitions(ops, transitions))


def read_q_table(ops: Operators, start: Any) -> Table:
    """The first Q-values: one number for all, or a row for each state."""
    mdp = ops.mdp
    by_state = isinstance(start, Iterable) and not isinstance(start, str)
    with error_context("start"):
        fill = mpq(0 if by_state or start is None else read_number(start))
    q = [[fill] * len(actions) for actions in ops.rows]
    for s, payoff in ops.terminals.items():
        q[s] = [payoff] * len(q[s])
    for s, row in entries_by_number(mdp, start if by_state else {}, "start").items():
        with error_context(f"start, state {quoted(mdp.states[s])}"):
            names = mdp.actions(mdp.states[s])
            if not isinstance(row, Mapping):
                if isinstance(row, str) or not isinstance(row, Iterable) or len(row := list(row)) != len(names):
                    raise InvalidArgument(f"found {quoted(row)}.", f"Give a Q-value for each of {quoted(names)}.")
                row = dict(zip(names, row))
            for action, value in row.items():
                q[s][mdp.numbered.action_index(s, action)] = mpq(read_number(value))
    return q


def _read_transition(ops: Operators, entry: Any) -> Transition:
    mdp = ops.mdp
    if not isinstance(entry, list | tuple) or len(entry) not in (3, 4):
        raise InvalidArgument(f"found {quoted(entry)}.", "Write it as (state, action, reward, next_state).")
    s = mdp.numbered.index(entry[0])
    a = mdp.numbered.action_index(s, entry[1])
    with error_context("next state"):
        has_ended = entry[-1] is END and mdp.numbered.size > len(mdp.states)
        t = len(mdp.states) if has_ended else mdp.numbered.index(entry[-1])
    if _ends_on_entering(ops, s, a, t):
        t = len(mdp.states)
    if len(entry) == 4:
        return Transition(s, a, mpq(read_number(entry[2])), t)
    rewards = {r for p, target, r in ops.mdp.numbered.kernel_model[s][a] if p and target == t}
    if len(rewards) != 1:
        cause = "several rewards" if rewards else "no outcome"
        raise InvalidArgument(
            f"the model has {cause} for {quoted(entry)}.", "Give (state, action, reward, next_state)."
        )
    return Transition(s, a, rewards.pop(), t)


def _ends_on_entering(ops: Operators, s: int, a: int, t: int) -> bool:
    """Gymnasium names a next state even where the episode ends. The model then leads to END, and labels that state."""
    mdp, targets = ops.mdp, {target for p, target, _ in ops.mdp.numbered.kernel_model[s][a] if p}
    return (
        t not in targets and len(mdp.states) in targets and mdp.numbered.state_name(t) in mdp.labels.get(str(END), ())
    )


def _impossible_transitions(ops: Operators, transitions: Sequence[Transition]) -> list[str]:
    """A note on transitions that the model can't make, which are often typing mistakes."""
    numbers = [
        k
        for k, (s, a, r, t, *_) in enumerate(transitions, 1)
        if not any(p and (target, reward) == (t, r) for p, target, reward in ops.mdp.numbered.kernel_model[s][a])
    ]
    others = f" (and {len(numbers) - 1:,} more)" * (len(numbers) > 1)
    return [f"Transition {k}{others} is not an outcome of the model, and was used as given." for k in numbers[:1]]


def _sampled(ops: Operators, q: Table, seed: int, exploration: object, origin: State | None) -> Iterator[Transition]:
    """Transitions drawn with their exact probabilities, by an agent that watches the table ``q``."""
    mdp = ops.mdp
    chance = read_option("exploration", exploration, lambda x: 0 <= x <= 1, "a probability, such as 0.1")
    if not isinstance(seed, int):
        raise InvalidArgument(f"seed is {quoted(seed)}.", "Give a whole number.")
    with error_context("origin"):
        origins = list(mdp.numbered.acting.values()) if origin is None else [mdp.numbered.index(origin)]
    terminals = set(ops.terminals)
    if terminals.issuperset(origins):
        raise InvalidArgument("the samples would begin in a terminal state.", "Give an origin that has actions.")
    random = Random(seed)
    s = random.choice(origins)
    while True:
        explores = random.randrange(chance.denominator) < chance.numerator
        a = random.choice(range(len(q[s])) if explores else ops.best_actions(q[s]))
        scale, _, terms = ops.rows[s][a]
        drawn = bisect_right(list(accumulate(w for w, _ in terms)), random.randrange(scale))
        _, t, r = mdp.numbered.kernel_model[s][a][drawn]
        yield Transition(s, a, r, t)
        s = random.choice(origins) if origin is None or t in terminals else t
