"""Sort the columns of a grid into plain numbers and text, many columns at a time.

This decides nothing: a column of plain numbers reads the same if it is taken as text, but slower.
"""

from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from parsimon.io.cells import PlainNumbers, TextCells
from parsimon.io.layout.spans import Spans
from parsimon.io.spelling.arrays import PLAIN_NUMBER, Flags, ListedTexts
from parsimon.io.spelling.numerals import EXACT_INTEGERS

_GROUP_CELLS = 1 << 16
_SAMPLE_ROWS = 4
_TALL = 1_000
_MOST_DIGITS = 15
_ZERO, _QUESTION_MARK = b"0?"

Floats = NDArray[np.float64]


def sort_columns(cells: Spans, gaps: Collection[str]) -> list[PlainNumbers | TextCells]:
    """`cells` has shape (columns, rows). `gaps` are the texts that mean a missing number."""
    found: dict[int, PlainNumbers | TextCells] = {}
    _, hopeful, begins_whole = _numbers(cells[:, :_SAMPLE_ROWS], gaps, _MOST_DIGITS)
    for positions in _groups(hopeful.nonzero()[0], cells, _GROUP_CELLS):
        most_digits = _MOST_DIGITS if begins_whole[positions].any() else 0
        values, plain, whole = _numbers(cells[positions], gaps, most_digits)
        plain &= ~np.isnan(values).all(axis=1)
        for at, row, usable, flag in zip(positions, values, plain, whole.tolist(), strict=True):
            if usable:
                found[at] = PlainNumbers(row, cells[at], flag)
    others = np.array([at for at in range(len(cells)) if at not in found], np.intp)
    for positions in _groups(others, cells, _GROUP_CELLS * (cells.starts.shape[1] < _TALL)):
        found.update(zip(positions, _text_columns(cells[positions]), strict=True))
    return [found[at] for at in range(len(cells))]


def _groups(positions: NDArray[np.intp], cells: Spans, size: int) -> Iterator[list[int]]:
    """So many columns at a time that each step has much to do, and all of it in the cache."""
    step = max(1, size // cells.starts.shape[1])
    return (positions[start : start + step].tolist() for start in range(0, len(positions), step))


def _numbers(cells: Spans, gaps: Collection[str], most_digits: int) -> tuple[Floats, Flags, Flags]:
    """The value of each cell; and for each column whether it is plain, and whether it is whole."""
    flat, shape = cells.ravel(), cells.starts.shape
    values, others = _whole_numbers(flat, most_digits)
    plain, whole = np.ones((2, shape[0]), bool)
    if len(others) == len(values):  # decimals throughout, which need no picking out
        values, usable = _other_numbers(flat, gaps)
        plain &= usable.reshape(shape).all(axis=1)
        whole &= np.isnan(values).reshape(shape).all(axis=1)
    elif len(others):
        values[others], usable = _other_numbers(flat[others], gaps)
        plain[others[~usable] // shape[1]] = False
        whole[others[~np.isnan(values[others])] // shape[1]] = False
    return values.reshape(shape), plain, whole


def _whole_numbers(cells: Spans, most_digits: int) -> tuple[Floats, NDArray[np.intp]]:
    """Read runs of digits, a place at a time, and the usual gaps. Also where the others are."""
    octets, sizes = cells.octets, cells.sizes
    first = octets.take(cells.starts)
    digits = first - np.uint8(_ZERO)  # what lies below wraps round
    values, other = digits.astype(np.float64), digits > 9
    other |= (sizes > most_digits) | ((digits == 0) & (sizes > 1))
    going, place = (~other & (sizes > 1)).nonzero()[0], 1
    while len(going):
        digits = octets.take(cells.starts.take(going) + place) - np.uint8(_ZERO)
        values[going] = 10 * values.take(going) + digits
        other[going.compress(digits > 9)] = True
        place += 1
        going = going.compress((sizes.take(going) > place) & (digits <= 9))
    gap = (sizes == 0) | ((sizes == 1) & (first == _QUESTION_MARK))
    values[gap] = np.nan
    return values, (other & ~gap).nonzero()[0]


def _other_numbers(cells: Spans, gaps: Collection[str]) -> tuple[Floats, Flags]:
    """The value of each cell, and whether it is a gap or a number that loses no digit."""
    texts = cells.texts()
    codes: NDArray[np.int32] | slice = slice(None)
    if (values := texts.floats()) is None:
        distinct = TextCells.of(texts)
        texts, codes = distinct.texts, distinct.codes
        values = texts.blanked(~texts.matching(rf"^{PLAIN_NUMBER}$")).floats()
        assert values is not None
    usable = np.abs(values) < EXACT_INTEGERS
    if not usable.all():
        usable |= np.isnan(values) & texts.among(gaps)
    octets = cells.octets
    padded = (octets[cells.starts] == _ZERO) & (octets[cells.starts + 1] - np.uint8(_ZERO) <= 9)
    return values[codes], usable[codes] & ~padded


def _text_columns(cells: Spans) -> list[TextCells]:
    if len(cells) == 1:
        return [TextCells.of(cells[0].texts())]
    codes, distinct = cells.ravel().texts().distinct()
    texts, own_codes = ListedTexts(distinct.tolist()), np.empty(len(distinct), np.int32)
    columns = []
    for column in codes.reshape(len(cells), -1):
        used = np.fromiter(dict.fromkeys(column.tolist()), np.intp)
        own_codes[used] = np.arange(len(used))
        columns.append(TextCells(own_codes.take(column), texts[used]))
    return columns
