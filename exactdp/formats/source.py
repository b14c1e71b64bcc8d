"""What a reader is given: a file, and what the caller of ``load`` said about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from exactdp.errors import InvalidArgument, quoted
from exactdp.formats.files import FilePath, decode


@dataclass(frozen=True, eq=False, repr=False)
class Source:
    """``load`` applies these arguments to the model itself. A reader looks at one only if its reading depends on it."""

    path: Path
    data: bytes  # decompressed
    discount: object = None
    minimize: bool | None = None
    reward: str | None = None
    parameters: Mapping[str, object] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    reward_file: FilePath | None = None
    discount_rate: object = None
    as_written: bool = False

    @cached_property
    def text(self) -> str:
        """The file as text."""
        return decode(self.data)


def checked_columns(columns: object) -> dict[str, str]:
    """The caller's ``columns``: for each role, the heading that the file has."""
    if not isinstance(columns, Mapping | None):
        raise InvalidArgument(f"columns is {quoted(columns)}.", "Map roles to headings, like {'state': 'origin'}.")
    return {role: str(name).strip() for role, name in (columns or {}).items()}


def checked_parameters(parameters: object) -> dict[str, object]:
    """The caller's ``parameters``, by name."""
    if not isinstance(parameters, Mapping | None):
        raise InvalidArgument(f"parameters map names to values, like {{'alpha': 0.6}}, not {quoted(parameters)}.")
    return {str(name): _one_or_several(value) for name, value in (parameters or {}).items()}


def _one_or_several(value: Any) -> object:
    """A value for each step becomes a list. As text it needs brackets, since 0,6 may be one number."""
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        return [part.strip() for part in value[1:-1].split(",")]
    return list(value) if isinstance(value, tuple | range) or getattr(value, "ndim", 0) == 1 else value
