"""Walk the tree of MMCS over a sample that grows meanwhile.

A **node** has chosen columns and candidates, and stands for the sets that hold all the chosen and
otherwise only candidates. It branches on an unhit row, and each branch leaves out the columns of
the later ones. So a set is reached after all its subsets.

That order lets the walk skip a set in which a column has no private row, although the table may
have one: without that column the set still hits the sample, and so has passed its check before.
Work that is split off cannot count on this for the columns chosen so far, which become **exempt**.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ALL, ONE, ZERO, Words, clear_bit, has_bit, mask_of, popcount, set_bit
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import (
    clear_mask,
    copy_mask,
    count_bits,
    drop_bits,
    keep_bits,
    lowest_bit,
    promote_bits,
    shared_bits,
)
from parsimon.testors.matrix.refinement.sample import ROWS, Sample
from parsimon.testors.problem import BRANCH, CANDIDATES, CHOSEN

EXEMPT = 3
DEPTH, FRESH, KEPT = range(3)


class Tree(NamedTuple):
    frames: Words
    """Shape (frames, 4, words): `CHOSEN`, `CANDIDATES`, the open `BRANCH`, and `EXEMPT`."""
    path: NDArray[np.int64]
    """The column that led to each frame."""
    state: NDArray[np.int64]
    """The top frame's `DEPTH`, or -1; whether it is `FRESH`; how many frames a call has `KEPT`."""
    ranks: NDArray[np.int64]
    """Columns are branched on in this order, so the best has the most sets below it."""
    shared: Words
    """Scratch: a mask over columns."""
    max_size: int


def make_tree(ranks: NDArray[np.int64], words: int, max_size: int) -> Tree:
    frames = np.empty((max_size + 2, 4, words), np.uint64)
    state, shared = np.array([-1, 0, 0]), np.empty(words, np.uint64)
    return Tree(frames, np.empty(len(frames), np.int64), state, ranks, shared, max_size)


def start_at(tree: Tree, node: Words) -> None:
    """A node with no branch has yet to be examined."""
    tree.frames[0] = node
    tree.state[:] = 0, not node[BRANCH].any(), 0


def open_nodes(tree: Tree, first: int = 0) -> Words:
    """What is left of the walk from depth `first` down, in the order in which it must be done."""
    frames = tree.frames[first : tree.state[DEPTH] + 1][::-1]
    is_open = np.count_nonzero(frames[:, BRANCH], axis=1) > 0
    is_open[:1] |= bool(tree.state[FRESH])
    return frames[is_open]


def branches_of(node: Words, ranks: NDArray[np.int64]) -> Words:
    """The nodes that together are what is left of `node`, in order."""
    if not node[BRANCH].any():
        return node[None]
    columns = sorted(each_bit(node[BRANCH]), key=ranks.__getitem__)
    masks = np.array([mask_of(column, node.shape[1]) for column in columns])
    nodes = np.repeat(node[None], len(columns), axis=0)
    nodes[:, CHOSEN] |= masks
    nodes[:, CANDIDATES] &= ~np.bitwise_or.accumulate(masks[::-1])[::-1]
    nodes[:, BRANCH] = 0
    return nodes


def split_off(nodes: Words, ranks: NDArray[np.int64]) -> tuple[Words, Words] | None:
    """Cut off the last branch, which tends to be the largest. None if there is only that."""
    last = nodes[-1]
    if len(nodes) == 1 and np.bitwise_count(last[BRANCH]).sum() < 2:
        return None
    kept, taken = nodes.copy(), last.copy()
    if last[BRANCH].any():
        column = mask_of(max(each_bit(last[BRANCH]), key=ranks.__getitem__), last.shape[1])
        kept[-1, CANDIDATES] &= ~column
        kept[-1, BRANCH] &= ~column
        taken[:BRANCH] ^= column
        taken[BRANCH] = 0
    taken[EXEMPT] = taken[CHOSEN]
    return kept if kept[-1, BRANCH].any() else kept[:-1], taken[None]


@kernel
def walk_to_a_leaf(tree: Tree, sample: Sample, hits: Words, budget: int) -> tuple[bool, int]:
    """Walk until the top node hits every row; it stays fresh.

    Returns whether it does, and the work done. `hits` is scratch: three masks over rows.
    """
    state, work = tree.state, 0
    state[KEPT] = state[DEPTH] + 1
    while state[DEPTH] >= 0 and work < budget:
        frame = tree.frames[state[DEPTH]]
        if state[FRESH]:
            is_leaf, spent = _examine(tree, sample, hits, frame)
            work += spent
            if is_leaf:
                return True, work
            state[FRESH] = False
        elif lowest_bit(frame[BRANCH]) >= 0:
            _push_branch(tree, frame)
        else:
            state[KEPT] = min(state[KEPT], state[DEPTH])
            state[DEPTH] -= 1
    return False, work


@kernel(inline=True)
def _push_branch(tree: Tree, frame: Words) -> None:
    column = lowest_bit(frame[BRANCH])
    for other in each_bit(frame[BRANCH]):
        column = other if tree.ranks[other] < tree.ranks[column] else column
    depth = tree.state[DEPTH] + 1
    child = tree.frames[depth]
    for mask in short_range(len(frame)):
        copy_mask(frame[mask], child[mask])
    set_bit(child[CHOSEN], column)
    drop_bits(child[CANDIDATES], frame[BRANCH])
    clear_mask(child[BRANCH])
    clear_bit(frame[BRANCH], column)
    tree.path[depth], tree.state[DEPTH], tree.state[FRESH] = column, depth, True


@kernel(inline=True)
def _examine(tree: Tree, sample: Sample, hits: Words, frame: Words) -> tuple[bool, int]:
    """Set the node's branch. Returns whether it is a leaf, and the work done."""
    words = (sample.state[ROWS] + 63) // 64
    unhit, once, private = hits[0, :words], hits[1, :words], hits[2, :words]
    _count_hits(sample, frame[CHOSEN], unhit, once)
    size = count_bits(frame[CHOSEN])
    work = 30 + size * (10 + words // 2 + 2 * frame.shape[1]) + count_bits(frame[CANDIDATES]) // 2
    for column in each_bit(frame[CHOSEN]):
        if not has_bit(frame[EXEMPT], column):
            for word in range(words):
                private[word] = once[word] & sample.columns[column, word]
            if lowest_bit(private) < 0:
                return False, work
            shared_bits(sample.rows, private, frame[CANDIDATES], tree.shared)
            drop_bits(frame[CANDIDATES], tree.shared)
    if lowest_bit(unhit) < 0:
        return True, work
    if size + 1 == tree.max_size:
        shared_bits(sample.rows, unhit, frame[CANDIDATES], frame[BRANCH])
    elif size < tree.max_size:
        work += (1 + frame.shape[1]) * _choose_branch(sample, unhit, frame)
    return False, work


@kernel(inline=True)
def _count_hits(sample: Sample, chosen: Words, unhit: Words, once: Words) -> None:
    for word in range(len(unhit)):
        unhit[word], once[word] = ALL, ZERO
    if sample.state[ROWS] & 63:
        unhit[-1] = (ONE << np.uint64(sample.state[ROWS] & 63)) - ONE
    for column in each_bit(chosen):
        promote_bits(unhit, once, sample.columns[column, : len(unhit)])


@kernel(inline=True)
def _choose_branch(sample: Sample, unhit: Words, frame: Words) -> int:
    """Branch on the unhit row with the fewest candidates. Returns how many rows were read."""
    best, fewest, read = 0, 64 * frame.shape[1] + 1, 0
    for number in each_bit(unhit):
        count, read = 0, read + 1
        for word in short_range(frame.shape[1]):
            count += popcount(sample.rows[number, word] & frame[CANDIDATES, word])
        best, fewest = number if count < fewest else best, min(count, fewest)
        if not count:
            break
    copy_mask(sample.rows[best], frame[BRANCH])
    keep_bits(frame[BRANCH], frame[CANDIDATES])
    return read
