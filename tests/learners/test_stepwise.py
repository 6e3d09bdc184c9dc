import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsimon.learners.stepwise import BARRED, PlainPenalty, Quadratic, best_subset

SEEDS = st.integers(0, 10**6)


def problem(seed):
    random = np.random.default_rng(seed)
    root = random.normal(size=(9, 6))
    return root.T @ root, 3 * random.normal(size=6), random.random(6) < 0.5


def solved(hessian, pull, held):
    coefficients = np.zeros(len(pull))
    coefficients[held] = np.linalg.solve(hessian[np.ix_(held, held)], pull[held])
    return coefficients, -coefficients @ pull / 2


@given(SEEDS, st.lists(st.integers(0, 5), max_size=6))
def test_sweeping_gives_what_solving_again_does(seed, toggles):
    hessian, pull, held = problem(seed)
    state = Quadratic.of(hessian, pull, held)
    for at in toggles:
        expected = state.loss + state.changes()[at]
        state = state.toggled(at)
        assert state.loss == pytest.approx(expected, abs=1e-7)
    coefficients, loss = solved(hessian, pull, state.held)
    assert state.coefficients == pytest.approx(coefficients, abs=1e-7)
    assert state.loss == pytest.approx(loss, abs=1e-7)


@given(SEEDS, st.integers(1, 6))
def test_no_add_drop_or_swap_betters_the_subset_found(seed, limit):
    hessian, pull, held = problem(seed)
    penalty = PlainPenalty(np.append(-BARRED, np.full(5, 0.5)), limit)
    found = best_subset(Quadratic.of(hessian, pull, held), penalty).held
    assert found[0]
    assert found.sum() <= limit

    def objective(held):
        return solved(hessian, pull, held)[1] + 0.5 * held.sum()

    for one in range(1, 6):
        for other in range(1, 6):
            near = found ^ np.isin(np.arange(6), [one, other])
            if near.sum() <= limit and abs(near.sum() - found.sum()) < 2:
                assert objective(near) > objective(found) - 1e-5
