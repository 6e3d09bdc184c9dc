from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsimon.data.bin_mapper import BinMapper, special_values, without_rare_categories
from parsimon.data.table import NominalColumn, NumericColumn, Table
from parsimon.models.conditions import condition_on


def table_of(column, labels=None):
    if not isinstance(column, NominalColumn):
        column = NumericColumn("x", np.array(column, float))
    rows = len(column.known)
    labels = np.arange(rows) % 2 if labels is None else labels
    target = NominalColumn("y", np.array(labels, np.int32), ("a", "b"))
    return Table((column,), target, np.arange(rows), "t")


@given(
    st.lists(st.integers(-3000, 3000), min_size=1, max_size=200),
    st.sampled_from([1, 10, 1000]),
    st.integers(2, 40),
)
def test_no_bin_is_empty_and_single_precision_crosses_no_cut(whole, divisor, bins):
    values = np.array(whole) / divisor
    mapper = BinMapper.fit(table := table_of(values), bins)
    codes = mapper.codes(table)[:, 0]
    assert set(codes) == set(range(mapper.bins[0].size))
    assert mapper.bins[0].size > 1 or len(set(whole)) == 1
    assert (mapper.codes(table_of(values.astype(np.float32)))[:, 0] == codes).all()


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=60))
def test_any_numbers_fill_their_bins(values):
    mapper = BinMapper.fit(table := table_of(values), 8)
    assert set(mapper.codes(table)[:, 0]) == set(range(mapper.bins[0].size))


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(1, 4)), min_size=2, max_size=80))
def test_weights_count_as_repeated_rows(pairs):
    values, weights = np.array(pairs).T
    table = table_of(values, values % 3 == 0)
    [weighted] = BinMapper.fit(replace(table, weights=weights.astype(float)), 8).bins
    [repeated] = BinMapper.fit(table.take(np.repeat(np.arange(len(table)), weights)), 8).bins
    assert weighted.cuts == repeated.cuts


def test_cuts_are_short_but_find_a_sharp_edge_and_a_common_value():
    values = np.random.default_rng(0).uniform(-20_000, 80_000, 3000)
    values[:400] = 0
    mapper = BinMapper.fit(table := table_of(values, values > 31_234))
    codes = mapper.codes(table)[:, 0]
    assert not set(codes[values > 31_234]) & set(codes[values <= 31_234])
    assert (codes == codes[0]).sum() == 400
    assert np.mean([cut % 1000 == 0 for cut in mapper.bins[0].cuts]) > 0.8


@pytest.mark.parametrize(
    ("real", "added", "codes"),
    [
        (range(20, 400), [-999], [-999]),
        (range(20, 400), [-99, 9998, 9999], [-99, 9998, 9999]),
        (range(-50, 50), [-999], [-999]),
        (range(30), [98, 99], [98, 99]),
        (range(1, 800), [-1] * 300, [-1]),
        ([*range(50)] * 20, [-9, -8, -7] * 3, [-9, -8, -7]),
        (range(18, 95), [99], []),
        (range(1, 1000), [], []),
        (range(-999, 0), [], []),
        ([*range(-2, 30)] * 9, [], []),
        ([1, 2, 3], [-1] * 20, []),
    ],
)
def test_codes_are_told_from_real_numbers(real, added, codes):
    table = table_of([*real, *added])
    assert special_values(table.features[0]) == codes
    mapper = BinMapper.fit(table)
    in_special_bins = np.isin(mapper.codes(table)[:, 0], mapper.bins[0].special_codes)
    assert (in_special_bins == np.isin([*real, *added], codes)).all()


@pytest.mark.parametrize(
    ("sizes", "kept"),
    [([9, 9, 1], "abc"), ([99, 99, 1], "ab"), ([999, 999, 5], "abc"), ([999, 1], "ab")],
)
def test_among_few_categories_a_rare_one_has_a_tiny_share_too(sizes, kept):
    column = NominalColumn("x", np.repeat(np.int32(range(len(sizes))), sizes), tuple("abc"))
    assert without_rare_categories(table_of(column)).features[0].categories == tuple(kept)


def test_rare_categories_of_many_count_as_missing():
    names = tuple(f"c{at}" for at in range(20))
    column = NominalColumn("x", np.r_[np.arange(20), [3] * 9, [7] * 4].astype(np.int32), names)
    table = without_rare_categories(table_of(column))
    assert table.features[0].categories == ("c3", "c7")
    assert "18 values" in table.notices[0]
    [bins] = BinMapper.fit(table).bins
    assert (bins.codes(column) == bins.codes(table.features[0])).all()
    condition = condition_on(bins, np.array([False, True, False]))
    assert (str(condition), condition.passes(column).sum()) == ("x = c7", 5)
