"""CSV, TSV and their kin, to a grid. Arrow parts the cells, once their quotes are checked."""

import re
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from parsimon.errors import InputError
from parsimon.io.formats.sources import head_of
from parsimon.io.layout.grid import Grid, make_grid
from parsimon.io.limits import check_shape
from parsimon.io.strings import Texts
from parsimon.wording import named, option

_DELIMITERS = ",;\t|"
_STAND_IN = "\x1f"
"""For a delimiter that is no single byte."""

_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_EXCEL_HINT = re.compile(rb'"?sep=(.)"?[ ,;\t]*(?=\n)')
_QUOTED = r'"(?:[^"]++|"")*+"'
_LINE = re.compile(rf'(?:[^"\n]++|{_QUOTED}|")++')
_DECIMAL_COMMA = re.compile(r"-?\d+(,\d+)?")
_SAMPLE_LINES = 60
_SAMPLE_CHARACTERS = 10_000
_BLOCK_BYTES = 1 << 20
_BLOCK_BYTES_A_COLUMN = 1 << 14


def split_cells(data: bytes, source: str, delimiter: str | None, notices: list[str]) -> Grid:
    """The cells of UTF-8 `data`. A space as the delimiter stands for any run of spaces and tabs."""
    if hint := _EXCEL_HINT.match(data):
        data, delimiter = data[hint.end() :], delimiter or hint[1].decode()
    lines = _first_lines(data)
    delimiter = _checked(delimiter) if delimiter else _delimiter_of(lines, source) or ","
    mark = delimiter
    if mark == " " or not mark.isascii():
        data, mark = _with_stand_in(data.decode(), mark).encode(), _STAND_IN
        lines = _first_lines(data)
    breaks = b'"' in data and not _is_well_quoted(data, mark, breaks=False)
    if breaks and not _is_well_quoted(data, mark, breaks=True):
        data = _mended(data, mark, source)
    later = sorted(line.count(mark) + 1 for line in lines[len(lines) // 2 :]) or [1]
    width = later[len(later) // 2]
    empty_lines = _empty_lines(data, mark, breaks, width, source)
    columns, lengths, order = _parsed(data or b"\n", mark, width, breaks, source)
    del data  # a large file is held in one form at a time

    def cells_of(wanted: range) -> Texts:
        cells = Texts.joined([chunk for at in wanted for chunk in columns.pop(at)])
        if order is None:
            return cells
        return cells[(np.arange(len(wanted))[:, None] * len(order) + order).ravel()]

    grid = make_grid(cells_of, lengths, source)
    grid.delimiter, grid.lengths[empty_lines] = delimiter, 0
    if breaks and len(rows := _swallowing_rows(grid, mark)):
        notices.append(
            f"A quoted cell in {named('row', rows + 1)} runs on over what looks like another "
            "row. If that is not meant, remove the stray quotes."
        )
    return grid


def find_delimiter(data: bytes, source: str) -> str | None:
    """The character between cells, judged from the first lines. None if they hold one cell."""
    return _delimiter_of(_first_lines(data), source)


def _first_lines(data: bytes) -> list[str]:
    """Those that are not blank, with a word in place of each quoted text."""
    found = (line[0] for line in _LINE.finditer(head_of(data)))
    lines = islice(filter(str.strip, found), _SAMPLE_LINES)
    return [re.sub(_QUOTED, '"text"', line) if '"' in line else line for line in lines]


def _delimiter_of(lines: list[str], source: str) -> str | None:
    agreeing = {mark: _agreeing_lines(lines, mark) for mark in _DELIMITERS}
    most = max(agreeing.values())
    if 2 * most < len(lines) and _is_spaced(lines):
        return " "
    candidates = [mark for mark, count in agreeing.items() if count == most > 0]
    if candidates == [","] and _is_one_column(lines):
        return ";"
    if len(candidates) > 1:
        return _best_delimiter(lines, candidates, source)
    return candidates[0] if candidates else None


def _agreeing_lines(lines: list[str], mark: str) -> int:
    """The most lines that hold `mark` equally often."""
    counts = [line.count(mark) for line in lines if mark in line]
    return max(map(counts.count, set(counts)), default=0)


def _is_spaced(lines: list[str]) -> bool:
    """Whether the first line has several words, and most lines have as many as the last."""
    words = [len(line.split()) for line in lines]
    return min(words[0], words[-1]) > 1 and 2 * words.count(words[-1]) > len(words)


def _is_one_column(lines: list[str]) -> bool:
    """Whether a lone name stands above numbers with decimal commas."""
    return "," not in lines[0] and all(map(_DECIMAL_COMMA.fullmatch, lines[1:]))


def _best_delimiter(lines: list[str], candidates: list[str], source: str) -> str:
    import clevercsv

    rows = [line.replace("\0", "") for line in lines if any(mark in line for mark in candidates)]
    sample = "\n".join(rows[: max(2, _SAMPLE_CHARACTERS // len(rows[-1]))])
    dialect = clevercsv.Detector().detect(sample[: 5 * _SAMPLE_CHARACTERS], delimiters=candidates)
    if dialect is None or not dialect.delimiter:
        raise InputError(
            f"The cells of {source} could be parted by {' or '.join(map(repr, candidates))}. "
            f"Say which with {option('delimiter')}."
        )
    return dialect.delimiter


def _checked(delimiter: str) -> str:
    delimiter = _SPELLED_OUT.get(delimiter, delimiter)
    if (
        len(delimiter) != 1
        or not (delimiter.isprintable() or delimiter == "\t")
        or delimiter == '"'
    ):
        raise InputError(
            f"{option('delimiter')} must be one character, tab or space; got {delimiter!r}."
        )
    return delimiter


def _with_stand_in(text: str, delimiter: str) -> str:
    if delimiter == " ":
        text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " "))
    parting = " +" if delimiter == " " else re.escape(delimiter)
    if '"' not in text:
        return re.sub(parting, _STAND_IN, text)
    cell = rf"(?<![^\n{re.escape(delimiter)}])({_QUOTED})"
    return re.sub(f"{cell}|{parting}", lambda found: found[1] or _STAND_IN, text)


def _rows_pattern(delimiter: str, breaks: bool) -> str:
    """Whole rows, whose quotes stand right round cells or in the midst of unquoted ones."""
    mark, barred = f"\\x{ord(delimiter):02x}", "" if breaks else "\\n"
    cell = rf'(?:"(?:[^"{barred}]|"")*"| *(?:[^" {mark}\n][^{mark}\n]*)?)'
    return rf"^(?:{cell}(?:{mark}{cell})*(?:\n|$))*"


def _is_well_quoted(data: bytes, delimiter: str, breaks: bool) -> bool:
    """Arrow takes any stray quote in silence. `breaks` allows line breaks within quotes."""
    offsets = pa.py_buffer(np.array([0, len(data)], np.int32))
    whole = pa.Array.from_buffers(pa.binary(), 1, [None, offsets, pa.py_buffer(data)])
    return pc.match_substring_regex(whole, _rows_pattern(delimiter, breaks) + "$")[0].as_py()


def _quoted_cell(delimiter: str) -> re.Pattern[bytes]:
    return re.compile(rf"(?<![^\n{re.escape(delimiter)}]) *+({_QUOTED}) *".encode())


def _mended(data: bytes, delimiter: str, source: str) -> bytes:
    """Without the spaces round quoted cells. Refuses any other fault."""
    data = _quoted_cell(delimiter).sub(rb"\1", data)
    sound = re.match(_rows_pattern(delimiter, True).replace("*", "*+").encode(), data)
    if sound and sound.end() < len(data):
        line = data.count(b"\n", 0, sound.end()) + 1
        raise InputError(
            f"A quote in the row that starts on line {line} of {source} is not closed "
            'where its cell ends. Close it, and write a quote inside a quoted cell as "".'
        )
    return data


def _parsed(
    data: bytes, delimiter: str, width: int, breaks: bool, source: str
) -> tuple[dict[int, list[pa.Array]], NDArray[np.int32], NDArray[np.intp] | None]:
    """The chunks of each column, each row's length, and each row's place if they are out of order.

    Arrow takes rows of one length. The others, such as titles, are padded and put last.
    """
    with suppress(pa.ArrowInvalid):
        block = max(_BLOCK_BYTES, min(width * _BLOCK_BYTES_A_COLUMN, len(data)))
        columns, height = _columns(data, width, block, delimiter, newlines_in_values=breaks)
        return dict(enumerate(columns)), np.full(height, width, np.int32), None
    odd: list[csv.InvalidRow] = []

    def put_aside(row: csv.InvalidRow) -> str:
        odd.append(row)
        return "skip"

    columns, height = _columns(data, width, len(data) + 1, delimiter, invalid_row_handler=put_aside)
    lengths, rows = np.full(height + len(odd), width, np.int32), [row.number - 1 for row in odd]
    lengths[rows] = [row.actual_columns for row in odd]
    check_shape(len(lengths), widest := max(width, int(lengths.max())), source)
    padded = "".join(f"{row.text}{delimiter * (widest - row.actual_columns)}\n" for row in odd)
    last = _columns(text := padded.encode() + b"\n", widest, len(text) + 1, delimiter)[0]
    columns += [[Texts.of([""] * height).array]] * (widest - width) if widest > width else []
    chunks = {at: [*own, last[at][0][: len(odd)]] for at, own in enumerate(columns)}
    return chunks, lengths, (lengths != width).argsort(kind="stable").argsort()


def _columns(
    data: bytes, width: int, block: int, delimiter: str, **parsing: Any
) -> tuple[list[list[pa.Array]], int]:
    """The chunks of each column, and the number of rows. Blocks of bytes go to all cores."""
    names = list(map(str, range(width)))
    table = csv.read_csv(
        pa.py_buffer(data),
        csv.ReadOptions(column_names=names, block_size=block, use_threads=block < len(data)),
        csv.ParseOptions(
            delimiter=delimiter, ignore_empty_lines=False, **{"newlines_in_values": True} | parsing
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return [column.chunks for column in table.columns], len(table)


def _empty_lines(data: bytes, delimiter: str, breaks: bool, width: int, source: str) -> list[int]:
    """Arrow gives these as rows of empty cells. Too many rows are refused before it makes any."""
    if breaks and b"\n\n" in data:
        data = _quoted_cell(delimiter).sub(b"q", data)
    octets, empty, rows, last = np.frombuffer(data, np.uint8), [], 0, -1
    for start in range(0, len(data), _BLOCK_BYTES):
        ends = np.append(last, start + np.flatnonzero(octets[start : start + _BLOCK_BYTES] == 10))
        empty += (rows + np.flatnonzero(ends[1:] - ends[:-1] == 1)).tolist()
        rows, last = rows + len(ends) - 1, ends[-1]
        check_shape(rows - 1, width, source)
    return empty


def _swallowing_rows(grid: Grid, delimiter: str) -> NDArray[np.intp]:
    """Those with a cell that holds a line break and a row's worth of delimiters."""
    found = np.zeros(len(grid.lengths), bool)
    for texts in grid.groups.values():
        if texts.may_hold("\n"):
            places = np.flatnonzero(texts.matching("\n"))
            counts, rows = (
                [it.count(delimiter) for it in texts[places].tolist()],
                places % len(found),
            )
            found[rows[counts >= np.maximum(2, grid.lengths[rows] - 1)]] = True
    return np.flatnonzero(found)
