"""``load`` and ``save``, which choose a format by the file's name."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

from exactdp.errors import InvalidArgument, quoted
from exactdp.formats.contents import Contents
from exactdp.formats.documents import json_text, parse_json, parse_yaml, yaml_text
from exactdp.formats.drn import read_drn
from exactdp.formats.files import FilePath, kind_of, read_bytes, read_text, write_text
from exactdp.formats.structured import read_structure, write_structure
from exactdp.formats.transitions import left_out, read_csv, write_csv
from exactdp.model import MDP
from exactdp.model.draft import without_collection
from exactdp.model.parameters import located

_READERS: dict[str, Callable[[str], Contents]] = {
    **dict.fromkeys([".yaml", ".yml"], lambda text: read_structure(parse_yaml(text))),
    ".json": lambda text: read_structure(parse_json(text)),
    **dict.fromkeys([".csv", ".tsv", ".txt"], read_csv),
}
_WRITERS: dict[str, Callable[[MDP], str]] = {
    **dict.fromkeys([".yaml", ".yml"], lambda mdp: yaml_text(write_structure(mdp))),
    ".json": lambda mdp: json_text(write_structure(mdp)),
    ".csv": write_csv,
}


def load(
    path: FilePath,
    discount: object = None,
    minimize: bool | None = None,
    reward: str | None = None,
    *,
    parameters: Mapping[Any, Any] | None = None,
    normalize: bool = False,
) -> MDP:
    """Read a model from a CSV, YAML, JSON, DRN or ``.npz`` file, which may be compressed as ``.gz`` or ``.xz``.

    ``discount``, ``minimize`` and ``parameters`` override the file. ``reward`` chooses among a DRN file's reward
    models, and ``normalize`` rescales probabilities that don't sum to 1.
    """
    kind = kind_of(path)
    if kind not in (*_READERS, ".drn", ".npz"):
        read_bytes(path)  # a missing file is the likelier mistake
        raise InvalidArgument(f"{path}: its name doesn't tell its format. End it in .csv, .yaml, .json, .drn or .npz.")
    if reward is not None and kind != ".drn":
        raise InvalidArgument(f"{path}: only DRN files have reward models to choose from. Leave out {quoted(reward)}.")
    data = read_bytes(path) if kind == ".npz" else read_text(path)
    with located(str(path)), without_collection():
        if isinstance(data, bytes):
            from exactdp.formats.arrays import read_npz

            contents = read_npz(data, minimize)
        else:
            contents = read_drn(data, reward) if kind == ".drn" else _READERS[kind](data)
        return contents.model(discount, minimize, parameters, normalize)


def model_text(mdp: MDP, format: str) -> str:
    """The text that ``save`` writes, for ``yaml``, ``json`` or ``csv``."""
    mdp.require_rewards()
    with without_collection():
        return _WRITERS[f".{format}"](mdp)


def save(mdp: MDP, path: FilePath) -> None:
    """Write a model as YAML, JSON or CSV. It loads as the same model, with its names as text.

    CSV can't hold parameters, labels or a grid's layout, and warns if the model has them.
    A failed write leaves the old file whole.
    """
    if not isinstance(mdp, MDP):
        raise InvalidArgument(f"{quoted(mdp)} is not a model. Call save(mdp, path).")
    if kind_of(path) not in _WRITERS:
        raise InvalidArgument(f"{path}: a model can't be saved in that format. End the name in .yaml, .json or .csv.")
    with located(str(path)):
        text = model_text(mdp, kind_of(path)[1:])
    if kind_of(path) == ".csv" and (lost := left_out(mdp)):
        warnings.warn(f"CSV can't hold the model's {' or '.join(lost)}. Save it as YAML to keep all.", stacklevel=2)
    write_text(path, text)
