"""Refinement where being alike is transitive, so that every block is one group of objects.

Deep in the tree most groups have two or three members, and a loop over each would mostly be
mispredicted. So each pass runs over all the members, and has no branch.
"""

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel
from parsimon.jit.loops import short_range
from parsimon.testors.matrix.objects import Numbers

_FIRST, _ONE = np.uint32(1 << 31), np.uint32(1)
"""The first member of an old group is marked so."""


@kernel
def in_a_row(members: Numbers, blocks: Numbers, listed: Numbers) -> None:
    """List the members of the blocks, and so leave out those between them."""
    count = np.uint64(0)
    for index in short_range(len(blocks)):
        for place in short_range(blocks[index, 0], blocks[index, 1]):
            listed[count] = members[place]
            count += np.uint64(1)


@kernel
def append_codes(
    listed: Numbers, codes: NDArray[np.int32], radix: int, scale: int, joint: Numbers
) -> None:
    """Multiply each member's joint code by `scale`, and add its own code as a digit of `radix`.

    A missing cell takes the highest digit. Alone in a loop, many reads are under way at once.
    """
    highest = np.uint32(radix - 1)
    for place in short_range(len(listed)):
        joint[place] = joint[place] * scale + min(np.uint32(codes[listed[place]]), highest)


@kernel
def number_groups(count: int, blocks: Numbers, latest: Numbers, scratch: Numbers) -> int:
    """Give each of `count` members the number of its new group, from 1. Returns the last number.

    `latest` has room for each joint code's most recent group. The first row of `scratch` holds
    those codes, and gets each member's group. The second gets each group's size.
    """
    groups, sizes, start = scratch[0], scratch[1], np.uint64(0)
    for index in short_range(len(blocks)):
        groups[start] |= _FIRST
        start += np.uint64(blocks[index, 1] - blocks[index, 0])
    latest[:], sizes[: count + 1] = 0, 0
    made = before = np.uint32(0)
    for place in short_range(count):
        before, code = made if groups[place] & _FIRST else before, groups[place] & (_FIRST - _ONE)
        is_new = latest[code] <= before
        made = np.uint32(made + is_new)
        group = made if is_new else latest[code]
        latest[code], groups[place] = group, group
        sizes[group] += 1
    return np.int64(made)  # type: ignore[return-value]


@kernel
def keep_groups(
    listed: Numbers,
    scratch: Numbers,
    made: int,
    rivals_start: NDArray[np.int64],
    members: Numbers,
    blocks: Numbers,
) -> tuple[int, int, int]:
    """Write the groups that hold two classes. Returns their number, members and pairs.

    `members` and `blocks` each need a spare place, to which all the others go.
    """
    groups, sizes = scratch[0], scratch[1]
    kept, end, spare = np.uint64(0), np.uint32(0), np.uint32(len(members) - 1)
    for group in short_range(1, made + 1):
        size = sizes[group]
        blocks[kept, 0], blocks[kept, 1] = end, end + size
        sizes[group] = end if size > 1 else spare
        kept += np.uint64(size > 1)
        end = np.uint32(end + size * (size > 1))
    for place in short_range(len(listed)):
        group = groups[place]
        members[sizes[group]] = listed[place]
        sizes[group] += 1
    return _keep_rivals(members, blocks[:kept], rivals_start)


@kernel(inline=True)
def _keep_rivals(
    members: Numbers, blocks: Numbers, rivals_start: NDArray[np.int64]
) -> tuple[int, int, int]:
    kept = total = pairs = 0
    for index in short_range(len(blocks)):
        start, stop = blocks[index, 0], blocks[index, 1]
        is_mixed = members[stop - 1] >= rivals_start[members[start]]
        block, size = blocks[np.uint64(kept)], np.int64(stop - start) * is_mixed
        block[0], block[1], block[2], block[3] = start, stop, start, stop
        kept, total, pairs = kept + is_mixed, total + size, pairs + size * (size - 1) // 2
    return kept, total, pairs
