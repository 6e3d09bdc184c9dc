"""The files of two public benchmarks: PACE's hitting set, and OR-Library's set covering.

Both number their items from 1, and state how many sets and items there are.
"""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.errors import InputError
from parsimon.io.limits import check_limit
from parsimon.wording import counted, option, quoted

_PROBLEM_LINE = re.compile(r"(?:\s*+c.*+)*+\s*+p[ \t]++(hs|ds|td|tw|edge|col|cnf)\b(.*)")
_TWO_NUMBERS_THEN_MORE = re.compile(r"\s*+\d++ ++\d{2,}+ *+\n *+\d++ ++\d++ ++\d")


class NumberedSets(NamedTuple):
    items: int
    sizes: list[int]
    members: NDArray[np.int64]
    """Set after set, numbered from 1."""
    costs: list[int] | None = None


def has_problem_line(text: str) -> bool:
    """Whether it starts as the formats of DIMACS and PACE do."""
    return _PROBLEM_LINE.match(text) is not None


def split_pace(text: str, source: str) -> NumberedSets:
    """A line `p hs ITEMS SETS`, and then one set a line. A line that starts with c is a comment."""
    header = _PROBLEM_LINE.match(text)
    if not header or header[1] != "hs" or len(header[2].split()) != 2:
        found = f", but with {quoted(f'p {header[1]}{header[2]}')}" if header else ""
        raise InputError(
            f"{source} does not start with PACE's line 'p hs ITEMS SETS'{found}. If each line is "
            f"a set of items, give {option('format', 'lines')}."
        )
    items, stated = _whole_numbers(header[2].split(), source).tolist()
    lines = map(str.split, text[header.end() :].split("\n"))
    sets = [each for each in lines if each and not each[0].startswith("c")]
    if len(sets) != stated:
        raise InputError(f"{source} states {counted(stated, 'set')}, but holds {len(sets):,}.")
    members = _whole_numbers([item for each in sets for item in each], source)
    return _checked(NumberedSets(items, list(map(len, sets)), members), source)


def split_or_library(text: str, source: str) -> NumberedSets:
    """The numbers of sets and of items, each item's cost, and each set's size and its items."""
    numbers = _whole_numbers(text.split(), source)
    stated, items = numbers[:2].tolist() if len(numbers) > 1 else (1, 0)
    starts, at = list[int](), 2 + items
    while len(starts) < stated and at < len(numbers):
        starts.append(at)
        at += 1 + int(numbers[at])
    if len(starts) < stated or at != len(numbers):
        raise InputError(
            f"{source} has too {'many' if at < len(numbers) else 'few'} numbers for OR-Library's "
            "format: the counts of rows and columns, each column's cost, and for each row its "
            "length and its columns."
        )
    members, costs = np.delete(numbers, starts)[2 + items :], numbers[2 : 2 + items].tolist()
    return _checked(NumberedSets(items, numbers[starts].tolist(), members, costs), source)


def is_or_library(text: str) -> bool:
    """Whether all its numbers fit that format, which those of plain lines hardly can by chance."""
    try:
        return bool(_TWO_NUMBERS_THEN_MORE.match(text) and split_or_library(text, ""))
    except InputError:
        return False


def _whole_numbers(words: list[str], source: str) -> NDArray[np.int64]:
    for word in words:
        if not (word.isascii() and word.isdigit() and len(word) < 19):
            raise InputError(f"{source} has {quoted(word)} where a whole number belongs.")
    return np.array(list(map(int, words)), np.int64)


def _checked(sets: NumberedSets, source: str) -> NumberedSets:
    check_limit("columns", sets.items, source)
    if not sets.sizes:
        raise InputError(f"There are no sets in {source}.")
    if 0 in sets.sizes:
        raise InputError(f"Set {sets.sizes.index(0) + 1} of {source} is empty: nothing can hit it.")
    if (outside := (sets.members < 1) | (sets.members > sets.items)).any():
        number = np.cumsum(sets.sizes).searchsorted(outside.argmax(), side="right") + 1
        raise InputError(
            f"Set {number} of {source} holds {sets.members[outside][0]}, but the items are "
            f"numbered from 1 to {sets.items}."
        )
    return sets
