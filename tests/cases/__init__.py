"""Models with exact answers: ``NAME.csv`` is the model and ``NAME.json`` its criterion and answer.

``textbook/`` holds classic examples, whose answers come from an independent solver and equal Storm's exact mode.
Their ``published*`` figures were mostly read in transcriptions and course material, so ``published_wrong`` lists
test inputs, not a book's errata. ``faults/`` restates models on which other solvers or hand calculations went wrong.
"""

import json
from pathlib import Path
from typing import NamedTuple


class Case(NamedTuple):
    name: str
    path: Path
    facts: dict


CASES = [
    Case(path.stem, path, json.loads(path.with_suffix(".json").read_text(encoding="utf-8")))
    for path in sorted(Path(__file__).parent.glob("*/*.csv"))
]
BY_NAME = {case.name: case for case in CASES}
