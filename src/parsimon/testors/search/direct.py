"""Search the table itself, by grouping its objects on each set, with no basic matrix.

Approximate keys have no such matrix. Nor does one pay for a few columns out of hundreds: it would
need rows to rule out each of the other sets, and every node would read them all.

Here a node is a set that still misses too many pairs, and its children add a later column. Its
**finishers** are the candidates with which it misses few enough. They give minimal sets unless
they also finish the node without one of its columns.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import warming_up
from parsimon.jit.bits import ZERO, Words, clear_bit, has_bit, set_bit
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import clear_mask, copy_mask, drop_bits, lowest_bit
from parsimon.testors.matrix.objects import Numbers, bit_planes
from parsimon.testors.matrix.refinement.groups import (
    append_codes,
    in_a_row,
    keep_groups,
    number_groups,
)
from parsimon.testors.matrix.repeats import first_equal_rows
from parsimon.testors.problem import (
    CANDIDATES,
    CHOSEN,
    FINISHERS,
    PREFIX,
    Found,
    Hypergraph,
    add_bundle,
    is_full,
    make_found,
    make_problem,
    whole_task,
)

_BLOCKS, _SIZE, _PAIRS, _COLUMN = range(4)
_DEPTH, _STAMP, _WORK = range(3)


class DirectTable(NamedTuple):
    """Columns are in the search's own order, the strongest first, and so are the tasks' bits."""

    codes: NDArray[np.int32]
    """Shape (columns, objects). Two cells differ when their codes do. None is negative."""
    suffixes: NDArray[np.int32]
    """The same for each column taken together with all the later ones."""
    radices: NDArray[np.int64]
    planes: Words
    """Shape (objects, words, planes): the codes, bit by bit. Empty if there is a slack."""
    rivals_start: NDArray[np.int64]
    """Where the next class starts. It tells the classes apart as a label would."""
    places: NDArray[np.int64]
    """Of each column in the user's table."""
    slack: int
    """How many pairs a set may miss. With any, each object is a class of its own."""
    max_size: int
    enough: NDArray[np.int8]
    """Shape (columns, columns): 1 or -1 once it is known whether two are enough. Jobs share it."""


def make_direct_table(
    codes: NDArray[np.int32], labels: NDArray[np.integer], slack: int, max_size: int | None
) -> DirectTable:
    """Objects are in order of class. With no slack, those of different classes must differ."""
    places = np.argsort([np.square(np.bincount(column)).sum() for column in codes], kind="stable")
    codes, suffixes = codes[places], codes[places]
    for column in range(len(codes) - 2, -1, -1):
        suffixes[column] = first_equal_rows(suffixes[column : column + 2])
    planes = bit_planes(codes[:, : 1 if slack else None], [])[0].transpose(2, 0, 1).copy()
    radices, rivals_start = codes.max(axis=1) + np.int64(1), labels.searchsorted(labels, "right")
    size = min(max_size or len(codes), len(codes))
    enough = np.zeros((len(codes), len(codes)), np.int8)
    table = DirectTable(codes, suffixes, radices, planes, rivals_start, places, slack, size, enough)
    with warming_up():  # in a worker, compilation would not hear Ctrl-C
        problem = make_problem(np.ones((1, planes.shape[1]), np.uint64))
        walk_table(table, problem, whole_task(problem), make_found(problem, 0), 0)
    return table


def count_nodes(columns: int, max_size: int) -> int:
    """The most that a search of so many columns can have."""
    return sum(math.comb(columns, size) for size in range(min(max_size, columns)))


def share_done(table: DirectTable, batches: list[Words]) -> float:
    """By the nodes that the open tasks can have. It is 0 where only pruning bounds the search."""
    if 2 * table.max_size > len(table.codes):
        return 0
    sizes = np.bitwise_count(np.concatenate(batches)).sum(axis=2).tolist()
    left = sum(count_nodes(candidates, table.max_size - chosen) for chosen, candidates in sizes)
    return 1 - left / count_nodes(len(table.codes), table.max_size)


class _Path(NamedTuple):
    """Level d holds the groups of objects that its own and the earlier levels' columns leave."""

    members: Numbers
    blocks: Numbers
    levels: NDArray[np.int64]
    """Shape (levels, 4): the number of `_BLOCKS`, their `_SIZE` and `_PAIRS`, and the `_COLUMN`."""
    state: NDArray[np.int64]
    """The `_DEPTH` of the last level that is valid, the latest `_STAMP`, and the `_WORK` done."""
    seen: NDArray[np.int64]
    """Shape (codes, 3): the stamp of the group that last had each code, and what is known of it."""
    scratch: Numbers
    latest: Numbers
    columns: NDArray[np.int64]
    masks: Words


def walk_table(
    table: DirectTable, problem: Hypergraph, tasks: Words, found: Found, budget: int
) -> tuple[Words, int]:
    """As `walk.walk`. The `problem` only gives the length of a mask."""
    (width, count), words = table.codes.shape, problem.rows.shape[1]
    codes, depth = max(count, int(table.radices.max())), min(table.max_size, count) + 1
    path = _Path(
        members=np.empty((depth, count + 1), np.uint32),
        blocks=np.empty((depth, count // 2 + 1, 4), np.uint32),
        levels=np.zeros((depth, 4), np.int64),
        state=np.zeros(3, np.int64),
        seen=np.zeros((codes, 3), np.int64),
        scratch=np.empty((3, count + 1), np.uint32),
        latest=np.empty(codes, np.uint32),
        columns=np.empty(width, np.int64),
        masks=np.empty((5, words), np.uint64),
    )
    path.members[0], path.blocks[0, 0] = np.arange(count + 1), (0, count, 0, count)
    path.levels[0, :_COLUMN] = 1, count, count * (count - 1) // 2
    stack = np.empty((len(tasks) + 8 * width, 2, words), np.uint64)
    stack[: len(tasks)] = tasks[::-1]
    table = table._replace(enough=np.require(table.enough, requirements="W"))  # on a cluster
    left = _walk(table, path, stack, len(tasks), found, budget)
    return stack[:left][::-1].copy(), int(path.state[_WORK])


@kernel
def _walk(
    table: DirectTable, path: _Path, stack: Words, left: int, found: Found, budget: int
) -> int:
    """Returns how many tasks are left on the `stack`."""
    chosen, candidates, finishers = path.masks[0], path.masks[1], path.masks[2]
    room = len(stack) - len(table.codes)
    while 0 < left <= room and path.state[_WORK] < budget and not is_full(found):
        left -= 1
        copy_mask(stack[left, CHOSEN], chosen)
        copy_mask(stack[left, CANDIDATES], candidates)
        size = _list_columns(chosen, path.columns)
        path.state[_WORK] += 100 + 10 * len(chosen)
        has_children = size + 1 < table.max_size
        if has_children and size:
            _group_by(table, path, size)
            if path.levels[size, _PAIRS] == path.levels[size - 1, _PAIRS]:
                continue  # the last column is to spare in every set below
        copy_mask(candidates, finishers)
        _keep_finishers(table, path, size, finishers)
        drop_bits(candidates, finishers)
        if has_children:
            left += _push_children(table, path, size, stack[left:])
        _report(table, path, size, found)
    return left


@kernel(inline=True)
def _list_columns(mask: Words, columns: NDArray[np.int64]) -> int:
    count = 0
    for column in each_bit(mask):
        columns[count] = column
        count += 1
    return count


@kernel(inline=True)
def _push_children(table: DirectTable, path: _Path, size: int, stack: Words) -> int:
    """Push those that would miss few enough pairs with all the later columns. Returns how many."""
    chosen, candidates, later, count = path.masks[0], path.masks[1], path.masks[3], 0
    _group_by(table, path, size)
    clear_mask(later)
    for column in range(len(table.codes) - 1, -1, -1):
        if has_bit(candidates, column):
            if count or (
                lowest_bit(later) >= 0 and _is_enough(table, path, size, table.suffixes[column])
            ):
                copy_mask(chosen, stack[count, CHOSEN])
                set_bit(stack[count, CHOSEN], column)
                copy_mask(later, stack[count, CANDIDATES])
                count += 1
            set_bit(later, column)
    return count


@kernel(inline=True)
def _report(table: DirectTable, path: _Path, size: int, found: Found) -> None:
    """Give the finishers that need every chosen column. The parent has seen to the last."""
    chosen, finishers, bundle = path.masks[0], path.masks[2], path.masks[3:]
    for place in range(size - 2, -1, -1):
        if lowest_bit(finishers) < 0:
            return
        _list_columns(chosen, path.columns)
        for later in short_range(place, size - 1):
            path.columns[later] = path.columns[later + 1]
        copy_mask(finishers, bundle[FINISHERS])
        if size == 2:
            _recall_finishers(table, path, bundle[FINISHERS], bundle[PREFIX])
        else:
            _keep_finishers(table, path, size - 1, bundle[FINISHERS])
        drop_bits(finishers, bundle[FINISHERS])
    clear_mask(bundle[PREFIX])
    clear_mask(bundle[FINISHERS])
    for column in each_bit(chosen):
        set_bit(bundle[PREFIX], table.places[column])
    for column in each_bit(finishers):
        set_bit(bundle[FINISHERS], table.places[column])
    add_bundle(found, bundle[PREFIX], bundle[FINISHERS])


@kernel(inline=True)
def _recall_finishers(table: DirectTable, path: _Path, alive: Words, unknown: Words) -> None:
    """`_keep_finishers` for one column, which is asked again for each column before it."""
    enough = table.enough[path.columns[0]]
    clear_mask(unknown)
    for column in each_bit(alive):
        if not enough[column]:
            set_bit(unknown, column)
        elif enough[column] < 0:
            clear_bit(alive, column)
    if lowest_bit(unknown) >= 0:
        _keep_finishers(table, path, np.int64(1), alive)
        for column in each_bit(unknown):
            enough[column] = 1 if has_bit(alive, column) else -1


@kernel
def _keep_finishers(table: DirectTable, path: _Path, size: int, alive: Words) -> None:
    """Keep in `alive` the columns that finish the first `size` of `path.columns`."""
    if size and not table.slack:
        _group_by(table, path, size - 1)
        if _compare_pairs(table, path, size - 1, alive):
            return
    _group_by(table, path, size)
    members, pairs = path.levels[size, _SIZE], path.levels[size, _PAIRS]
    for column in each_bit(alive):
        # The fewest are left if it splits each group evenly.
        fewest = ((2 * pairs + members) // table.radices[column] - members) // 2
        if 0 < table.slack < fewest or not _is_enough(table, path, size, table.codes[column]):
            clear_bit(alive, column)


@kernel
def _group_by(table: DirectTable, path: _Path, size: int) -> None:
    """Make the levels those of the first `size` of `path.columns`."""
    for depth in short_range(size):
        column, level = path.columns[depth], path.levels[depth + 1]
        if depth < path.state[_DEPTH] and level[_COLUMN] == column:
            continue
        blocks = path.blocks[depth, : path.levels[depth, _BLOCKS]]
        listed, radix = path.scratch[2, : path.levels[depth, _SIZE]], table.radices[column]
        in_a_row(path.members[depth], blocks, listed)
        append_codes(listed, table.codes[column], radix, np.int64(0), path.scratch[0])
        made = number_groups(len(listed), blocks, path.latest[:radix], path.scratch)
        members, blocks = path.members[depth + 1], path.blocks[depth + 1]
        level[_BLOCKS], level[_SIZE], level[_PAIRS] = keep_groups(
            listed, path.scratch, made, table.rivals_start, members, blocks
        )
        level[_COLUMN], path.state[_DEPTH] = column, depth + 1
        path.state[_WORK] += 50 + 5 * len(listed)


@kernel
def _is_enough(table: DirectTable, path: _Path, depth: int, codes: NDArray[np.int32]) -> bool:
    """Whether a column with these codes leaves no more of a level's pairs than the slack."""
    members, missed, read = path.members[depth], 0, 0
    for index in short_range(path.levels[depth, _BLOCKS]):
        stamp = path.state[_STAMP] = path.state[_STAMP] + 1
        for place in short_range(path.blocks[depth, index, 0], path.blocks[depth, index, 1]):
            seen, label = (
                path.seen[np.uint32(codes[members[place]])],
                table.rivals_start[members[place]],
            )
            alike = seen[1] * (seen[0] == stamp)
            missed, read = missed + alike * (seen[2] != label), read + 1
            seen[0], seen[1], seen[2] = stamp, alike + 1, label
            if missed > table.slack:
                path.state[_WORK] += 20 + 2 * read
                return False
    path.state[_WORK] += 20 + 2 * read
    return True


@kernel(inline=True)
def _compare_pairs(table: DirectTable, path: _Path, depth: int, alive: Words) -> bool:
    """Keep in `alive` the columns that separate each pair that the next column leaves.

    A few pairs mostly leave none. Returns False if there are so many that it gives up.
    """
    members, codes = path.members[depth], table.codes[path.columns[depth]]
    previous, rival, allowed = path.scratch[0], path.scratch[1], path.levels[depth, _SIZE]
    price = 10 + table.planes.shape[1] * table.planes.shape[2] // 2
    for index in short_range(path.levels[depth, _BLOCKS]):
        stamp = path.state[_STAMP] = path.state[_STAMP] + 1
        start, stop = path.blocks[depth, index, 0], path.blocks[depth, index, 1]
        path.state[_WORK] += 2 * (stop - start)
        for place in short_range(start, stop):
            one = members[place]
            seen = path.seen[np.uint32(codes[one])]
            # Places count from 1 here. Each links to the last alike, and to the last such rival.
            previous[place] = other = seen[1] * (seen[0] == stamp)
            seen[0], seen[1] = stamp, place + 1
            if other and one < table.rivals_start[members[other - 1]]:
                other = rival[other - 1]
            rival[place] = other
            while other:
                path.state[_WORK] += price
                if not _keep_differing(table.planes[one], table.planes[members[other - 1]], alive):
                    return True
                other, allowed = previous[other - 1], allowed - 1
            if allowed < 0:
                return False
    return True


@kernel(inline=True)
def _keep_differing(one: Words, other: Words, alive: Words) -> bool:
    """Returns whether any column is left."""
    left = ZERO
    for word in short_range(len(alive)):
        differing = ZERO
        for plane in short_range(one.shape[1] if alive[word] else 0):
            differing |= one[word, plane] ^ other[word, plane]
        alive[word] &= differing
        left |= alive[word]
    return left != ZERO
