from functools import partial

import pytest

from parsimon.testors.matrix import sources
from parsimon.testors.matrix.basic_matrix import basic_matrix


@pytest.fixture
def refining(monkeypatch):
    """Build every matrix by refinement, and treat a small table as a huge one would be.

    Its partitions are refined, cut in pieces and shared among many short jobs. The result takes
    the number of pairs that are then compared rather than refined further.
    """
    package = "parsimon.testors.matrix.refinement"
    monkeypatch.setattr(sources, "basic_matrix", partial(basic_matrix, refine=True))
    monkeypatch.setattr(f"{package}.comparer._SIZE_OF_A_PIECE", 8)
    monkeypatch.setattr(f"{package}.schedule._OBJECTS_IN_A_SHARE", 4)
    monkeypatch.setattr("parsimon.testors.running.workers.Workers.budget", lambda *_: 1)

    def compare_up_to(pairs):
        monkeypatch.setattr(
            f"{package}.comparer.Comparer.is_cheap", lambda _, partition: partition.pairs <= pairs
        )

    compare_up_to(3)
    return compare_up_to
