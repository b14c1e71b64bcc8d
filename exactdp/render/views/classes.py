"""The classes of a chain."""

from collections.abc import Iterator

from exactdp.chains import Classes
from exactdp.chains.classes import Class
from exactdp.document.blocks import Block, Options, Table, listed
from exactdp.render.views.chains import data as data
from exactdp.render.views.chains import framed

_MOST_LISTED = 40


def _classes(result: Classes) -> Iterator[tuple[int, tuple[Class, str, int | None]]]:
    recurrent = [(states, "recurrent", period) for states, period in zip(result.recurrent, result.periods)]
    others = zip(result.transient_classes, result.transient_periods)
    return enumerate([*recurrent, *((states, "transient", period) for states, period in others)], 1)


def blocks(result: Classes, options: Options) -> Iterator[Block]:
    rows = ((k, kind, period, listed(states, _MOST_LISTED)) for k, (states, kind, period) in _classes(result))
    return framed(result, Table(["class", "kind", "period", "states"], rows), options)


def records(result: Classes, _options: Options) -> Table:
    rows = ((str(state), k, kind, period) for k, (states, kind, period) in _classes(result) for state in states)
    return Table(["state", "class", "kind", "period"], rows)
