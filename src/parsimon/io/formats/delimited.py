"""CSV, TSV and their kin, to a grid. Arrow parts the cells, once their quotes are checked."""

import re
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from parsimon.errors import InputError
from parsimon.io.formats.sources import head_of
from parsimon.io.layout.grid import THREADS, Block, CellGrid, on_all_cores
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
_BLOCK_BYTES = 1 << 22
_FEWEST_BYTES_A_COLUMN = 1 << 16
"""Below this, joining a column's parts costs more than a second core saves."""


def split_cells(
    data: bytes, source: str, delimiter: str | None, notices: list[str], compiled: bool = False
) -> CellGrid:
    """The cells of UTF-8 `data`. A space as the delimiter stands for any run of spaces and tabs.

    `compiled` says that Numba is loaded anyway, so that a plain file may be parted by a kernel.
    """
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
    if compiled and (block := _plain_block(data, mark, width, source)):
        return CellGrid([block], source, delimiter)
    parts = _whole_lines(data or b"\n", width, breaks, source)
    blocks = on_all_cores(lambda part: _block(part, mark, width, breaks, source), parts)
    grid = CellGrid(blocks, source, delimiter)
    if breaks and len(rows := _swallowing_rows(blocks[0], mark)):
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


def _whole_lines(data: bytes, width: int, breaks: bool, source: str) -> list[memoryview]:
    """`data` in parts. Too many rows are refused before Arrow makes any."""
    size = max(min(_BLOCK_BYTES, len(data) // THREADS), width * _FEWEST_BYTES_A_COLUMN)
    ends = [0]
    while ends[-1] < len(data):
        end = data.find(b"\n", ends[-1] + size) + 1
        ends.append(len(data) if breaks or not end or len(data) - end < size // 2 else end)
    parts = [memoryview(data)[start:end] for start, end in pairwise(ends)]
    lines = sum(int(np.count_nonzero(np.asarray(part) == ord("\n"))) for part in parts)
    check_shape(lines - 1, width, source)
    return parts


def _plain_block(data: bytes, delimiter: str, width: int, source: str) -> Block | None:
    from parsimon.io.formats.plain_cells import coded_cells

    if width == 1 or b'"' in data or not data.endswith(b"\n"):
        return None
    height = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
    check_shape(height - 1, width, source)
    coded = coded_cells(data, delimiter, width, height)
    return coded and Block(coded, np.full(height, width, np.int32), source)


def _block(data: memoryview, delimiter: str, width: int, breaks: bool, source: str) -> Block:
    """Arrow takes rows of one length. The others, such as titles, are padded and read apart."""
    odd: list[csv.InvalidRow] = []

    def put_aside(row: csv.InvalidRow) -> str:
        odd.append(row)
        return "skip"

    columns = _columns(data, width, delimiter, breaks, put_aside)
    height, order = sum(map(len, columns[0])), None
    lengths = np.full(height + len(odd), width, np.int32)
    if odd:
        lengths[[row.number - 1 for row in odd]] = [row.actual_columns for row in odd]
        check_shape(len(lengths), widest := int(lengths.max(initial=width)), source)
        padded = "".join(f"{row.text}{delimiter * (widest - row.actual_columns)}\n" for row in odd)
        columns += [[Texts.of([""] * height).array]] * (widest - width)
        last = _columns(memoryview(padded.encode()), widest, delimiter, breaks)
        columns = [own + more for own, more in zip(columns, last, strict=True)]
        order = (lengths != width).argsort(kind="stable").argsort()

    def cells_of(wanted: range) -> Texts:
        cells = Texts.joined(chunk for at in wanted for chunk in columns[at])
        if order is None:
            return cells
        return cells[(np.arange(len(wanted))[:, None] * len(order) + order).ravel()]

    block = Block(cells_of, lengths, source)
    if not block.filled.all():  # Arrow gives an empty line as a row of empty cells
        text = _quoted_cell(delimiter).sub(b"q", data) if breaks else data
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        lengths[np.flatnonzero(np.diff(ends, prepend=-1) == 1)] = 0
    return block


def _columns(
    data: memoryview, width: int, delimiter: str, breaks: bool, on_odd_row: Any = None
) -> list[list[pa.Array]]:
    """The chunks of each column."""
    names = list(map(str, range(width)))
    table = csv.read_csv(
        pa.py_buffer(data),
        csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
        csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=breaks,
            ignore_empty_lines=False,
            invalid_row_handler=on_odd_row,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return [column.chunks for column in table.columns]


def _swallowing_rows(block: Block, delimiter: str) -> NDArray[np.intp]:
    """Those with a cell that holds a line break and a row's worth of delimiters."""
    most = np.zeros(len(block.lengths), int)
    for _, codes, texts in block.tiles:
        counts, broken = np.zeros(len(texts), int), texts.containing("\n")
        counts[broken] = [text.count(delimiter) for text in texts[broken].tolist()]
        most = np.maximum(most, counts[codes].max(axis=0))
    return np.flatnonzero(most >= np.maximum(2, block.lengths - 1))
