"""The updates and operators of XCSF, against their definitions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsimon.jit.bits import unpack
from parsimon.jit.random import new_generator
from parsimon.xcs.conditions import level_count, new_features, wildcards
from parsimon.xcs.functions.boxes import cover_box, mutate_box
from parsimon.xcs.functions.lines import INITIAL_VARIANCE, new_lines, start_line, update_line

seeds = st.integers(0, 999)


def learnt(design, targets, start, nlms_rate):
    """The weights of the second of two lines, after it has seen each row."""
    lines = new_lines(2, len(start), nlms_rate)
    start_line(lines, 1, start)
    for point, target in zip(design, targets, strict=True):
        update_line(lines, 1, point, target - lines.weights[1] @ point, len(start))
    assert not lines.weights[0].any()
    return lines.weights[1]


def random_case(seed, rows, size):
    random = np.random.default_rng(seed)
    design = np.c_[np.ones(rows), random.uniform(-1, 1, (rows, size - 1))]
    return np.ascontiguousarray(design), random.normal(size=rows), random.normal(size=size)


@given(seeds, st.integers(1, 30), st.integers(2, 6))
def test_rls_is_the_ridge_regression_about_the_inherited_weights(seed, rows, size):
    design, targets, start = random_case(seed, rows, size)
    gram = design.T @ design + np.eye(size) / INITIAL_VARIANCE
    best = start + np.linalg.solve(gram, design.T @ (targets - design @ start))
    assert learnt(design, targets, start, 0.0) == pytest.approx(best, abs=1e-6)


@given(seeds, st.floats(0.01, 1), st.integers(2, 6))
def test_nlms_takes_the_shortest_step_that_removes_its_share_of_the_error(seed, rate, size):
    design, targets, start = random_case(seed, 1, size)
    step = np.linalg.lstsq(design, rate * (targets - design @ start))[0]
    assert learnt(design, targets, start, rate) == pytest.approx(start + step)


@given(seeds, st.lists(st.integers(1, 130), min_size=1, max_size=4), st.floats(0.01, 2))
def test_covering_and_mutation_leave_a_box_round_the_input(seed, sizes, radius):
    features, generator = new_features(sizes, True, False), new_generator(seed)
    bins = np.random.default_rng(seed).integers(sizes)
    levels, [condition] = (features["first"] + bins).astype(np.int32), wildcards(features, 1)

    def sides():
        accepted = unpack(condition, level_count(features))
        for (first, missing), level in zip(features[["first", "missing"]], levels, strict=True):
            inside = first + np.flatnonzero(accepted[first : missing + 1])
            assert inside.tolist() == list(range(inside[0], inside[-1] + 1))
            assert inside[0] <= level <= inside[-1] < missing
            yield max(level - inside[0], inside[-1] - level)

    cover_box(condition, features, levels, radius, generator)
    assert (list(sides()) <= radius * np.array(sizes)).all()
    for _ in range(10):
        mutate_box(condition, features, levels, 0.7, False, generator)
        assert len(list(sides())) == len(sizes)
