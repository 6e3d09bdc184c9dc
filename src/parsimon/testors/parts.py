"""Split a matrix into parts whose counts multiply, and merge columns that are equal."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words, set_bit, words_for
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit
from parsimon.jit.masks import lowest_bit
from parsimon.testors.problem import Hypergraph, make_problem, transposed

Groups = list[list[int]]
"""For each column of a part, the equal columns of the matrix that it stands for, ascending."""

# Merged columns are counted bundle by bundle, which is slower, so a few equal ones do not pay.
_WORTHWHILE_SHRINKAGE = 0.8


class Part(NamedTuple):
    problem: Hypergraph
    groups: Groups
    copies: NDArray[np.int64]
    """The length of each group."""


def plan_parts(rows: Words, margin: int) -> list[Groups]:
    """The sets of columns that share no row with each other, the fewest columns first.

    Rows that share no column with another row go together in one part, which needs no search.
    """
    roots = np.arange(64 * rows.shape[1])
    _join_columns(rows, roots)
    columns = transposed(rows)
    components: dict[int, dict[bytes, list[int]]] = {}
    for column in np.flatnonzero(columns.any(axis=1)).tolist():
        equal = components.setdefault(roots[column], {})
        equal.setdefault(columns[column].tobytes(), []).append(column)
    plan: list[Groups] = []
    lone_rows: Groups = []
    for component in components.values():
        groups = list(component.values())
        apart = sorted([column] for group in groups for column in group)
        if margin == 1 and len(groups) == 1:
            lone_rows += groups
        elif margin == 1 and len(groups) <= _WORTHWHILE_SHRINKAGE * len(apart):
            plan.append(groups)
        else:
            plan.append(apart)
    return sorted(filter(None, [lone_rows, *plan]), key=len)


def plan_whole(columns: int) -> list[Groups]:
    """One part with the matrix's own columns, for when the sets themselves are wanted."""
    return [[[column] for column in range(columns)]]


def make_parts(rows: Words, plan: list[Groups], max_size: int | None, margin: int) -> list[Part]:
    part_of, place_of = np.full((2, 64 * rows.shape[1]), -1)
    for index, groups in enumerate(plan):
        firsts = [group[0] for group in groups]
        part_of[firsts], place_of[firsts] = index, np.arange(len(groups))
    narrowed = np.zeros((len(rows), words_for(max(map(len, plan)))), np.uint64)
    owners = np.empty(len(rows), np.int64)
    _renumber(rows, part_of, place_of, narrowed, owners)
    order = np.argsort(owners, kind="stable")
    ends = np.cumsum(np.bincount(owners))[:-1]
    room = None if max_size is None else max_size - (len(plan) - 1)
    return [
        Part(
            make_problem(own_rows[:, : words_for(len(groups))], room, margin),
            groups,
            np.array([len(group) for group in groups], np.int64),
        )
        for groups, own_rows in zip(plan, np.split(narrowed[order], ends), strict=True)
    ]


@kernel
def _join_columns(rows: Words, roots: NDArray[np.int64]) -> None:
    """Union-find. Afterwards `roots` names each column's component."""
    for number in range(len(rows)):
        first = _root(roots, lowest_bit(rows[number]))
        for column in each_bit(rows[number]):
            roots[_root(roots, column)] = first
    for column in range(len(roots)):
        roots[column] = _root(roots, column)


@kernel(inline=True)
def _root(roots: NDArray[np.int64], column: int) -> int:
    while roots[column] != column:
        roots[column] = roots[roots[column]]
        column = roots[column]
    return column


@kernel
def _renumber(
    rows: Words,
    part_of: NDArray[np.int64],
    place_of: NDArray[np.int64],
    narrowed: Words,
    owners: NDArray[np.int64],
) -> None:
    """Write each row in the columns of its part, and note which part that is."""
    for number in range(len(rows)):
        for column in each_bit(rows[number]):
            if part_of[column] >= 0:
                owners[number] = part_of[column]
                set_bit(narrowed[number], place_of[column])
