"""Examples 1 and 2 of the BR paper. Features count from 1, as they do there."""

import numpy as np
import pytest

from parsimon import minimal_hitting_sets
from parsimon.jit.bits import pack, unpack
from parsimon.jit.kernel import kernel
from parsimon.testors.problem import BUNDLES, make_found, make_problem
from parsimon.testors.published.br import br, make_stack
from parsimon.testors.published.feature_list import keeps_typical_rows, make_list, put, start_list
from parsimon.testors.published.walk import column_order
from parsimon.testors.running.jobs import METHODS
from parsimon.testors.running.set_text import named_sets

EXAMPLE_1 = ["100000010", "010001000", "000111101", "001010011", "100010001"]
EXAMPLE_2 = ["110000", "001011", "010111"]


def problem_of(rows):
    return make_problem(pack(np.array([[digit == "1" for digit in row] for row in rows])))


def list_of(features, candidates=()):
    order = np.array([*features, *candidates]) - 1
    listed = make_list(problem_of(EXAMPLE_1), order, len(features), len(order))
    start_list(listed)
    return listed


def digits(mask):
    return "".join(str(int(flag)) for flag in unpack(mask, 5))


@kernel
def is_exclusive(listed):
    size = listed.base
    return not (put(listed, size, size) and keeps_typical_rows(listed, size + 1))


@pytest.mark.parametrize(
    ("features", "acceptance", "compatibility"),
    [
        ([1, 2], "11001", "11001"),
        ([5, 6, 7, 8, 9], "11111", "11000"),
        ([1, 2, 8], "11011", "01011"),
    ],
)
def test_masks_of_example_1(features, acceptance, compatibility):
    listed = list_of(features)
    assert digits(listed.acceptance[len(features)]) == acceptance
    assert digits(listed.compatibility[len(features)]) == compatibility


def test_exclusive_features_of_example_1():
    assert is_exclusive(list_of([1, 2], [6]))
    assert not is_exclusive(list_of([1, 2], [8]))


def test_non_exclusive_and_typical_lists_of_example_1():
    listed = list_of([1], [2, 5, 6, 7, 8, 9])
    stack, found = make_stack(listed), make_found(problem_of(EXAMPLE_1), 10)
    br(listed, stack, 1, found, 1)
    assert list(listed.order[stack.lists[2, : stack.stops[2]]] + 1) == [7, 8]
    typical = named_sets(found.bundles[: found.totals[BUNDLES]], range(1, 10))
    assert list(typical) == [(1, 2, 5), (1, 2, 9)]


def test_sorting_of_example_1():
    order, first_row = column_order(problem_of(EXAMPLE_1), "br")
    assert list(np.flatnonzero(first_row) + 1) == [1, 8]
    assert list(order[:9] + 1) == [1, 8, 5, 9, 6, 2, 3, 4, 7]


@pytest.mark.parametrize("method", METHODS)
def test_example_1_has_14_typical_testors(method):
    family = [{j for j, digit in enumerate(row) if digit == "1"} for row in EXAMPLE_1]
    assert minimal_hitting_sets(family, method=method).count() == 14


def test_br_examines_the_subsets_of_example_2():
    problem = problem_of(EXAMPLE_2)
    listed = make_list(problem, np.arange(6), base=0, starters=2)
    stack, found = make_stack(listed), make_found(problem, 10)
    size, examined = 0, []
    while size >= 0 and "26" not in examined:
        first, *rest = stack.lists[size, stack.starts[size] : stack.stops[size]] + 1
        prefix = "".join(map(str, [*(listed.features[:size] + 1), first]))
        examined += [prefix] * (size == 0) + [f"{prefix}{feature}" for feature in rest]
        size, _ = br(listed, stack, size, found, 1)
    assert " ".join(examined) == "1 12 13 14 15 16 134 2 23 24 25 26"
    typical = named_sets(found.bundles[: found.totals[BUNDLES]], range(1, 7))
    assert sorted(typical) == [(1, 3, 4), (1, 5), (1, 6), (2, 3), (2, 5), (2, 6)]
