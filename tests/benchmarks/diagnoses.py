"""How often the audit names the mistake that was made, and how often one that wasn't.

Run it as ``python -m tests.benchmarks.diagnoses [MODELS]``.
Answers on which a mistake has no visible effect are not counted.
"""

import sys

from exactdp import audit
from tests.auditing.blunders import BLUNDERS, attempt, guess

FIRST_SEED = 1000  # the tests use lower ones
PRECISIONS = {"floats": None, "2 decimals": 2, "1 decimal": 1}


def verdicts(kind, models, **options):
    """For each wrong answer: "right" if the mistake is named, "false" if only others are, and else "none"."""
    for seed in range(FIRST_SEED, FIRST_SEED + models):
        made = attempt(kind, seed, **options)
        if made.shows and not (report := audit(made.mdp, made.values)):
            named = {name for diagnosis in report.diagnoses for name in diagnosis.kinds}
            yield "right" if kind in named else "false" if named else "none"


def rates(found):
    return f"{found.count('right') / len(found):.0%} / {found.count('false') / len(found):.0%}" if found else "–"


def main(models=100):
    columns = {name: {"places": places} for name, places in PRECISIONS.items()}
    columns |= {"floats, early stop": {"early": True}, "2 decimals, early stop": {"places": 2, "early": True}}
    print(f"| named / only others named | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    totals = {name: [] for name in columns}
    for kind in BLUNDERS:
        found = {name: list(verdicts(kind, models, **options)) for name, options in columns.items()}
        for name in columns:
            totals[name] += found[name]
        print(f"| `{kind}` | {' | '.join(map(rates, found.values()))} |", flush=True)
    print(f"| all | {' | '.join(map(rates, totals.values()))} |")
    print(f"| wrong answers | {' | '.join(f'{len(found):,}' for found in totals.values())} |\n")

    for name, places in {**PRECISIONS, "whole numbers": 0}.items():
        guesses = (guess(FIRST_SEED + k, places=places, spread=(0.02, 0.2, 2)[k % 3]) for k in range(6 * models))
        reports = [report for made in guesses if not (report := audit(made.mdp, made.values))]
        blamed = sum(bool(report.diagnoses) for report in reports)
        print(f"Random wrong answers, as {name}: {blamed} of {len(reports)} got a diagnosis.", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
