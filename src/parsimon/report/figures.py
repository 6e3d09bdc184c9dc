"""What every plot shares: one style, no pyplot, and text that is never read as mathematics."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from cycler import cycler
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter, LogFormatterMathtext, StrMethodFormatter

from parsimon.errors import InputError
from parsimon.storage.atomic import PathLike, atomic_write, check_output
from parsimon.storage.partial import PARTIAL_MARK, warned_result_path

COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
"""Okabe and Ito's palette, which colour-blind readers can tell apart."""

GREY = "#6b7280"

# The suffixes that can be written, each with the metadata that keeps the date out of the file.
_FORMATS: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
}

_STYLE: dict[str, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "figure.titlesize": 11,
    "font.size": 9,
    "grid.color": "#e5e7eb",
    "legend.frameon": False,
    "savefig.dpi": 120,
    "svg.fonttype": "none",
    "svg.hashsalt": "parsimon",
    "text.parse_math": False,
}


@contextmanager
def new_figure(
    rows: int = 1, columns: int = 1, *, size: tuple[float, float] = (6.4, 3.8), **grid: Any
) -> Iterator[tuple[Figure, list[Axes]]]:
    """A figure of `size` inches and its panels, row by row. `grid` goes to `Figure.subplots`.

    Draw inside the block, since Matplotlib reads the style as it makes each line and label:

        with new_figure() as (figure, [axes]):
            axes.plot(trials, accuracy)
        save_figure(figure, path)
    """
    with style.context(["default", _STYLE]):
        figure = Figure(figsize=size)
        yield figure, list(figure.subplots(rows, columns, squeeze=False, **grid).flat)
        for axes in figure.axes:
            _write_logarithms_plainly(axes)


def check_figure_path(path: PathLike | None) -> None:
    """Refuse, before any long work, a path that `save_figure` would refuse."""
    if path is not None and _format_of(path) not in _FORMATS:
        suffixes = ", ".join(f".{name}" for name in _FORMATS)
        raise InputError(f"Cannot draw to {path}: its name must end in one of {suffixes}.")
    check_output(path)


def save_figure(figure: Figure, path: PathLike, *, complete: bool = True) -> None:
    """Write `figure` whole or not at all, in the format that the suffix of `path` names.

    If what it shows is not `complete`, it says so at its foot and in the file's title.
    """
    check_figure_path(path)
    if not complete:
        figure.supxlabel(PARTIAL_MARK, color=COLORS[1], fontsize=9)
    with atomic_write(warned_result_path(path, complete)) as file:
        _render(figure, file, _format_of(path), **({} if complete else {"Title": PARTIAL_MARK}))


def figure_svg(figure: Figure) -> str:
    """`figure` as an <svg> element to place in a page. Its labels are escaped text."""
    buffer = io.BytesIO()
    _render(figure, buffer, "svg")
    document = buffer.getvalue().decode()
    return document[document.index("<svg") :]


def _format_of(path: PathLike) -> str:
    return Path(path).suffix.lower().removeprefix(".")


def _render(figure: Figure, file: BinaryIO, format_: str, **metadata: str) -> None:
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        if format_ == "svg":  # the viewer draws the text, with its own fonts
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(file, format=format_, metadata=_FORMATS[format_] | metadata)


def _write_logarithms_plainly(axes: Axes) -> None:
    """Replace the default labels of a logarithmic axis, which are written as mathematics."""
    for axis in (axes.xaxis, axes.yaxis):
        if isinstance(axis.get_major_formatter(), LogFormatterMathtext):
            axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        if isinstance(axis.get_minor_formatter(), LogFormatterMathtext):
            axis.set_minor_formatter(LogFormatter())
