import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsimon import minimal_keys, typical_testors
from parsimon.testors.matrix.race import Race
from tests.testors import oracle
from tests.testors.tables import cases


@pytest.fixture
def directly(refining, monkeypatch):
    """Give up the matrix as soon as the twins are known."""
    monkeypatch.setattr(Race, "_patience", 0)
    monkeypatch.setattr("parsimon.testors.matrix.race._SHARE_BEFORE_DIRECT", 1e-9)


@settings(max_examples=120)
@given(cases(paddings=[0, 0, 61]), st.integers(1, 5), st.sampled_from([1, 3]), st.booleans())
def test_the_testors_are_those_of_brute_force(directly, case, max_size, n_jobs, plain):
    if plain:
        missing = case.missing.replace("ignore", "value")
        case = case._replace(criterion="equality", target_tolerance=None, missing=missing)
    found = typical_testors(case.table, **case.keywords, max_size=max_size, n_jobs=n_jobs)
    expected = oracle.hitting_sets(case.basic_rows, 1, max_size)
    assert sorted(found) == sorted(tuple(f"x{column}" for column in each) for each in expected)
    assert not plain or found.basic_matrix.direct
    assert found.basic_matrix.unseparated_pairs == sum(
        not row for row in case.rows_by_pair.values()
    )
    assert found.estimate().count == len(expected)


def test_a_checkpoint_goes_on_with_it(directly, tmp_path):
    cells = np.random.default_rng(0).integers(0, 12, (40, 12))
    search = {"max_size": 3, "n_jobs": 1, "checkpoint": tmp_path / "saved"}
    expected = minimal_keys(cells, max_size=3, method="br").count()

    def stop(share, words):
        if "found" in words:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("parsimon.testors.running.gauge._QUIET_SECONDS", 0)
        minimal_keys(cells, progress=stop, **search).count()
    found = minimal_keys(cells, **search)
    assert found.count() == expected > 0
    assert found.basic_matrix.direct


def test_a_wide_table_is_searched_so_by_itself():
    cells = np.random.default_rng(0).integers(0, 400, (6000, 100))
    found = minimal_keys(cells, max_size=3, n_jobs=1)
    triples = [[int(name[1:]) for name in each] for each, _ in zip(found, range(5), strict=False)]
    assert found.basic_matrix.direct
    assert [len(np.unique(cells[:, each], axis=0)) for each in triples] == [6000] * 5
