"""LEX (Santiesteban-Alganza and Pons-Porrata, 2003).

It keeps a list in which no feature is redundant, and tries each later feature in turn. When the
last feature fits, the list ends in a run of neighbours, and nothing within that run can be a new
typical testor: LEX jumps to the gap before it.
"""

from parsimon.jit.kernel import kernel
from parsimon.testors.problem import Found, is_full
from parsimon.testors.published.feature_list import (
    FeatureList,
    is_testor,
    keeps_typical_rows,
    put,
    report,
    work_of_a_list,
)


@kernel
def lex(listed: FeatureList, found: Found, budget: int) -> tuple[int, int]:
    """Returns the list's size, below the base at the end, and the work done.

    `features[size]` is left as the next feature to try.
    """
    size, feature, last, work = listed.base, listed.base, len(listed.order) - 1, 0
    while work < budget and not is_full(found):
        work += work_of_a_list(listed, size)
        irredundant = put(listed, size, feature) and keeps_typical_rows(listed, size + 1)
        testor = irredundant and is_testor(listed, size + 1)
        if testor:
            report(listed, size + 1, found)
        if feature < last:
            size += irredundant and not testor and size + 2 <= listed.max_size
        else:
            size = _before_gap(listed, size) if irredundant else size - 1
            if size < listed.base:
                return size, work
            feature = listed.features[size]
        feature += 1
        if size == 0 and feature >= listed.starters:
            return -1, work
    listed.features[size] = feature
    return size, work


@kernel(inline=True)
def _before_gap(listed: FeatureList, place: int) -> int:
    """The place of the last feature that is not followed by its neighbour."""
    while place > listed.base and listed.features[place] == listed.features[place - 1] + 1:
        place -= 1
    return place - 1
