"""Families of sets, from a file or from Python, as packed rows."""

import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from itertools import count
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.errors import InputError, check_choice
from parsimon.io.formats.covering import (
    NumberedSets,
    has_problem_line,
    is_or_library,
    split_or_library,
    split_pace,
)
from parsimon.io.formats.set_lines import set_cell as set_cell
from parsimon.io.formats.set_lines import split_sets
from parsimon.io.formats.sources import decode, read_bytes, source_name
from parsimon.io.limits import check_limit
from parsimon.io.writing import is_for_spreadsheets, unguarded
from parsimon.storage.atomic import PathLike, atomic_write
from parsimon.storage.partial import PARTIAL_LINE
from parsimon.wording import option

FORMATS = ("lines", "matrix", "pace", "or-library")
_DIGITS = re.compile(r"([0-9]+)")


@dataclass(frozen=True, eq=False)
class Family:
    items: tuple[Any, ...]
    """In natural order (2 before 10, x2 before x10), or that of a matrix's columns."""
    rows: NDArray[np.uint64]
    """Shape (sets, words); bit j is set where the set holds `items[j]`. No set is empty."""
    notices: tuple[str, ...] = ()
    costs: dict[Any, float] | None = None
    """Of each item, if the file gives them."""


def read_family(
    path: PathLike, *, format: str | None = None, encoding: str | None = None
) -> Family:
    """Read a file in one of `FORMATS`. By default it is PACE's if it starts so, or else lines."""
    if format is not None:
        check_choice(option("format"), format, FORMATS)
    source = source_name(path)
    notices: list[str] = []
    text = decode(read_bytes(path), encoding, source, notices)
    if text.rstrip().endswith(PARTIAL_LINE.rstrip()):
        text = text.rstrip().removesuffix(PARTIAL_LINE.rstrip())
        notices.append(f"{source} is partial: the search that wrote it was cut short.")
    if format is None and is_or_library(text):
        raise InputError(
            f"The numbers of {source} fit OR-Library's format. Give "
            f"{option('format', 'or-library')}, or {option('format', 'lines')} for a set a line."
        )
    if format in ("pace", "or-library") or (format is None and has_problem_line(text)):
        split = split_or_library if format == "or-library" else split_pace
        return _numbered(split(text, source), source, notices)
    if format == "matrix":
        from parsimon.io.formats.matrices import split_matrix  # lines of items need less

        names, flags = split_matrix(text, source, notices)
        owners, positions = flags.nonzero()
        return Family(tuple(names), _bit_rows(owners, positions, flags.shape), tuple(notices))
    check_limit("rows", text.count("\n"), source)
    sets = split_sets(text, source, notices)
    if is_for_spreadsheets(path) and "'" in text:
        sets = (list(map(unguarded, each)) for each in sets)
    return _packed(sets, source, notices)


def write_family(path: PathLike, rows: NDArray[np.uint64], items: int) -> None:
    """Write one set a line, as numbers from 0; or in PACE's format, if the file is named .hgr."""
    is_pace = str(path).lower().endswith(".hgr")
    numbers = np.array([b"%d" % (item + is_pace) for item in range(items)], object)
    with atomic_write(path) as file:
        if is_pace:
            file.write(b"p hs %d %d\n" % (items, len(rows)))
        for row in np.ascontiguousarray(rows).view(np.uint8):
            held = np.unpackbits(row, count=items, bitorder="little").view(np.bool_)
            file.write(b" ".join(numbers[held]) + b"\n")


def as_family(sets: Iterable[Iterable[Hashable]] | Family) -> Family:
    """Pack sets of any hashable items. A Family is passed through."""
    if isinstance(sets, Family):
        return sets
    if isinstance(sets, str) or not isinstance(sets, Iterable):
        raise InputError(f"A family is a list of sets, such as [{{1, 2}}, {{2, 3}}]; got {sets!r}.")
    members = []
    for position, each in enumerate(sets):
        if isinstance(each, str) and len(each) > 1:
            raise InputError(
                f"The set at position {position} is the text {each!r}. Pass its items in a list."
            )
        try:
            members.append(set(each))
        except TypeError as error:
            raise InputError(f"The set at position {position} is not usable: {error}.") from error
        if not members[-1]:
            raise InputError(f"The set at position {position} is empty, and nothing can hit it.")
    return _packed(members, "the family", [])


def _packed(sets: Iterable[Collection[Any]], source: str, notices: list[str]) -> Family:
    number_of: dict[Any, int] = defaultdict(count().__next__)  # in the order of first sight
    numbers: list[int] = []
    sizes = []
    for each in sets:
        numbers += map(number_of.__getitem__, each)
        sizes.append(len(each))
    items = _in_natural_order(number_of)
    check_limit("bits", len(sizes) * len(items), f"{source} as a matrix of sets by items")
    positions = np.argsort([number_of[item] for item in items])[np.array(numbers, np.intp)]
    owners = np.repeat(np.arange(len(sizes)), np.array(sizes, np.intp))
    rows = _bit_rows(owners, positions, (len(sizes), len(items)))
    return Family(tuple(items), rows, tuple(notices))


def _numbered(sets: NumberedSets, source: str, notices: list[str]) -> Family:
    shape = len(sets.sizes), sets.items
    check_limit("bits", shape[0] * shape[1], f"{source} as a matrix of sets by items")
    items = tuple(map(str, range(1, sets.items + 1)))
    rows = _bit_rows(np.repeat(np.arange(shape[0]), sets.sizes), sets.members - 1, shape)
    costs = None if sets.costs is None else dict(zip(items, map(float, sets.costs), strict=True))
    return Family(items, rows, tuple(notices), costs)


def _bit_rows(
    owners: NDArray[np.intp], positions: NDArray[np.intp], shape: tuple[int, ...]
) -> NDArray[np.uint64]:
    rows = np.zeros((shape[0], max(1, -(-shape[1] // 64))), np.uint64)
    bits = np.uint64(1) << (positions & 63).astype(np.uint64)
    np.bitwise_or.at(rows.ravel(), owners * rows.shape[1] + (positions >> 6), bits)
    return rows


def _in_natural_order(items: Collection[Any]) -> list[Any]:
    if all(isinstance(item, str) and item.isascii() and item.isdigit() for item in items):
        return sorted(sorted(items), key=float)  # the usual kind, and much quicker
    return sorted(items, key=_natural_key)


def _natural_key(item: Any) -> tuple[Any, ...]:
    if isinstance(item, Real):
        return 0, item
    parts: list[Any] = _DIGITS.split(str(item))
    parts[1::2] = [(len(digits.lstrip("0")), digits.lstrip("0")) for digits in parts[1::2]]
    return 1, parts, repr(item)
