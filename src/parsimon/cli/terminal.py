"""Everything that reaches the terminal. Users' text is never taken as markup or control codes."""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from parsimon.models.display import Grid
from parsimon.storage.partial import kept_beside, partial_name, result_path
from parsimon.wording import printable

INTERRUPTED = 130
"""The exit status after Ctrl-C."""


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        print(f"Note: {printable(notice)}", file=sys.stderr)


def placed(path: Path, complete: bool, *, by_name: bool = False) -> Path:
    """Where to write a result that may be partial, with a notice if that is not `path`.

    `by_name` is for a format that cannot say that it is partial, so that its name must.
    """
    written = partial_name(path) if by_name and not complete else result_path(path, complete)
    print_notices(kept_beside(path, written))
    return written


def aligned(rows: Sequence[Sequence[str]], alignment: str) -> list[str]:
    """The indented lines of a table. `alignment` holds a `<` or a `>` for each column."""
    from rich.cells import cell_len

    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(cell: str, width: int, side: str) -> str:
        gap = " " * (width - cell_len(cell))
        return cell + gap if side == "<" else gap + cell

    return ["  " + "  ".join(map(padded, row, widths, alignment)).rstrip() for row in cells]


def grid_lines(grids: Iterable[Grid]) -> list[str]:
    """Each table under its caption, if it has one, with an empty line between any two."""
    lines: list[str] = []
    for grid in grids:
        lines += ["", grid.caption] if grid.caption else []
        lines += ["", *aligned([grid.header, *grid.rows], grid.alignment)]
    return lines[1:]
