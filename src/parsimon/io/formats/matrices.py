"""A 0/1 matrix, the form in which the testor literature gives a basic matrix."""

import re

import numpy as np
from numpy.typing import NDArray

from parsimon.errors import InputError
from parsimon.io.assembly import distinct_names
from parsimon.io.cells import TextCells
from parsimon.io.formats.delimited import find_delimiter, split_cells
from parsimon.io.layout.grid import CellGrid, Rows
from parsimon.io.layout.headers import count_titles, counts_up
from parsimon.io.numerals import numbers_in
from parsimon.wording import counted, named, quoted

_SHAPE = re.compile(r"\s*+([0-9]{1,9})[\s,;x]++([0-9]{1,9})[ \t,;]*+(?=\n)")
_BIT = re.compile(r"([01])(?:[.,]0*)?(?:[eE][+-]?0+)?")
_RUN_OF_BITS = re.compile(r"(?m)^[ \t]*+([01]{2,})[ \t]*+$")


def split_matrix(text: str, source: str, notices: list[str]) -> tuple[list[str], NDArray[np.bool_]]:
    """The names of the columns, and the cells, of shape (rows, columns).

    Cells are parted as in a table, or not at all. Above them may stand the names of the columns,
    or the numbers of rows and columns; and left of them the names of the rows.
    """
    data = _RUN_OF_BITS.sub(lambda run: " ".join(run[1]), _without_shape(text, source)).encode()
    grid = split_cells(data, source, find_delimiter(data, source) or " ", notices)
    rows = np.flatnonzero(grid.filled)
    if not len(rows):
        raise InputError(f"There are no rows in {source}: it is empty.")
    names, rows = _header(grid, rows, notices)
    columns = [TextCells.of(grid.cells(rows, range(at, at + 1))) for at in range(len(names))]
    used = [at for at, cells in enumerate(columns) if names[at] or cells.texts.tolist() != [""]]
    if len(used) > 1 and _names_rows(columns[used[0]], names[used[0]], any(names)):
        used.pop(0)
    flags = np.column_stack([_bits(columns[at], at, rows, source) for at in used])
    if not (hit := flags.any(axis=1)).all():
        raise InputError(
            f"Row {rows[hit.argmin()] + 1} of {source} has no 1: it is an empty set, which "
            "nothing can hit."
        )
    return distinct_names([names[at] for at in used], notices), flags


def _without_shape(text: str, source: str) -> str:
    """Blank the numbers of rows and columns that start `text`, if it starts so."""
    if not (shape := _SHAPE.match(text)):
        return text
    rest = text[shape.end() :]
    rows = [row for row in re.sub(r"[^\S\n]|[,;]", "", rest).split("\n") if row]
    if not rows or "".join(rows).strip("01"):
        return text
    stated, found = (int(shape[1]), int(shape[2])), (len(rows), len(rows[0]))
    if stated in (found, found[::-1]):
        return "\n" * shape[0].count("\n") + rest
    if found[1] > 2 and (shape[1] + shape[2]).strip("01"):
        raise InputError(
            f"{source} starts by stating {stated[0]} rows and {stated[1]} columns, but holds "
            f"{counted(found[0], 'row')} of {found[1]}."
        )
    return text


def _header(grid: CellGrid, rows: Rows, notices: list[str]) -> tuple[list[str], Rows]:
    """The names of the columns, empty if there are none; and the rows of bits."""
    titles = count_titles(grid, rows, has_header=False)
    if titles and np.isnan(numbers_in([grid.row(row, 1)[0] for row in rows[:titles]])).all():
        notices.append(f"Left out {named('row', rows[:titles] + 1)} above the matrix.")
        rows = rows[titles:]
    first = grid.row(rows[0])
    values = numbers_in([cell for cell in first if cell])
    numbered = len(values) > 1 and values[-1] > 1 and counts_up(values)
    if not numbered and np.isin(values, (0, 1)).any():
        return [""] * len(first), rows
    if len(rows) == 1:
        raise InputError(f"There are no rows of 0s and 1s in {grid.source}.")
    return first, rows[1:]


def _names_rows(cells: TextCells, name: str, has_header: bool) -> bool:
    """Whether a first column holds a different word in each row, or a frame's nameless index."""
    distinct = len(cells.texts) == len(cells.codes)
    return distinct and ((has_header and not name) or bool(np.isnan(numbers_in(cells.texts)).all()))


def _bits(cells: TextCells, position: int, rows: Rows, source: str) -> NDArray[np.bool_]:
    bits = [_BIT.fullmatch(text) for text in cells.texts.tolist()]
    values = np.array([int(bit[1]) if bit else -1 for bit in bits], np.int8)[cells.codes]
    if (values < 0).any():
        at = int(values.argmin())
        text = cells.text_at(at)
        raise InputError(
            f"Row {rows[at] + 1} of {source} has {quoted(text) if text else 'no cell'} in column "
            f"{position + 1}. The rows of a matrix are equally long, and hold only 0 and 1."
        )
    return values == 1
