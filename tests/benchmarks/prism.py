"""From a PRISM file to an exact value, beside Storm's exact mode. Parsing and building count on both sides."""

import json
import resource
import time
from statistics import geometric_mean

import stormpy

import exactdp
from tests.benchmarks.timing import heading, ratio, row, seconds
from tests.limited import within_limits

LIMIT = 20  # seconds, after which Storm is stopped, and counted as having taken this long


def by_storm(path, constants, text):
    stormpy.developer.set_log_level(stormpy.developer.LogLevel.ERR)
    program = stormpy.parse_prism_program(path, prism_compatibility=True)
    properties = stormpy.parse_properties(text, program)
    settings = ",".join(f"{name}={value}" for name, value in constants.items())
    program, properties = stormpy.instantiate_constants(program, settings, properties)
    model = stormpy.build_model[stormpy.Rational](program, properties)
    exact = stormpy.environments.exact()
    result = stormpy.model_checking(model, properties[0], only_initial_states=True, environment=exact)
    return str(result.forall_true() if result.is_qualitative() else result.get_value(model.initial_states[0])).lower()


def by_exactdp(path, constants, text):
    value = exactdp.query(path, text, parameters=constants).value
    return str(value).lower() if isinstance(value, bool) else exactdp.to_text(value)


def measured(checker, folder, query, limit):
    """The processor time, the peak memory in bytes and the value, from a process of its own. None past the limit."""

    def work():
        value = checker(folder / query["file"], query["constants"], query["property"])
        return time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024, value

    return within_limits(work, limit)


def slow_queries(folder):
    """The required queries on which Storm was reported to need about a second or more."""
    queries = json.loads((folder / "queries.json").read_text())
    return [query for query in queries if query["required"] and (query["storm_seconds"] or LIMIT) >= 0.8]


def warm_up(folder):
    """Import all that a large query needs, as Storm is imported already."""
    by_exactdp(folder / "mdp/consensus/consensus.2.prism", {"K": "2"}, 'R{"steps"}max=? [ F "finished" ]')


def main(folder):
    """``folder/qvbs`` holds the benchmark set's PRISM files, and ``queries.json``, with their published values."""
    folder /= "qvbs"
    heading("PRISM files", "model", "query", "states", "Storm exact", "exactdp", "memory", "speed-up")
    warm_up(folder)
    counted = {}
    for query in slow_queries(folder):
        theirs, _, their_value = measured(by_storm, folder, query, LIMIT) or (LIMIT, 0, None)
        ours, memory, value = measured(by_exactdp, folder, query, 10 * LIMIT)
        assert value == query["value"] and their_value in (value, None), query
        model, text = query["file"].rpartition("/")[2], "`" + query["property"].replace("|", r"\|") + "`"
        storm = seconds(theirs) if their_value else f"over {LIMIT} s"
        row(model, text, f"{query['states']:,}", storm, ours, f"{memory / 1e6:,.0f} MB", ratio(theirs / ours))
        if theirs >= 1:
            counted[f"{model} {text}"] = theirs / ours
    row(
        f"geometric mean of the {len(counted)} that take Storm a second",
        *[""] * 5,
        ratio(geometric_mean(counted.values())),
    )
    print("\nStorm wins on:", "; ".join(name for name, gain in counted.items() if gain < 1) or "none")
