"""CSV, TSV and their kin, to a grid."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from parsimon.errors import InputError
from parsimon.io.formats.tidy_lines import UntidyError, split_lines
from parsimon.io.layout.grid import Grid, in_blocks, make_grid
from parsimon.io.limits import LIMITS, check_limit
from parsimon.wording import named, option

_DELIMITERS = ",;\t|"
_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[ ,;\t]*(?=\n)')
_QUOTED = r'"(?:[^"]++|"")*+"'
_LINE = re.compile(rf'(?:[^"\n]++|{_QUOTED}|")++')
_SAMPLE_LINES = 60
_SAMPLE_CHARACTERS = 10_000
_HEAD_CHARACTERS = 1 << 20
_BLOCK_CHARACTERS = 1 << 17


def split_cells(text: str, source: str, delimiter: str | None, notices: list[str]) -> Grid:
    """The cells of `text`. A space as the delimiter stands for any run of spaces and tabs."""
    if len(text) > LIMITS["rows"]:
        check_limit("rows", text.count("\n") - 1, source)
    if hint := _EXCEL_HINT.match(text):
        text, delimiter = text[hint.end() :], delimiter or hint[1]
    delimiter = _checked(delimiter) if delimiter else find_delimiter(text, source) or ","
    if delimiter == " ":
        text = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
    if len(text) > LIMITS["cells"] and '"' not in text and delimiter != " ":
        check_limit("cells", text.count(delimiter), source)
    if delimiter != " " and delimiter.isascii():
        with suppress(UntidyError):
            parts = _whole_lines(text, delimiter, source)
            return make_grid((split_lines(lines, delimiter) for lines in parts), source, delimiter)
    return make_grid(in_blocks(_rows(text, delimiter, source, notices)), source, delimiter)


def find_delimiter(text: str, source: str) -> str | None:
    """The character between cells, judged from the first lines. None if they hold one cell."""
    found = (line[0] for line in _LINE.finditer(text, 0, _HEAD_CHARACTERS))
    lines = list(islice(filter(str.strip, found), _SAMPLE_LINES))
    lines = [re.sub(_QUOTED, '"text"', line) if '"' in line else line for line in lines]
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
    counts = [line.count(mark) for line in lines if mark in line]
    return max(map(counts.count, set(counts)), default=0)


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


def _whole_lines(text: str, delimiter: str, source: str) -> Iterator[str]:
    """`text` in blocks that end where a line does."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        # Refuse an endless row before it is split.
        last_line = max(start, text.rfind("\n", start, stop - 1))
        if stop - last_line > LIMITS["columns"]:
            check_limit("columns", text.count(delimiter, last_line, stop), source)
        yield text[start:stop]
        start = stop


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
