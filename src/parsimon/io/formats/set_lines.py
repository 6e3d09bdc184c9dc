"""The text form of a family: one set a line."""

import re
from collections.abc import Iterable, Iterator

from parsimon.errors import InputError
from parsimon.wording import option, quoted

_NEEDS_QUOTES = re.compile(r'[\s",;]|^[#{\[\ufeff]|^$')
_QUOTED = r'"(?:[^"]++|"")*+"'
_TAB_BETWEEN_ITEMS = re.compile(r"\S *+\t[ \t]*+\S")
_SPACE_BETWEEN_ITEMS = re.compile(r"[^\s,;][^\S\n]++[^\s,;]")


def set_cell(name: str) -> str:
    """`name` as `--out` writes it: quoted by CSV rules wherever a reader could split it."""
    return '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name


def split_sets(text: str, source: str, notices: list[str]) -> Iterator[list[str]]:
    """The items of each line. Tabs part them if any line has one, and otherwise spaces do."""
    text = text.rstrip()
    if not text:
        raise InputError(f"There are no sets in {source}: it is empty.")
    bare = re.sub(_QUOTED, "q", text) if '"' in text else text
    separator = _separator(bare, notices)
    notices += _doubts(bare, separator)
    sets: Iterable[list[str]]
    if '"' in text:
        sets = _split_quoted(text, separator, source)
    elif separator is None or (separator == "\t" and text.isascii() and " " not in text):
        sets = map(str.split, text.split("\n"))
    else:
        cells = (map(str.strip, line.split(separator)) for line in text.split("\n"))
        sets = (list(filter(None, each)) for each in cells)
    for number, items in enumerate(sets, 1):
        if not items:
            raise InputError(
                f"Line {number} of {source} is an empty set, which nothing can hit. Delete the "
                "line, or give it an item."
            )
        yield items


def _separator(bare: str, notices: list[str]) -> str | None:
    """What parts the items, judged without the quoted ones. None stands for any spaces."""
    if "\t" in bare and _TAB_BETWEEN_ITEMS.search(bare):
        return None if " " in bare and re.fullmatch(r"[0-9\s]*", bare) else "\t"
    for mark in ";,":
        if mark in bare and not _SPACE_BETWEEN_ITEMS.search(bare):
            notices.append(
                f"Items are read as parted by {mark!r}. If one holds that mark, put it in quotes."
            )
            return mark
    return None


def _split_quoted(text: str, separator: str | None, source: str) -> list[list[str]]:
    end = r"\s" if separator is None else rf"\n{separator}"
    gap = r"[^\S\n]" if separator is None else rf"[^\S\n]|{separator}"
    closed = rf"(?=[{end}]|\Z)" if separator is None else rf" *+(?=[{end}]|\Z)"
    token = re.compile(rf'(?:{gap})*+(?:({_QUOTED}){closed}|([^"{end}][^{end}]*+)|(\n)|("))')
    sets: list[list[str]] = [[]]
    for in_quotes, plain, line_end, stray in token.findall(text + "\n"):
        if stray:
            raise InputError(
                f"A quote on line {len(sets)} of {source} is not closed where its item ends."
            )
        if line_end:
            sets.append([])
        else:
            sets[-1].append(plain.strip() or in_quotes[1:-1].replace('""', '"'))
    return sets[:-1]


def _doubts(bare: str, separator: str | None) -> list[str]:
    """Notices of what a person may have meant otherwise than as an item."""
    doubts = []
    if ("#" in bare or "{" in bare or "[" in bare) and (
        line := re.search(r"(?m)^ *[#{\[].*", bare)
    ):
        doubts.append(
            f"The line {quoted(line[0])} is read as a set: comments and brackets are items too."
        )
    if separator is None and ("," in bare or ";" in bare):
        doubts.append(
            "Items are parted at spaces, and commas and semicolons are part of them. For names "
            "with spaces, put tabs between the items."
        )
    last = bare[bare.rfind("\n") + 1 :]
    if len(re.findall("[01]", last)) > 2 and re.fullmatch(r"[01\s,;]+", last) and _is_matrix(bare):
        doubts.append(
            f"The lines look like a 0/1 matrix. If they are, give {option('matrix', True)}."
        )
    return doubts


def _is_matrix(bare: str) -> bool:
    """Whether all lines but a header or two hold equally many bits, and nothing else."""
    rows = re.sub(r"[^\S\n]|[,;]", "", bare).split("\n")
    rows = rows[2:] or rows[-1:]
    return len(set(map(len, rows))) == 1 and not "".join(rows).strip("01")
