"""CSV, TSV and their kin, to a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from parsimon.errors import InputError
from parsimon.tables.layout.grid import Block, Grid, in_blocks, make_grid
from parsimon.tables.limits import LIMITS, check_limit
from parsimon.tables.spelling.numerals import matching
from parsimon.wording import named

_DELIMITERS = ",;\t|"
_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[ ,;\t]*(?=\n)')
_QUOTED = r'"(?:[^"]++|"")*+"'
_SAMPLE_LINES = 60
_SAMPLE_CHARACTERS = 10_000
_HEAD_CHARACTERS = 1 << 20
_BLOCK_CHARACTERS = 1 << 23


def split_cells(text: str, source: str, delimiter: str | None, notices: list[str]) -> Grid:
    """The cells of `text`. A space as the delimiter stands for any run of spaces and tabs."""
    check_limit("rows", text.count("\n") - 1, source)
    if hint := _EXCEL_HINT.match(text):
        text, delimiter = text[hint.end() :], delimiter or hint[1]
    delimiter = _checked(delimiter) if delimiter else find_delimiter(text, source) or ","
    if delimiter == " ":
        text = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
    if delimiter != " " and delimiter.isascii() and _is_tidy(text, delimiter, source):
        parts = _whole_lines(text, delimiter, source)
        blocks = chain.from_iterable(_tidy_blocks(lines, delimiter, source) for lines in parts)
        return make_grid(blocks, source, delimiter)
    rows = _rows(text, delimiter, source, notices)
    return make_grid(in_blocks(rows, source), source, delimiter)


def find_delimiter(text: str, source: str) -> str | None:
    """The character between cells, judged from the first lines. None if they hold one cell."""
    head = re.sub(_QUOTED, '"text"', text[:_HEAD_CHARACTERS])
    lines = [line for line in head.split("\n") if line.strip()][:_SAMPLE_LINES]
    agreeing = {mark: _agreeing_lines(lines, mark) for mark in _DELIMITERS}
    most = max(agreeing.values())
    if 2 * most < len(lines) and _is_spaced(lines):
        return " "
    candidates = [mark for mark, count in agreeing.items() if count == most > 0]
    if len(candidates) > 1:
        return _best_delimiter(lines, candidates, source)
    return candidates[0] if candidates else None


def _agreeing_lines(lines: list[str], mark: str) -> int:
    """The most lines that hold `mark` equally often."""
    tally = Counter(line.count(mark) for line in lines if mark in line)
    return max(tally.values(), default=0)


def _is_spaced(lines: list[str]) -> bool:
    """Whether the first line has several words, and most lines have as many as the last."""
    words = [len(line.split()) for line in lines]
    return min(words[0], words[-1]) > 1 and 2 * words.count(words[-1]) > len(words)


def _best_delimiter(lines: list[str], candidates: list[str], source: str) -> str:
    import clevercsv

    rows = [line.replace("\0", "") for line in lines if any(mark in line for mark in candidates)]
    sample = "\n".join(rows[: max(2, _SAMPLE_CHARACTERS // len(rows[-1]))])
    dialect = clevercsv.Detector().detect(sample[: 5 * _SAMPLE_CHARACTERS], delimiters=candidates)
    if dialect is None or not dialect.delimiter:
        raise InputError(
            f"The cells of {source} could be parted by {' or '.join(map(repr, candidates))}. "
            "Say which with --delimiter."
        )
    return dialect.delimiter


def _checked(delimiter: str) -> str:
    delimiter = _SPELLED_OUT.get(delimiter, delimiter)
    if (
        len(delimiter) != 1
        or not (delimiter.isprintable() or delimiter == "\t")
        or delimiter == '"'
    ):
        raise InputError(f"--delimiter must be one character, tab or space; got {delimiter!r}.")
    return delimiter


def _whole_lines(text: str, delimiter: str, source: str) -> Iterator[str]:
    """`text` in blocks that end where a line does."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        # Refuse an endless row before it is split.
        last_line = max(start, text.rfind("\n", start, stop - 1))
        check_limit("columns", text.count(delimiter, last_line, stop), source)
        yield text[start:stop]
        start = stop


def _is_tidy(text: str, delimiter: str, source: str) -> bool:
    """Whether quotes stand only right round whole cells, each on one line."""
    if '"' not in text:
        return True
    mark = rf"\x{ord(delimiter):02x}"
    cell = rf'("([^"\n]|"")*"|[^"\n{mark}]*)'
    parts = (pa.array([lines]) for lines in _whole_lines(text, delimiter, source))
    return all(matching(lines, rf"^{cell}([\n{mark}]{cell})*$")[0] for lines in parts)


def _tidy_blocks(lines: str, delimiter: str, source: str) -> Iterable[Block]:
    """Arrow is several times faster than `csv`, but takes only rows of one length."""
    first = lines.partition("\n")[0]
    width = re.sub(_QUOTED, "", first).count(delimiter) + 1
    check_limit("columns", width, source)
    names, data = list(map(str, range(width))), lines.encode()
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names),
            arrow_csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return in_blocks(_rows(lines, delimiter, source, []), source)
    cells = pa.concat_arrays([chunk for column in table.columns for chunk in column.chunks])
    return [Block(cells, np.full(len(table), width, np.int32))]


def _rows(text: str, delimiter: str, source: str, notices: list[str]) -> Iterator[list[str]]:
    if '" ' in text and delimiter != " ":  # `csv` refuses spaces after a closing quote
        text = re.sub(rf"(?<![^\n{re.escape(delimiter)}]) *+({_QUOTED}) *", r"\1", text)
    lines = chain.from_iterable(map(io.StringIO, _whole_lines(text, delimiter, source)))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    last_line = 0
    swallowing = []
    try:
        for row in reader:
            if reader.line_num > last_line + 1 and _holds_rows(row, delimiter):
                swallowing.append(last_line + 1)
            last_line = reader.line_num
            yield row
    except csv.Error as error:
        if "limit" in str(error):
            raise InputError(
                f"Cannot read {source}: it is past the limit of {LIMITS['characters in a cell']:,} "
                "characters in a cell, or a quote is never closed."
            ) from error
        raise InputError(
            f"A quote in the row that starts on line {last_line + 1} of {source} is not closed "
            'where its cell ends. Close it, and write a quote inside a quoted cell as "".'
        ) from error
    if swallowing:
        notices.append(
            f"A quoted cell on {named('line', swallowing)} runs on over what looks like another "
            "row. If that is not meant, remove the stray quotes."
        )


def _holds_rows(row: list[str], delimiter: str) -> bool:
    return any("\n" in cell and cell.count(delimiter) >= max(2, len(row) - 1) for cell in row)
