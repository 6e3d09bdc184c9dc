"""Orange's headers, which declare each column's type and role.

Two rows below the names hold them, or else letters before a name do, as in cD#outcome.
"""

import re
from typing import NamedTuple

import numpy as np

from parsimon.io.cells import declared_categories, declared_numbers
from parsimon.io.layout.grid import CellGrid, Rows
from parsimon.io.layout.headers import JUDGED_COLUMNS
from parsimon.io.raw import RawTable
from parsimon.wording import listed, named, option

_TYPES = dict.fromkeys(("c", "continuous", "numeric", "real"), "C") | {"t": "T", "time": "T"}
_TYPES |= dict.fromkeys(("d", "discrete", "categorical", "s", "string", "text", "basket"), "D")
_ROLES = {"class": "c", "meta": "m", "ignore": "i", "weight": "w"}
_ROLES |= {letter: letter for letter in _ROLES.values()}
_PREFIXED = re.compile(r"([cmiw]?[CDST]|[CDST]?[cmiw])#(\S.*)")
_FLAG = re.compile(r"(?:\\ |\S)+")
_MISSING = ("", "?", "~", ".", "nan", "NA")


class Declarations(NamedTuple):
    names: list[str]
    letters: list[str]
    """For each column: C for numbers, D or S for categories, c for a class, and so on."""
    rows: int
    """How many rows of the grid they take, the names included."""


def read_declarations(grid: CellGrid, rows: Rows) -> Declarations | None:
    """Those that the first of `rows` starts, if any."""
    top = int(rows[0])
    # The row of roles may be blank. If it names the class, a blank row above it is a stray one.
    kinds, roles = (
        rows[1:3] if len(rows) > 3 and "class" in grid.row(rows[2]) else (top + 1, top + 2)
    )
    if roles + 1 < len(grid.lengths) and _are_declarations(grid, kinds, roles):
        letters = list(map(_letters, grid.row(kinds), grid.row(roles)))
        return Declarations(grid.row(top), [each or "" for each in letters], roles + 1 - top)
    # One name such as C#skills declares nothing.
    header = grid.row(top)
    ends = header[:JUDGED_COLUMNS] + header[JUDGED_COLUMNS:][-1:]
    prefixes = [found[1] for found in map(_PREFIXED.fullmatch, ends) if found]
    if prefixes in ([], ["C"]):
        return None
    parts = [(_PREFIXED.fullmatch(name), name) for name in header]
    names = [found[2] if found else name for found, name in parts]
    return Declarations(names, [found[1] if found else "" for found, _ in parts], 1)


def apply_declarations(raw: RawTable, letters: list[str]) -> None:
    for at, each in enumerate(letters):
        if "C" in each:
            raw.columns[at] = declared_numbers(raw.columns[at], _MISSING)
        elif "D" in each or "S" in each:
            raw.columns[at] = declared_categories(raw.columns[at], _MISSING[:3])
    classes, others, weights = (
        [name for name, each in zip(raw.names, letters, strict=True) if set(each) & set(roles)]
        for roles in ("c", "miw", "w")
    )
    if weights:
        raw.notices.append(f"Each row counts once, whatever the {named('weight', weights)}.")
    if len(classes) > 1:
        raw.notices.append(f"The classes are {listed(classes)}. {option('target')} picks one.")
    raw.aside = (*others, *(classes if len(classes) > 1 else ()))
    candidates = classes or [name for name in raw.names if name not in others]
    raw.target = candidates[-1] if candidates else None


def _letters(kind: str, flags: str) -> str | None:
    """None if the cells are no type and role. A list of values declares categories."""
    roles = [_ROLES.get(flag) for flag in _FLAG.findall(flags) if "=" not in flag]
    letter = _TYPES.get(kind, "D" if " " in kind else None if kind else "")
    return None if letter is None or None in roles else letter + "".join(filter(None, roles))


def _are_declarations(grid: CellGrid, upper: int, lower: int) -> bool:
    kinds, flags = grid.row(upper), grid.row(lower)
    if None in map(_letters, kinds, flags):
        return False
    words = [kind for kind in kinds if kind in _TYPES] + [flag for flag in flags if flag in _ROLES]
    if not words:
        return False
    # The letters c, d and s may as well be data, but then they occur again.
    judged = grid.codes(np.arange(upper, len(grid.lengths))[:1_000], JUDGED_COLUMNS)
    again = (judged[:, 2:] == judged[:, :1]).any(axis=1)
    spelt_out = "class" in flags or "meta" in flags
    return spelt_out or (2 * again.sum() < len(judged) and "" in flags and len(words) > 1)
