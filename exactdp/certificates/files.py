"""Certificates as JSON files, in which states and actions have their names and numbers are text."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from exactdp.bounds import Enclosure
from exactdp.bounds.bracket import vector_names
from exactdp.bounds.enclosure import from_radius, is_of_bounds
from exactdp.certificates.claims import read_claim, written_claim
from exactdp.certificates.naming import BY_RADIUS, QUESTION_KEYS, Reader, Writer
from exactdp.certificates.options import read_options, written_options
from exactdp.certificates.stored import SOLVE_AGAIN, require_version, stored_integer, stored_list
from exactdp.certificates.verification import Claim
from exactdp.criteria import Certificate, Solution
from exactdp.criteria.claims import WHOLE_VECTORS
from exactdp.criteria.criterion import Asked
from exactdp.criteria.evaluation import Evaluation
from exactdp.engine.evidence import Evidence
from exactdp.errors import InvalidArgument, InvalidModel, error_context, quoted
from exactdp.formats.contents import actions_as_text, names_as_text
from exactdp.formats.documents import json_text, mapping, parse_json, scalar
from exactdp.formats.files import FilePath, as_argument, read_text, write_text
from exactdp.kernel.model import Vector
from exactdp.memory import gc_paused
from exactdp.model import MDP
from exactdp.model.stages import Models, as_model, steps_of
from exactdp.numbers import to_text

FORMAT_VERSION = 1
QUERY_FORMAT = "exactdp query certificate"

_FORMAT = "exactdp certificate"
_SHORT_BITS = 200  # up to here, values are written as fractions of their own, and past it over one denominator
_KEYS = (
    *("format", "version", "options", "criterion", "objective", *QUESTION_KEYS),
    *("followed", "digits", "places", "denominator", "vectors", "policies", "actions", "claim", "evidence"),
)


class OfQuery(InvalidArgument):
    """The file is a query's certificate, which has a reader of its own."""


@runtime_checkable
class SelfCertifying(Protocol):
    """A result whose certificate has a format of its own."""

    def certificate_document(self) -> dict[str, Any]:
        """All that the file holds."""


class Certified(Protocol):
    """A result that has a certificate."""

    @property
    def mdp(self) -> MDP:
        """The model."""

    @property
    def certificate(self) -> Certificate | Claim:
        """The question and the evidence."""


def save_certificate(
    result: Certified | SelfCertifying, path: FilePath, options: Mapping[str, object] | None = None
) -> None:
    """Write a result's certificate.

    ``options`` are the arguments of ``load`` that changed the model, which ``exactdp verify`` will apply again.
    """
    if isinstance(result, SelfCertifying):
        write_text(path, json_text(result.certificate_document()))
        return
    if isinstance(result, Solution | Evaluation | Enclosure):
        content = _written(result)
    elif isinstance(claim := getattr(result, "certificate", None), Claim):
        content = written_claim(result.mdp, claim)
    else:
        fix = "Give the result of solve, evaluate or enclose, for a model with no free parameter."
        raise InvalidArgument(f"{quoted(result)} has no certificate.", fix)
    header = {"format": _FORMAT, "version": FORMAT_VERSION, "options": written_options(options or {})}
    actions = dict(zip(names_as_text(result.mdp.states, "states"), actions_as_text(result.mdp)))
    write_text(path, json_text(header | content | {"actions": actions}))


def _written(result: Solution | Evaluation | Enclosure) -> dict[str, Any]:
    criterion, policies, vectors, d, followed, precision = result.certificate
    writer = Writer(result.mdp, result.model)
    divisor = d if d < 1 << _SHORT_BITS and not is_of_bounds(vectors) else 1  # bounds must stay whole
    document = writer.criterion(criterion)
    if followed is not None:
        document["followed"] = writer.followed(followed)
    if precision is not None:
        document["digits"], document["places"] = precision
    document["denominator"] = to_text(d // divisor)
    document["vectors"] = {
        name: writer.vector(vector, 1 if name in WHOLE_VECTORS else divisor) for name, vector in vectors.items()
    }
    document["policies"] = [
        {state: own[a] for state, own, a in zip(writer.names, writer.actions(step), policy) if own}
        for policy, step in zip(policies, steps_of(result.model, len(policies))[::-1])
    ]
    return document


def _open(path: FilePath) -> dict[str, Any]:
    text = read_text(path)
    with error_context(str(path)):
        document = parse_json(text)
        if isinstance(document, dict) and document.get("format") == QUERY_FORMAT:
            raise OfQuery("this is the certificate of a query.", "Check it with verify_query(model, path).")
        if not isinstance(document, dict) or document.get("format") != _FORMAT:
            raise InvalidModel("this is not a certificate.", "Write one with `exactdp solve MODEL --certificate FILE`.")
        require_version(document, FORMAT_VERSION, "solve the model again")
        return mapping(document, "{}", _KEYS)


def certificate_options(path: FilePath) -> dict[str, Any]:
    """The options that a certificate was saved with, as keyword arguments for ``load``."""
    with as_argument():
        document = _open(path)
        with error_context(f"{path}: options"):
            return read_options(document.get("options", {}))


def load_certificate(path: FilePath, mdp: Models) -> Certificate | Claim:
    """Read a certificate for this model. Only ``verify`` can tell whether what it claims is true."""
    if not isinstance(mdp, MDP | list | tuple):
        raise InvalidArgument(f"{quoted(mdp)} is not a model.", "Call load_certificate(path, mdp).")
    mdp = as_model(mdp)
    with as_argument(), gc_paused():
        document, reader = _open(path), Reader(mdp, mdp)
        with error_context(str(path)):
            with error_context("actions"):
                reader.check_actions(document.get("actions"), mdp)
            if document.keys() & {"claim", "evidence"}:
                return read_claim(mdp, document)
            return _read_certificate(mdp, document, reader)


def _read_certificate(mdp: MDP, document: dict[str, Any], reader: Reader) -> Certificate:
    """That of an optimum, of a policy's value or of bounds."""
    criterion, policies = reader.criterion(document), stored_list(document.get("policies"), "'policies'")
    of_bounds = "digits" in document and is_of_bounds(mapping(document.get("vectors"), "{}"))
    count = 1 if criterion.horizon is None else criterion.horizon
    if len(policies) != (0 if of_bounds and "followed" in document else count):
        raise InvalidModel(f"{len(policies):,} policies don't fit its criterion.", SOLVE_AGAIN)
    criterion.require_fit(mdp)
    followed = None
    if "followed" in document:
        with error_context("followed"):
            followed = criterion.read_policy(mdp, reader.followed(document["followed"], mdp).named(mdp))

    if (model := Asked(mdp, criterion, None if of_bounds else followed).model) is not mdp:
        reader = Reader(mdp, model)
    by_radius = document["criterion"] == BY_RADIUS
    names = vector_names(criterion) if of_bounds else criterion.vector_names()
    vectors = _read_vectors(document, reader, ("values", "undecided", "radius") if by_radius else names, of_bounds)
    with error_context("policy"):
        numbered = tuple(map(reader.policy, policies, steps_of(model, len(policies))[::-1]))
    evidence = Evidence(numbered, vectors, stored_integer(scalar(document.get("denominator"), "the denominator")))
    evidence, precision = from_radius(evidence) if by_radius else (evidence, _read_precision(document))
    if by_radius and not mdp.numbered.outcome_count:  # with no action there are no bounds to check, only exact zeros
        evidence = Evidence(numbered, {"values": vectors["values"]}, 1)
    return Certificate(criterion, *evidence, followed, precision)


def _read_vectors(document: dict[str, Any], reader: Reader, names: Sequence[str], of_bounds: bool) -> dict[str, Vector]:
    with error_context("vectors"):
        nodes = mapping(document.get("vectors"), '{"values": {"STATE": "1/2"}}', dict.fromkeys(names))
    return {name: reader.vector(nodes.get(name), name, whole=of_bounds or name in WHOLE_VECTORS) for name in names}


def _read_precision(document: dict[str, Any]) -> tuple[int, int] | None:
    if not document.keys() & {"digits", "places"}:
        return None
    digits, places = (stored_integer(scalar(document.get(key), key)) for key in ("digits", "places"))
    return digits, places
