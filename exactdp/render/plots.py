"""Pictures. They need matplotlib, which is the ``plot`` extra."""

from importlib import import_module
from importlib.util import find_spec
from io import BytesIO
from typing import Any

from exactdp.errors import InvalidArgument, MissingExtra, TooLarge
from exactdp.formats.files import FilePath, kind_of, write_bytes
from exactdp.render.views import BY_STATE
from exactdp.render.views import kind_of as kind_of_result

# The picture for each view, as a module of ``pictures``.
_PICTURES = {
    **dict.fromkeys(BY_STATE, "values"),
    "runs": "convergence",
    "sensitivities": "pieces",
    "audits": "errors",
    "trade_offs": "trade_offs",
}
_FILE_FORMATS = ("png", "svg", "pdf")
_SIZE = (7, 4.4)  # inches


def _require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise MissingExtra(
            "pictures need matplotlib.", 'Install it with pip install matplotlib, or pip install ".[plot]" in a clone.'
        )


def plot(thing: object, ax: Any = None) -> Any:
    """Draw a result on matplotlib axes, new ones by default, and return them."""
    _require_matplotlib()
    kind = kind_of_result(thing)
    if kind == "closed_forms":
        raise InvalidArgument("a closed form has no picture.", "Give its symbols values, or plot a sensitivity.")
    if kind not in _PICTURES:
        what, fix = "this result", "Print it, or plot its to_frame()."
        if kind in ("models", "estimates"):
            what, fix = "a model", 'Plot its solution, or use render("dot") for its graph.'
        raise InvalidArgument(f"{what} has no picture.", fix)
    if ax is None:
        from matplotlib import pyplot

        _, ax = pyplot.subplots(figsize=_SIZE, layout="constrained")
    try:
        import_module(f"exactdp.render.pictures.{_PICTURES[kind]}").draw(thing, ax)
    except OverflowError:
        raise TooLarge("the values are past 1e308, which a picture can't show.", "Rescale the rewards.") from None
    return ax


def picture_format(path: FilePath) -> str:
    """The format that a file's name asks for, if a picture can be saved there."""
    _require_matplotlib()
    if (format := kind_of(path).removeprefix(".")) not in _FILE_FORMATS:
        raise InvalidArgument(
            "a picture can't be saved in that format.", "End the name in .png, .svg or .pdf.", place=str(path)
        )
    return format


def save_picture(thing: object, path: FilePath) -> None:
    """Draw without a screen, and write the file in one step."""
    format = picture_format(path)
    from matplotlib.figure import Figure

    figure, data = Figure(figsize=_SIZE, layout="constrained"), BytesIO()
    plot(thing, figure.subplots())
    figure.savefig(data, format=format, dpi=120, bbox_inches="tight")
    write_bytes(path, data.getvalue())
