import numpy as np
import pytest

from parsimon import InputError, solve
from parsimon.xcs.runs import RunLimits
from parsimon.xcs.solving import run_maker

BOUNDS = [(100, 300), (-2, 0), (0, 1e-3)]


def tent(points):
    return 500 + abs(points[:, 0] - 170) + 20 * points[:, 1] + 1e4 * points[:, 2]


def naive_prediction(boxes, point):
    """The fitness-weighted mean of the boxes that hold the point, or else the nearest box's."""
    edges = np.array([box.bounds for box in boxes])
    gaps = (np.clip(point, edges[..., 0], edges[..., 1]) - point) / np.ptp(BOUNDS, axis=1)
    distances = (gaps**2).sum(axis=1)
    values = np.array([box.intercept + point @ box.slopes for box in boxes])
    if distances.min() > 0:
        return values[np.isclose(distances, distances.min())]
    fitness = [box.fitness for box in boxes] * (distances == 0)
    return np.array([np.average(values, weights=fitness)])


@pytest.mark.parametrize(
    ("problem", "update", "most"),
    [("crossed-ridge", "rls", 0.005), ("sine", "rls", 0.012), ("crossed-ridge", "nlms", 0.015)],
)
def test_the_benchmarks_are_learnt(problem, update, most):
    found = solve(f"function:{problem}", seed=0, update=update)
    assert (found.trials, found.complete) == (100_000, True)
    assert found.mae < most < found.curve[0].mae
    assert sum(box.numerosity for box in found.population) == 2000


def test_the_benchmarks_are_the_published_functions():
    ridge, sine = (
        solve(f"function:{name}", trials=1).function for name in ("crossed-ridge", "sine")
    )
    points = np.array([[0, 0], [0, 1], [0.9, 0.1], [0.125, 0.125]])
    assert ridge.compute(points[:3]) == pytest.approx([1.25, 1, np.exp(-0.5)])
    assert sine.compute(points) == pytest.approx([0, 0, 0, 1])
    assert (ridge.bounds.tolist(), sine.bounds.tolist()) == ([[-1, 1]] * 2, [[0, 1]] * 2)


@pytest.mark.parametrize("trials", [20, 5000])
def test_a_prediction_follows_from_the_listed_rules(trials):
    found = solve(tent, bounds=BOUNDS, trials=trials, population_size=200, seed=0)
    points, boxes = found.function.draw(np.random.default_rng(1), 100)[0], found.population
    for point, predicted in zip(points, found.predict(points), strict=True):
        assert np.isclose(naive_prediction(boxes, point), predicted, 1e-9).any()


def test_an_own_function_is_learnt_in_its_own_units():
    found = solve(tent, bounds=BOUNDS, trials=30_000, seed=0)
    assert found.problem == "function:tent"
    assert found.solved_at and found.mae < 0.2
    best = found.population[0]
    assert np.abs(best.slopes) == pytest.approx([1, 20, 1e4], rel=0.05)
    assert found.predict([[1e9, -np.inf, 0]]) == found.predict([[300, -2, 0]])


@pytest.mark.parametrize("inputs", [1, 12])
def test_few_or_many_inputs_need_no_settings(inputs):
    found = solve(
        lambda x: abs(x[:, 0]) + x.sum(1), bounds=[(-1, 1)] * inputs, trials=20_000, seed=0
    )
    assert found.mae < 0.03


def test_condensation_leaves_few_rules_and_much_the_same_error():
    full, condensed = (solve("function:sine", seed=0, condense=n) for n in (0, 50_000))
    assert len(condensed.population) < len(full.population) / 4
    assert {box.bounds for box in condensed.population} <= {box.bounds for box in full.population}
    assert condensed.mae < 1.3 * full.mae


def test_noise_reaches_the_rules_but_not_the_check():
    found = solve(lambda x: 10 * x[:, 0], bounds=[(0, 1)], trials=20_000, noise=0.05, seed=0)
    assert np.median([box.error for box in found.population]) == pytest.approx(0.4, abs=0.15)
    assert found.mae < 0.15


def test_a_seed_fixes_the_run():
    first, again, other = (solve("function:sine", trials=3000, seed=seed) for seed in (1, 1, 2))
    assert first.population == again.population != other.population


def test_a_time_limit_leaves_a_partial_run():
    found = solve("function:sine", time_limit=1e-9)
    assert 0 < found.trials < 2000
    assert not found.complete


def test_a_run_outlives_ctrl_c():
    def interrupt(share, state):
        raise KeyboardInterrupt

    run = run_maker("function:sine")(0, {})
    assert run.population == []
    with pytest.raises(KeyboardInterrupt):
        run.go(RunLimits(), progress=interrupt)
    assert (run.trials, run.complete) == (2000, False)
    assert run.mae < 0.3


@pytest.mark.parametrize(
    ("problem", "options", "message"),
    [
        ("function:sin", {}, "function:sine"),
        ("function:sine", {"bounds": BOUNDS}, "must be a Python function"),
        ("function:sine", {"update": "sgd"}, "rls, nlms"),
        ("function:sine", {"nlms_rat": 0.1}, "nlms_rate"),
        ("function:sine", {"episodes": 3}, "no episodes"),
        (tent, {"bounds": BOUNDS, "rewards": tent}, "or rewards"),
        (tent, {"bounds": [(1, 0)]}, "the least first"),
        (tent, {"bounds": [(0, 1), (0,)]}, "a pair"),
        (tent, {"bounds": [(0, 1)] * 51}, "1 to 50 inputs"),
        (tent, {"bounds": [(0, 1)] * 50, "population_size": 10**6}, "2 GB"),
        (np.sum, {"bounds": BOUNDS}, "a point in each row"),
        (lambda x: np.where(x > 0.5, np.nan, x), {"bounds": (0, 1)}, r"is nan at \[0\.[5-9]"),
    ],
)
def test_bad_input_is_named(problem, options, message):
    with pytest.raises(InputError, match=message):
        solve(problem, **options)


@pytest.mark.parametrize("points", [[0.5, 0.5], [["a", "b"]], [[0.5, np.nan]]])
def test_bad_points_are_refused(points):
    with pytest.raises(InputError, match="points must"):
        solve("function:sine", trials=1).predict(points)
