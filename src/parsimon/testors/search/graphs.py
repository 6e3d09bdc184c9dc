"""The search of a graph: a matrix with at most two columns in each row.

The columns that a typical testor leaves out are then a maximal independent set, and Bron and
Kerbosch's method finds those from each column's neighbours, with no look at a row. No candidate
has a neighbour that is left out. A chosen column is *waiting* until it has one, and so a private
row. The pivot is that of Tomita, Tanaka and Takahashi.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ZERO, Words, clear_bit, has_bit, popcount, set_bit
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import (
    add_bits,
    clear_mask,
    copy_mask,
    count_bits,
    drop_bits,
    keep_bits,
    lies_within,
    lowest_bit,
    overlap,
)
from parsimon.testors.problem import CANDIDATES, CHOSEN, Found, Hypergraph, add_set, is_full

_WAITING = 2


class _Stack(NamedTuple):
    nodes: Words
    """Shape (nodes, 3, words): `CHOSEN`, `CANDIDATES` and `_WAITING`.

    A node has a candidate fewer for each sibling below it, so they never outnumber the columns.
    """
    height: NDArray[np.int64]
    current: Words
    """The node last taken off."""
    branch: Words
    scratch: Words


def walk_graph(problem: Hypergraph, tasks: Words, found: Found, budget: int) -> tuple[Words, int]:
    """`walk`, for a problem that has `neighbours`."""
    columns, words = problem.neighbours.shape
    nodes = np.empty((columns + 2, 3, words), np.uint64)
    branch, scratch = np.empty((2, words), np.uint64)
    stack = _Stack(nodes[1:], np.zeros(1, np.int64), nodes[0], branch, scratch)
    started, work = _walk(stack, problem, tasks, found, budget)
    return np.concatenate([stack.nodes[: stack.height[0], :_WAITING][::-1], tasks[started:]]), work


@kernel
def _walk(
    stack: _Stack, problem: Hypergraph, tasks: Words, found: Found, budget: int
) -> tuple[int, int]:
    """Returns how many tasks were started, and the work done."""
    started = work = 0
    while work < budget and not is_full(found):
        if stack.height[0]:
            stack.height[0] -= 1
            for mask in short_range(3):
                copy_mask(stack.nodes[stack.height[0], mask], stack.current[mask])
        elif started < len(tasks):
            started += 1
            work += problem.neighbours.size
            if not _open_task(stack, problem.neighbours, tasks[started - 1]):
                continue
        else:
            break
        work += _expand(stack, problem, found)
    return started, work


@kernel(inline=True)
def _open_task(stack: _Stack, neighbours: Words, task: Words) -> bool:
    """Make a task the current node. False if it leaves out all the columns of a row."""
    node, kept, needed = stack.current, stack.branch, stack.scratch
    copy_mask(task[CHOSEN], kept)
    add_bits(kept, task[CANDIDATES])
    clear_mask(needed)
    for column in short_range(len(neighbours)):
        if not has_bit(kept, column):
            add_bits(needed, neighbours[column])
        elif has_bit(neighbours[column], column):
            set_bit(needed, column)
    for word in short_range(len(kept)):
        node[CHOSEN, word] = task[CHOSEN, word] | needed[word]
        node[CANDIDATES, word] = task[CANDIDATES, word] & ~needed[word]
        node[_WAITING, word] = task[CHOSEN, word] & ~needed[word]
    return lies_within(needed, kept)


@kernel(inline=True)
def _expand(stack: _Stack, problem: Hypergraph, found: Found) -> int:
    """Report the current node's set, or push its children. Returns the work done."""
    node, neighbours = stack.current, problem.neighbours
    candidates, room = count_bits(node[CANDIDATES]), problem.max_size - count_bits(node[CHOSEN])
    work = 20 + (candidates + count_bits(node[_WAITING])) * (2 + len(stack.branch))
    if 2 * room < candidates and room < _disjoint_rows(stack, neighbours):
        return work
    pivot = _choose_pivot(node, neighbours)
    if pivot < 0:
        add_set(found, node[CHOSEN], stack.scratch)
        return work
    copy_mask(neighbours[pivot], stack.branch)
    set_bit(stack.branch, pivot)
    keep_bits(stack.branch, node[CANDIDATES])
    for column in each_bit(stack.branch):
        clear_bit(node[CANDIDATES], column)
        _push_child(stack, neighbours[column])
        set_bit(node[CHOSEN], column)
        set_bit(node[_WAITING], column)
    return work


@kernel(inline=True)
def _choose_pivot(node: Words, neighbours: Words) -> int:
    """The column with the fewest candidates in its neighbourhood, of which one must be left out.

    Candidates with no other beside them are left out at once. Returns -1 if the set is finished.
    """
    pivot, least = -1, len(neighbours) + 1
    for column in each_bit(node[CANDIDATES]):
        branches = 1 + _count_shared(neighbours[column], node[CANDIDATES])
        if branches == 1:
            clear_bit(node[CANDIDATES], column)
            drop_bits(node[_WAITING], neighbours[column])
        elif branches < least:
            pivot, least = column, branches
    for column in each_bit(node[_WAITING]):
        branches = _count_shared(neighbours[column], node[CANDIDATES])
        if branches < least:
            pivot, least = column, branches
        if not least:
            break
    return pivot


@kernel(inline=True)
def _count_shared(left: Words, right: Words) -> int:
    count = 0
    for word in short_range(len(left)):
        count += popcount(left[word] & right[word])
    return count


@kernel(inline=True)
def _push_child(stack: _Stack, needed: Words) -> None:
    """Leave out a column, which needs its neighbours. A child that cannot succeed is not kept."""
    node, child = stack.current, stack.nodes[stack.height[0]]
    candidates = waiting = ZERO
    for word in short_range(len(needed)):
        child[CHOSEN, word] = node[CHOSEN, word] | needed[word]
        child[CANDIDATES, word] = node[CANDIDATES, word] & ~needed[word]
        child[_WAITING, word] = node[_WAITING, word] & ~needed[word]
        candidates |= child[CANDIDATES, word]
        waiting |= child[_WAITING, word]
    stack.height[0] += candidates != ZERO or waiting == ZERO


@kernel(inline=True)
def _disjoint_rows(stack: _Stack, neighbours: Words) -> int:
    """The size of a greedy set of unhit rows that share no column: each needs one of its own."""
    free, partners, count = stack.branch, stack.scratch, 0
    copy_mask(stack.current[CANDIDATES], free)
    for column in each_bit(stack.current[CANDIDATES]):
        if has_bit(free, column) and overlap(neighbours[column], free):
            copy_mask(neighbours[column], partners)
            keep_bits(partners, free)
            clear_bit(free, lowest_bit(partners))
            clear_bit(free, column)
            count += 1
    return count
