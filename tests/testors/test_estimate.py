import pytest

from parsimon import minimal_hitting_sets
from tests.testors.matrices import random_family


def test_a_short_search_is_exact(tmp_path):
    found = minimal_hitting_sets(random_family(20, 20, 0.4))
    estimate, summary = found.estimate(), found.write(tmp_path / "sets")
    assert estimate.exact
    assert estimate.low == estimate.count == estimate.high == summary.count
    assert estimate.output_bytes == (tmp_path / "sets").stat().st_size


def test_a_product_of_long_searches_is_sampled():
    family = random_family(100, 76, 0.45)
    found = minimal_hitting_sets([*family, *({100 + item for item in row} for row in family)])
    estimate, count = found.estimate(), found.count()
    assert not estimate.exact
    assert estimate.count == pytest.approx(count, rel=0.4)
    assert count / 3 < estimate.low < estimate.count < estimate.high < 3 * count
