"""Compile the way from a table to its matrix, and from the search's bundles to text."""

from typing import TYPE_CHECKING

from parsimon.jit.warm_ups import warm_up

if TYPE_CHECKING:
    from parsimon.data.encoded import EncodedTable

_COMPARING = ("testors", "keys", "select", "report")


def _two_rows() -> "EncodedTable":
    import numpy as np

    from parsimon.data.encoded import EncodedFeature, EncodedTable

    codes, rows = np.arange(2, dtype=np.int32), np.arange(2)
    feature = EncodedFeature("x", codes, rows)
    return EncodedTable((feature,), codes, ("a", "b"), "y", rows, "value", (), {}, ())


@warm_up(*_COMPARING)
def all_pairs() -> None:
    from parsimon.testors.matrix.basic_matrix import basic_matrix

    basic_matrix(_two_rows(), refine=False, n_jobs=1)


@warm_up()
def refinement() -> None:
    """Small tables do without it, so no command waits for it at the start."""
    from parsimon.testors.matrix.basic_matrix import basic_matrix
    from parsimon.testors.matrix.objects import distinct_objects
    from parsimon.testors.matrix.refinement.groups import in_a_row
    from parsimon.testors.matrix.refinement.partitions import Refiner, make_splitters

    table = _two_rows()
    basic_matrix(table, refine=True, n_jobs=1)
    objects, _ = distinct_objects(table)
    splitters = make_splitters(table, objects)
    for each in (splitters, splitters._replace(banded=~splitters.banded)):
        refiner = Refiner(objects, each)
        refiner.refine(refiner.whole, [0])
    in_a_row(*refiner.whole[:2], refiner.whole.members.copy())


@warm_up()
def direct_search() -> None:
    import numpy as np

    from parsimon.testors.search.direct import make_direct_table

    make_direct_table(np.arange(2, dtype=np.int32)[None], np.arange(2), 0, None)


@warm_up("keys")
def rows_for_keys() -> None:
    import numpy as np

    from parsimon.io.formats.plain_cells import coded_cells
    from parsimon.testors.matrix.repeats import first_equal_rows

    first_equal_rows(np.zeros((1, 1), np.int32))
    coded_cells(b"a,b\n", ",", 2, 1)


@warm_up("hitting-sets", *_COMPARING)
def absorption() -> None:
    import numpy as np

    from parsimon.testors.matrix.absorption import absorb

    absorb(np.arange(1, 5000, dtype=np.uint64)[:, None])  # enough to be sorted by keys


@warm_up("select", "report")
def counted_pairs() -> None:
    from parsimon.testors.matrix.differences import difference_counts

    difference_counts(_two_rows())


@warm_up()
def listed_sets() -> None:
    import numpy as np

    from parsimon.testors.running.set_text import cells_of, lines_of, named_sets

    bundles = np.array([[[0], [1]]], np.uint64)
    list(lines_of(bundles, cells_of(["x"])))
    list(named_sets(bundles, ["x"]))


@warm_up()
def fuzzy() -> None:
    from parsimon.testors.fuzzy import FuzzyTestors

    list(FuzzyTestors(_two_rows(), None, n_jobs=1))
