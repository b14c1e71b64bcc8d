"""How often each action is taken."""

from collections.abc import Iterator

from exactdp.chains import Occupancy
from exactdp.chains.following import has_choice
from exactdp.document.blocks import Block, Options, Row, Table, grouped
from exactdp.render.views import chains
from exactdp.render.views.chains import data as data
from exactdp.render.views.common import exact_and_rounded


def blocks(result: Occupancy, options: Options) -> Iterator[Block]:
    """For people, the actions that are taken. A chain has none to name."""
    if not has_choice(result.mdp):
        return chains.blocks(result, options)
    taken: dict[object, list[Row]] = {
        s: [(str(a), *exact_and_rounded(x)) for a, x in own.items() if x] for s, own in result.items()
    }
    rows = (row for s, own in taken.items() for row in grouped(str(s), own or [(None, 0, 0)]))
    return chains.framed(result, Table(["state", "action", *result.columns, "decimal"], rows), options)


def records(result: Occupancy, _options: Options) -> Table:
    rows = ((str(s), str(a), *exact_and_rounded(x)) for s, own in result.items() for a, x in own.items())
    return Table(["state", "action", *result.columns, "decimal"], rows)
