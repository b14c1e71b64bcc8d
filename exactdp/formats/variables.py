"""Files of named arrays: NumPy's ``.npz``, read without pickle, and MATLAB's ``.mat``."""

import io
import math
import pickle
import re
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from exactdp.errors import ExactDPError, InvalidArgument, InvalidModel, TooLarge, quoted
from exactdp.formats.arrays import read_arrays
from exactdp.formats.cells import cell_text
from exactdp.formats.contents import Contents
from exactdp.formats.files import MAX_BYTES, check_archive
from exactdp.formats.refusals import check_scope, other_shape
from exactdp.formats.settings import MEANINGFUL, Setting, only_value, read_direction, read_discounting, setting_name
from exactdp.formats.source import Source
from exactdp.model import STEP
from exactdp.model.draft import PAYOFF
from exactdp.model.spelling import heading

_LOADMAT = """
import io, pickle, sys, scipy.io
pickle.dump(scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read()), mat_dtype=True), sys.stdout.buffer)
"""


@contextmanager
def _undamaged(fix: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="error"):
            yield
    except ExactDPError:
        raise
    except Exception as error:  # zipfile, zlib, NumPy and SciPy each have their own ways to fail on a damaged file
        cause = "it holds pickled objects, which could run code" if "pickle" in str(error) else str(error)[:100]
        raise InvalidModel(f"it can't be read ({cause}).", fix) from None


def _check_names(variables: dict[str, Any], example: str) -> None:
    check_scope(variables)
    if not ("P" in variables and ("R" in variables or np.ndim(variables["P"]) == 2)):
        raise other_shape(f"the arrays {quoted(list(variables))}, and not P and R", example)


def _settings(variables: dict[str, Any]) -> tuple[list[Setting], list[str]]:
    """What the other variables say, and notes on those that aren't read. One that may change the model is refused."""
    settings, notes = [], []
    for key, value in variables.items():
        name = setting_name(key) or {"beta": "discount", "layout": "layout"}.get(key)
        if name == "initial" and np.size(value) > 1:
            settings.append(Setting(name, tuple(np.ravel(value)), key))
        elif name and np.size(value) == 1 and (key != "goal" or np.asarray(value).dtype.kind in "US"):
            entry = np.ravel(value)[0]
            text = entry.decode(errors="replace") if isinstance(entry, bytes) else cell_text(entry)
            settings.append(Setting(name, text, key))
        elif name or MEANINGFUL.search(heading(key)) or re.search("mask|avail|feasib", key.lower()):
            raise InvalidModel(
                f"{quoted(key)} seems meant to change the model, and can't be read.",
                "Work it into P and R, where a row of zeros is an unavailable action, and leave it out.",
            )
        else:
            notes.append(f"The array {quoted(key)} was not read.")
    return settings, notes[:3]


def _contents(P: Any, R: Any, others: dict[str, Any], source: Source, first: int) -> Contents:
    """States and actions are named by their numbers, counted from ``first``."""
    settings, notes = _settings(others)
    minimize = read_direction(settings) if source.minimize is None else source.minimize
    try:
        draft = read_arrays(P, R, only_value(settings, "layout"), minimize)
    except InvalidArgument as error:
        raise InvalidModel(
            error.cause, f"{error.fix} Store it in the file: numpy.savez(path, P=P, R=R, layout=...)."
        ) from None
    is_chain = getattr(P, "ndim", 3) == 2
    texts = {
        own: tuple(a if a is PAYOFF else STEP if is_chain else str(a + first) for a in own)
        for own in set(draft.actions)
    }
    initial = only_value(settings, "initial")
    draft = draft._replace(
        states=[str(s + first) for s in draft.states],
        actions=[texts[own] for own in draft.actions],
        notes=[*draft.notes, *notes],
        initial=list(initial) if isinstance(initial, tuple) else initial,
    )
    return Contents(draft, minimize=minimize, **read_discounting(settings, source))


def read_npz(source: Source) -> Contents:
    """An archive with the arrays ``P`` and ``R``, and perhaps ``layout`` and settings."""
    check_archive(source.data)
    fix = "Write dense arrays with numpy.savez(path, P=P, R=R)."
    with _undamaged(fix), np.load(io.BytesIO(source.data), allow_pickle=False) as arrays:
        variables = {name: np.asarray(arrays[name]) for name in arrays}
    _check_names(variables, "npz")
    return _contents(variables.pop("P"), variables.pop("R", None), variables, source, 0)


def _by_action(x: Any) -> Any:
    """The toolbox puts the action on the last axis, or gives each action a cell."""
    if isinstance(x, np.ndarray) and x.dtype == object:
        return list(x.ravel())
    return np.moveaxis(x, 2, 0) if np.ndim(x) == 3 else x


def _loadmat(data: bytes) -> dict[str, Any]:
    """SciPy's reader can crash the interpreter on a damaged file, so it runs in a process of its own."""
    child = subprocess.run(
        [sys.executable, "-P", "-W", "error::UserWarning", "-c", _LOADMAT], input=data, capture_output=True
    )
    if child.returncode:
        raise ValueError("it is damaged")
    return {name: x for name, x in pickle.loads(child.stdout).items() if name[0] != "_"}


def read_mat(source: Source) -> Contents:
    """The MDP toolbox's ``P`` and ``R``. As in MATLAB, states and actions are counted from 1."""
    from scipy.io import whosmat
    from scipy.sparse import issparse

    with _undamaged("Save it again with save('model.mat', 'P', 'R', '-v7')."):
        listed = whosmat(io.BytesIO(source.data))
        if sum(8 * math.prod(shape) for _, shape, kind in listed if kind != "sparse") > MAX_BYTES:
            raise TooLarge(f"it expands past the limit of {MAX_BYTES:,} bytes.", "Save only P and R, as sparse cells.")
        variables = _loadmat(source.data)
        for x in variables.values():
            for matrix in filter(issparse, x.flat if x.dtype == object else [x]):
                matrix.tocsc().check_format()
    _check_names(variables, "mat")
    P, R = _by_action(variables.pop("P")), _by_action(variables.pop("R", None))
    if isinstance(R, np.ndarray) and R.ndim == 2 and 1 in R.shape and R.size == np.shape(P[0])[-1] > 1:
        R = R.ravel()  # MATLAB has no vectors
    return _contents(P, R, {**variables, "layout": "ASS"}, source, 1)
