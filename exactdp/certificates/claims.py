"""The certificates of chains and constraints in a file. Each is a named tuple, written field by field."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from exactdp.certificates.naming import Reader, Writer
from exactdp.certificates.stored import SOLVE_AGAIN, stored_integer, stored_list, stored_number
from exactdp.certificates.verification import CLAIMS, Claim
from exactdp.chains.walk import require_affordable
from exactdp.constraints.setting import Aim, Limit
from exactdp.constraints.solution import Bound, ConstrainedCertificate, Ticket
from exactdp.criteria import MAX_DIGITS
from exactdp.errors import InvalidModel, error_context, quoted
from exactdp.formats.documents import mapping, scalar
from exactdp.formats.settings import minimizes
from exactdp.kernel.model import Vector
from exactdp.model import MDP
from exactdp.model.mdp import objective
from exactdp.numbers import to_fraction, to_text
from exactdp.trusted.flows import Flow

_OPTIONAL = ("steps", "initial", "flow")  # these are left out where they are None
_RELATIONS = ("at_least", "at_most")


class _Field(NamedTuple):
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]


def _each(field: _Field) -> _Field:
    return _Field(lambda x: list(map(field.write, x)), lambda x: tuple(map(field.read, stored_list(x, "an entry"))))


class _Fields:
    """How each field is written and read, by its name."""

    def __init__(self, mdp: MDP) -> None:
        self.mdp, self.writer, self.reader = mdp, Writer(mdp, mdp), Reader(mdp, mdp)
        self.names = self.reader.names[: len(mdp.states)]
        number, whole = _Field(to_text, lambda x: to_fraction(stored_number(x))), _Field(to_text, stored_integer)
        vector, limit = _Field(self._write_vector, self._read_vector), _Field(_write_limit, _read_limit)
        constrained = self.record(ConstrainedCertificate)
        self.by_name: Mapping[str, _Field] = {
            "criterion": _Field(self.writer.criterion, self._read_criterion),
            "steps": _Field(to_text, lambda x: self._affordable(stored_integer(x))),
            "initial": _Field(lambda x: {self.names[s]: to_text(p) for s, p in x.items()}, self._read_start),
            "goal": _Field(self.writer.field, partial(self.reader.field, "goal")),
            "followed": _Field(self.writer.followed, lambda x: self.reader.followed(x, mdp)),
            "flow": self.record(Flow),
            "y": vector,
            "z": vector,
            "rank": vector,
            "denominator": whole,
            "bound": self.record(Bound),
            "vectors": _each(vector),
            "prices": _each(number),
            "aim": _Field(_write_aim, _read_aim),
            "limit": limit,
            "limits": _each(limit),
            "lottery": _each(self.record(Ticket)),
            "chance": number,
            "closest": constrained,
            "tightest": constrained,
            "corners": _each(constrained),
        }

    def record(self, kind: Any) -> _Field:
        """A named tuple."""

        def write(record: Any) -> dict[str, Any]:
            return {name: self.by_name[name].write(x) for name, x in record._asdict().items() if x is not None}

        def entry(nodes: Mapping[str, Any], name: str) -> Any:
            with error_context(name):
                if name not in nodes and name not in _OPTIONAL:
                    raise InvalidModel("it is missing.", SOLVE_AGAIN)
                return self.by_name[name].read(nodes[name]) if name in nodes else None

        return _Field(write, lambda x: kind(*map(partial(entry, mapping(x, "{}", kind._fields)), kind._fields)))

    def _write_vector(self, vector: Vector) -> list[Any]:
        """The model's states by name, and then any that the kernel's model adds."""
        texts = list(map(to_text, vector))
        return [dict(zip(self.names, texts)), *texts[len(self.names) :]]

    def _read_vector(self, node: Any) -> Vector:
        own, *added = stored_list(node, "a vector") or [None]
        return tuple(map(stored_number, [*self.reader.by_state(own, self.names), *added]))

    def _read_start(self, node: Any) -> Mapping[int, Any]:
        self.reader.states(chances := mapping(node, '{"STATE": "1/2"}'))
        return dict(sorted((self.reader.number[name], to_fraction(stored_number(p))) for name, p in chances.items()))

    def _read_criterion(self, node: Any) -> Any:
        criterion = self.reader.criterion(mapping(node, '{"criterion": "average"}'))
        self._affordable(criterion.horizon or 0)
        return criterion

    def _affordable(self, steps: int) -> int:
        """Steps need no evidence, so a short file could ask for any amount of work."""
        if steps < 0:
            raise InvalidModel("a number of steps is negative.", SOLVE_AGAIN)
        require_affordable(self.mdp, steps, MAX_DIGITS)
        return steps


def _write_aim(aim: Aim) -> dict[str, str]:
    return {"objective": objective(aim.minimize)} | ({} if aim.name is None else {"reward": aim.name})


def _read_aim(node: Any) -> Aim:
    aim = mapping(node, '{"objective": "minimize"}', ("objective", "reward"))
    name = scalar(aim["reward"], "the reward") if "reward" in aim else None
    return Aim(name, minimizes(scalar(aim.get("objective"), "the objective")))


def _write_limit(limit: Limit) -> list[str]:
    return [limit.name, _RELATIONS[limit.at_most], to_text(limit.bound)]


def _read_limit(node: Any) -> Limit:
    if len(stored_list(node, "a limit")) != 3 or node[1] not in _RELATIONS:
        raise InvalidModel(f"{quoted(node)} is not a limit.", SOLVE_AGAIN)
    return Limit(scalar(node[0], "a reward"), node[1] == "at_most", to_fraction(stored_number(node[2])))


def written_claim(mdp: MDP, certificate: Claim) -> dict[str, Any]:
    """The certificate, as JSON holds it."""
    name = next(name for name, kind in CLAIMS.items() if isinstance(certificate, kind))
    return {"claim": name, "evidence": _Fields(mdp).record(type(certificate)).write(certificate)}


def read_claim(mdp: MDP, document: Mapping[str, Any]) -> Claim:
    """The certificate in a file."""
    mapping(document, "{}", ("format", "version", "options", "claim", "evidence", "actions"))
    if (name := scalar(document.get("claim"), "the claim")) not in CLAIMS:
        raise InvalidModel(f"the claim {quoted(name)} is unknown.", SOLVE_AGAIN)
    certificate: Claim = _Fields(mdp).record(CLAIMS[name]).read(document.get("evidence"))
    return certificate
