"""The graph of a policy's chain, where ``rows[s]`` is its action in s. A terminal state leads to itself."""

from collections.abc import Iterable, Sequence
from math import lcm

from exactdp.engine.graph.components import components, recurrent_classes
from exactdp.kernel.classes import Graph, Partition
from exactdp.kernel.model import Action, Model, RandomPolicy
from exactdp.kernel.scaling import Row


def row_of(action: Action) -> Row:
    """An action's positive probabilities in integers, without its reward."""
    scale = lcm(*[p.denominator for p, _, _ in action])
    return scale, 0, [(int(p * scale), t) for p, t, _ in action if p]


def rows_of(model: Model, chances: RandomPolicy) -> list[Row]:
    """A policy's chain in integers, for the engine."""
    mixed = ([(x * p, t, 0) for x, action in zip(*own) if x for p, t, _ in action] for own in zip(chances, model))
    return [row_of(outcomes or [(1, s, 0)]) for s, outcomes in enumerate(mixed)]


def recurrent(rows: Sequence[Row]) -> list[list[int]]:
    """The recurrent classes, in the model's order."""
    classes, _ = recurrent_classes(rows, components(rows, range(len(rows))))
    return sorted(map(sorted, classes))


def distances(onward: Sequence[Iterable[int]], origins: Iterable[int]) -> dict[int, int]:
    """The fewest steps from any of the origins to each state that can be reached."""
    found = dict.fromkeys(origins, 0)
    for s in (queue := list(found)):
        for t in onward[s]:
            if t not in found:
                found[t] = found[s] + 1
                queue.append(t)
    return found


def successors(rows: Sequence[Row]) -> list[list[int]]:
    """Where each state may lead."""
    return [[t for _, t in terms] for _, _, terms in rows]


def leading_to(onward: Sequence[Iterable[int]], targets: Iterable[int]) -> dict[int, int]:
    """The fewest steps to any of the targets, from each state that may reach one."""
    predecessors: list[list[int]] = [[] for _ in onward]
    for s, own in enumerate(onward):
        for t in own:
            predecessors[t].append(s)
    return distances(predecessors, targets)


def ranks(rows: Sequence[Row], targets: Iterable[int]) -> list[int]:
    """A rank that can fall wherever a target is still to be reached."""
    steps = leading_to(successors(rows), targets)
    return [steps.get(s, 0) for s in range(len(rows))]


def partition(onward: Graph) -> Partition:
    """The evidence for the classes of a graph."""
    n, rows = len(onward), [(1, 0, [(1, t) for t in own]) for own in onward]
    runs = components(rows, range(n)).runs()
    classes = [sorted(states) for singles, block in runs for states in (*([s] for s in singles), block) if states]
    number, place, entry = [0] * n, [0] * n, [(0, 0)] * n
    for k, states in enumerate(classes):
        for i, s in enumerate(states):
            number[s], place[s] = k, i
    within = [[t for t in own if number[t] == number[s]] for s, own in enumerate(onward)]
    heads = [states[0] for states in classes]
    rank, depth = leading_to(within, heads), distances(within, heads)
    for s, own in enumerate(onward):
        for j, t in enumerate(own):
            if depth[t] == depth[s] + 1 and number[t] == number[s]:
                entry[t] = (s, j)
    return Partition(classes, number, place, [rank[s] for s in range(n)], [depth[s] for s in range(n)], entry)
