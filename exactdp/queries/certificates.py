"""A query's certificate: its properties, and evidence for each operator. States go by number, in the model's order.

It stores no question and no value. Verifying poses each question again from the text, so no proof can be relabelled.
"""

from collections.abc import Mapping
from typing import Any

from exactdp.certificates.files import QUERY_FORMAT
from exactdp.certificates.stored import require_version, stored_integer, stored_list, stored_number
from exactdp.criteria.claims import WHOLE_VECTORS
from exactdp.engine.evidence import Evidence
from exactdp.errors import InvalidModel, error_context
from exactdp.formats.documents import mapping, parse_json, scalar
from exactdp.formats.files import FilePath, as_argument, read_text
from exactdp.formats.prism.exploring import MAX_STATES
from exactdp.formats.source import checked_parameters
from exactdp.model import MDP
from exactdp.queries.answers import CERTIFICATE_VERSION, QueryResults
from exactdp.queries.asking import answered
from exactdp.queries.proving import Replay

_KEYS = ("format", "version", "parameters", "properties", "answered", "blocks", "proofs")


def _numbers(line: Any, are_whole: bool) -> list[Any]:
    return list(map(stored_integer if are_whole else stored_number, scalar(line, "a vector").split()))


def _evidence(node: Any) -> Evidence:
    proof = mapping(node, '{"denominator": "1", ...}', ("denominator", "vectors", "policies"))
    vectors = mapping(proof.get("vectors"), '{"values": "0 1"}')
    return Evidence(
        tuple(_numbers(policy, True) for policy in stored_list(proof.get("policies"), "'policies'")),
        {name: _numbers(text, name in WHOLE_VECTORS) for name, text in vectors.items()},
        stored_integer(proof.get("denominator")),
    )


def verify_query(
    model: MDP | FilePath,
    certificate: FilePath,
    *,
    parameters: Mapping[Any, Any] | None = None,
    max_states: int = MAX_STATES,
) -> QueryResults:
    """Answer a saved query again with the kernel alone, or raise ``Rejected``. ``parameters`` override those saved."""
    written, place = read_text(certificate), str(certificate)
    with as_argument(), error_context(place):
        document = parse_json(written)
        if not isinstance(document, dict) or document.get("format") != QUERY_FORMAT:
            raise InvalidModel("this is not a query's certificate.", "Write one with exactdp query --certificate.")
        require_version(mapping(document, "{}", _KEYS), CERTIFICATE_VERSION, "run the query again")
        saved = {name: scalar(x, name) for name, x in mapping(document.get("parameters"), '{"N": "16"}').items()}
        text = scalar(document.get("properties"), "'properties'")
        only = [scalar(k, "a position") for k in stored_list(document.get("answered"), "'answered'")]
        blocks = {where: _numbers(line, True) for where, line in mapping(document.get("blocks"), "{}").items()}
        proofs = {where: _evidence(proof) for where, proof in mapping(document.get("proofs"), "{}").items()}

    given = saved | checked_parameters(parameters)
    answers = answered(model, text, place, given, only, Replay(blocks, proofs, place), max_states)
    for answer in answers:
        if answer.error:
            raise answer.error
    return answers
