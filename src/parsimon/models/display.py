"""A model as tables of text, for a terminal, a notebook or a page to draw."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from parsimon.wording import printable

_SIDES = {"<": "left", ">": "right"}


class Grid(NamedTuple):
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    alignment: str
    """A `<` or a `>` for each column."""


def amount(number: float) -> str:
    """A figure in the units of a target, to about four digits."""
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e15 else f"{number:.4g}"


def grids_html(grids: Sequence[Grid]) -> str:
    return "\n".join(map(_table, grids))


def _table(grid: Grid) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        # The class keeps a notebook from reading text between dollar signs as mathematics.
        return "".join(
            f'<{tag} class="tex2jax_ignore mathjax_ignore" style="text-align:{_SIDES[side]}">'
            f"{escape(printable(cell))}</{tag}>"
            for cell, side in zip(cells, grid.alignment, strict=True)
        )

    body = "".join(f"<tr>{row('td', cells)}</tr>" for cells in grid.rows)
    return (
        f"<p>{escape(printable(grid.caption))}</p>"
        f"<table><thead><tr>{row('th', grid.header)}</tr></thead><tbody>{body}</tbody></table>"
    )
