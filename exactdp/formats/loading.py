"""``load`` and ``save``, which choose a format by the file's name."""

import warnings
from collections.abc import Mapping
from typing import Any

from exactdp.errors import InvalidArgument, error_context, quoted
from exactdp.formats.documents import json_text, yaml_text
from exactdp.formats.files import FilePath, as_path, kind_of, read_bytes, write_text
from exactdp.formats.readers import reader_for
from exactdp.formats.source import Source, checked_columns, checked_parameters
from exactdp.memory import gc_paused
from exactdp.model import MDP


def load(
    path: FilePath,
    discount: object = None,
    minimize: bool | None = None,
    reward: str | None = None,
    *,
    parameters: Mapping[Any, Any] | None = None,
    normalize: bool = False,
    columns: Mapping[str, str] | None = None,
    reward_file: FilePath | None = None,
    discount_rate: object = None,
    as_written: bool = False,
) -> MDP:
    """Read a model from a file in any of the known formats, which may be compressed as ``.gz`` or ``.xz``.

    ``discount``, ``discount_rate``, ``minimize`` and ``parameters`` override the file. ``reward`` chooses a named
    reward, and ``normalize`` rescales probabilities that don't sum to 1. For a table of transitions, ``columns`` gives
    each role's heading, like ``{"state": "origin"}``, and ``reward_file`` is a second table, with the rewards.
    ``as_written`` takes a DRN file's decimals for exact, and no name in a table for a slip.
    """
    given = checked_parameters(parameters), checked_columns(columns), reward_file, discount_rate, as_written
    source = Source(as_path(path), read_bytes(path), discount, minimize, reward, *given)
    with error_context(str(path)), gc_paused():
        contents = reader_for(source).read(source)
        if (columns or reward_file is not None) and not contents.is_table:
            option = "columns (--column)" if columns else "reward_file (--reward-file)"
            raise InvalidArgument(f"{option} applies only to a table of transitions.", "Leave it out.")
        return contents.model(source, normalize)


def model_text(mdp: MDP, format: str) -> str:
    """The text that ``save`` writes, for ``yaml``, ``json``, ``csv`` or ``drn``."""
    from exactdp.formats.writers import csv, drn, structured

    with gc_paused():
        if format in ("csv", "drn"):
            if mdp.steps:
                cause = f"{format.upper()} can't hold a model that changes with the step."
                raise InvalidArgument(cause, "Save it as YAML or JSON.")
            return csv.write_csv(mdp) if format == "csv" else drn.write_drn(mdp)
        return (json_text if format == "json" else yaml_text)(structured.write_structure(mdp))


def _left_out(mdp: MDP, format: str) -> list[str]:
    """What the model has, and a file of this format doesn't."""
    parts: dict[str, object] = {"parameters (their values are written in)": mdp.parameters}
    if format == "csv":
        parts |= {"labels": mdp.labels, "grid layout": mdp.cells}
    elif format == "drn":
        parts |= {"discount": mdp.discount not in (None, 1), "objective": mdp.minimize, "grid layout": mdp.cells}
    return [name for name, part in parts.items() if part and format in ("csv", "drn")]


def save(mdp: MDP, path: FilePath) -> None:
    """Write a model as YAML, JSON, CSV or Storm's DRN. The first two load as the same model, with its names as text.

    The others warn of what they leave out, and refuse what they would change. A failed write leaves the old file whole.
    """
    if not isinstance(mdp, MDP):
        raise InvalidArgument(f"{quoted(mdp)} is not a model.", "Call save(mdp, path).")
    if (format := kind_of(path)[1:]) not in ("yaml", "yml", "json", "csv", "drn"):
        raise InvalidArgument(
            "a model can't be saved in that format.", "End the name in .yaml, .json, .csv or .drn.", place=str(path)
        )
    with error_context(str(path)):
        text = model_text(mdp, format)
    if lost := " or ".join(_left_out(mdp, format)):
        warnings.warn(f"{format.upper()} can't hold the model's {lost}. Save it as YAML to keep all.", stacklevel=2)
    write_text(path, text)
