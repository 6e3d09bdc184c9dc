"""CT-EXT (Sánchez Díaz and Lazo Cortés, 2007).

It goes depth first, adds each feature that hits a new row, and asks whether a list is typical only
once it is a testor. A testor is never extended.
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
def ct_ext(listed: FeatureList, found: Found, budget: int) -> tuple[int, int]:
    """Returns the list's size, below the base at the end, and the work done.

    `features[size]` is left as the next feature to try.
    """
    size, feature, work = listed.base, listed.base, 0
    while work < budget and not is_full(found):
        work += work_of_a_list(listed, size)
        if put(listed, size, feature):
            if not is_testor(listed, size + 1):
                size += size + 2 <= listed.max_size
            elif keeps_typical_rows(listed, size + 1):
                report(listed, size + 1, found)
        feature += 1
        while feature >= (len(listed.order) if size else listed.starters):
            size -= 1
            if size < listed.base:
                return size, work
            feature = listed.features[size] + 1
    listed.features[size] = feature
    return size, work
