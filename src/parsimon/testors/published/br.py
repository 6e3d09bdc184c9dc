"""BR (the paper's section 3).

A feature that is exclusive with a list is exclusive with every longer one (Proposition 6), so a
list is extended only with the features that were non-exclusive with its parent. TL is the stack
of those feature lists; the comments name the paper's steps.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel
from parsimon.jit.loops import short_range
from parsimon.testors.problem import Found, is_full
from parsimon.testors.published.feature_list import (
    FeatureList,
    is_testor,
    keeps_typical_rows,
    put,
    report,
    work_of_a_list,
)


class ListStack(NamedTuple):
    """TL. What may follow the first `size` features of L is `lists[size]`, from start to stop."""

    lists: NDArray[np.int64]
    starts: NDArray[np.int64]
    stops: NDArray[np.int64]


def make_stack(listed: FeatureList) -> ListStack:
    """Step 2: TL holds one list, of all the features."""
    depth, features = len(listed.features), len(listed.order)
    starts, stops = np.zeros((2, depth), np.int64)
    stack = ListStack(np.empty((depth, features), np.int64), starts, stops)
    stack.lists[listed.base] = np.arange(features)
    starts[listed.base], stops[listed.base] = listed.base, features
    return stack


@kernel
def br(
    listed: FeatureList, stack: ListStack, size: int, found: Found, budget: int
) -> tuple[int, int]:
    """Step 3. Returns the `size` of the stack's top, below the base at the end, and the work."""
    work = 0
    while size >= listed.base and work < budget and not is_full(found):
        feature = stack.lists[size, stack.starts[size]]  # a, b
        if size == 0 and feature >= listed.starters:  # c
            return -1, work
        put(listed, size, feature)  # d
        stack.starts[size] += 1  # e, f
        left = stack.stops[size] - stack.starts[size]
        work += (1 + left) * work_of_a_list(listed, size)
        if size == 0 and is_testor(listed, 1):  # c
            report(listed, 1, found)
            size -= left == 0
            continue
        non_exclusive = _sift(listed, stack, size + 1, found)  # g, h
        if left <= 1:  # i
            size -= 1
        elif non_exclusive > 1 and size + 3 <= listed.max_size:
            size += 1
    return size, work


@kernel(inline=True)
def _sift(listed: FeatureList, stack: ListStack, size: int, found: Found) -> int:
    """Report TypL(RL, L), and make LP = nonExcl(RL, L) the next list. Returns its length."""
    length = 0
    if size < listed.max_size:
        for place in short_range(stack.starts[size - 1], stack.stops[size - 1]):
            feature = stack.lists[size - 1, place]
            if put(listed, size, feature) and keeps_typical_rows(listed, size + 1):
                if is_testor(listed, size + 1):
                    report(listed, size + 1, found)
                else:
                    stack.lists[size, length] = feature
                    length += 1
    stack.starts[size], stack.stops[size] = 0, length
    return length
