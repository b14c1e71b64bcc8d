"""Answer every query listed in the ``queries.json`` files under a folder, and compare with the values there.

A required query must be answered rightly. Any other may also be refused as unsupported or too large.
One of those on a large model is stopped at a limit, and listed as unfinished.
"""

import argparse
import json
import math
import re
import sys
from collections import Counter
from fractions import Fraction
from pathlib import Path

import exactdp
from exactdp.errors import ExactDPError, TooLarge, Unsupported
from exactdp.formats.files import read_text
from exactdp.numbers import read_number
from tests.limited import within_limits

ITERATE_PRECISION = Fraction(1, 10**4)  # relative. An inexact value is one of PRISM's iterates, good to about 10^-5.
MANY_STATES, SECONDS, BYTES = 20_000, 30, 5 * 10**9


def asked(folder, query):
    model, constants = folder / query["file"], query["constants"]
    if "properties_file" in query:
        return exactdp.query(model, folder / query["properties_file"], parameters=constants, only=query["index"])
    # The benchmark set lists a property without the declarations of its own constants.
    undeclared = [name for name in constants if not re.search(rf"const[\w\s]*\b{name}\b", read_text(model))]
    text = "".join(f"const int {name};" for name in undeclared) + query["property"]
    return exactdp.query(model, text, parameters=constants)


def agrees(value, query):
    if isinstance(value, bool) or query["value"] in ("true", "false", "inf", "nan", "error"):
        return str(value).lower() == query["value"]
    published = read_number(query["value"])
    if query["exact"] or value == math.inf:
        return value == published
    return abs(value - published) <= ITERATE_PRECISION * abs(published) + Fraction(1, 10**9)


def outcome(folder, query):
    """One of right, refused and WRONG, with what was found."""
    try:
        value = asked(folder, query).value
    except ExactDPError as error:
        if query["value"] == "error":
            return "right", error
        is_refusal = isinstance(error, Unsupported | TooLarge)
        return "refused" if is_refusal and not query["required"] else "WRONG", error
    return "right" if agrees(value, query) else "WRONG", value


def limited(folder, query):
    """``outcome`` in a process of its own, which is stopped at a limit on its time or its memory."""
    try:
        return within_limits(lambda: outcome(folder, query), SECONDS, BYTES) or (
            "unfinished",
            "nothing in time",
        )
    except ChildProcessError as error:
        return "WRONG", error


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.conformance", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--max-states", type=int, default=math.inf, help="skip the queries on larger models")
    arguments = parser.parse_args()
    if not (listings := sorted(arguments.folder.rglob("queries.json"))):
        parser.error(f"there is no queries.json under {arguments.folder}")
    wrong = 0
    for listing in listings:
        counts = Counter()
        for query in json.loads(listing.read_text(encoding="utf-8")):
            states = query.get("states") or 0
            run = limited if states > MANY_STATES and not query["required"] else outcome
            verdict, found = ("skipped", None) if states > arguments.max_states else run(listing.parent, query)
            counts[f"{'required' if query['required'] else 'other'} {verdict}"] += 1
            wrong += verdict == "WRONG"
            if verdict in ("WRONG", "unfinished"):
                shown = exactdp.to_decimal(found) if isinstance(found, Fraction) else found
                print(
                    f"{query['file']}: {query['property']}: expected {query['value'][:30]}, found {shown}", flush=True
                )
        print(f"{listing.parent}: {', '.join(f'{count} {name}' for name, count in sorted(counts.items()))}", flush=True)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
