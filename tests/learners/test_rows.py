import numpy as np

from parsimon.learners.rows import capped_rows


def test_a_cap_on_rows_cuts_only_the_large_classes():
    labels = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [500, 10, 200]))
    assert np.bincount(labels[capped_rows(labels, 210)]).tolist() == [100, 10, 100]
    assert len(capped_rows(labels, 1000)) == 710
