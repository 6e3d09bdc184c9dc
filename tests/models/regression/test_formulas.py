import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsimon import InputError
from parsimon.models.regression.formulas import Formula, Range

NAMES = ["a", "b - c", "b", "2020", "-x", "3 × y", "p + 1"]
SIZES = st.sampled_from([1.0, -1.0, 2.5, -3e-7, 1e20])


def name(words):
    if words not in NAMES:
        raise InputError(f"no column {words}")
    return words


@given(st.just(0.0) | SIZES, st.lists(st.tuples(SIZES, st.sampled_from(NAMES)), max_size=4))
def test_a_formula_reads_back_as_it_was(intercept, terms):
    formula = Formula(intercept, tuple(terms))
    assert Formula.from_text(str(formula), name) == formula


def test_no_zero_constant_or_coefficient_of_1_is_printed_but_both_are_read():
    formula = Formula(0.0, ((-1.0, "a"), (1.0, "b"), (2.0, "a")))
    assert str(formula) == "-a + b + 2 × a"
    assert Formula.from_text("0 - 1 × a + 1 * b + 2*a", name) == formula
    with pytest.raises(InputError, match="no column z"):
        Formula.from_text("2 + z", name)


@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=9))
def test_a_range_holds_its_values_closely(values):
    low, high, fill = Range.of(np.array(values))
    assert low <= min(values) <= max(values) <= high
    assert low <= fill <= high
    assert high - low <= 1.03 * np.ptp(values) or not np.ptp(values)


def test_a_range_quotes_no_row():
    assert Range.of(np.array([18_311.27, 52_480.5, 731_954.13])) == (18_000, 732_000, 52_000)
