"""A grid over np.arange or np.linspace hands NumPy's scalars to every keyword."""

import gymnasium
import numpy as np
import pandas as pd
import pytest

import parsimon
from parsimon import takeover

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.integers(0, 20, (80, 4)), columns=["a", "b", "c", "class"])
LABELS, NUMBERS = np.where(X["a"] > X["class"], "up", "down"), X["a"] * 1.5 + X["b"]
XCS = {"population_size": 120, "learning_rate": 0.25, "ga_interval": 20, "ga_subsumption": True}
SEARCH = {"max_size": 3, "limit": 100, "n_jobs": 1, "time_limit": 120}


def saved(model, path):
    model.save(path)
    return parsimon.load_model(path)


def learnt(kind, y):
    return lambda path, **keywords: saved(kind(**keywords).fit(X, y), path).predict(X).tolist()


def solved(problem):
    return lambda _, **keywords: parsimon.solve(problem, **keywords).trials


def maze(path, **keywords):
    path.write_text("OOOO\nO.FO\nO..O\nOOOO\n")
    return parsimon.solve(f"maze:{path}", **keywords).mean_steps


def agent(path, episodes, **keywords):
    env = gymnasium.make("FrozenLake-v1", is_slippery=False)
    trained = parsimon.XCSAgent(**keywords).learn(env, episodes=episodes)
    return saved(trained, path).evaluate(env, episodes)


def read(path, **keywords):
    path.write_text("A title\n" + X.to_csv(index=False))
    return parsimon.read_table(path.rename(path.with_suffix(".csv")), **keywords).names


CALLS = {
    "rule list": (
        learnt(parsimon.XCSClassifier, LABELS),
        {**XCS, "trials": 500, "max_rules": 5, "max_tests": 2, "bins": 8, "memory_size": 50}
        | {"tournament_size": 3, "min_recall": 0.75, "random_state": 1},
    ),
    "scorecard": (
        learnt(parsimon.ScorecardClassifier, LABELS),
        {"max_terms": 4, "max_tests": 2, "min_recall": 0.75, "time_limit": 120, "random_state": 1},
    ),
    "regression": (
        learnt(parsimon.XCSRegressor, NUMBERS),
        {"max_rules": 3, "max_tests": 2, "max_terms": 2, "population_size": 120, "trials": 500}
        | {"compact": True, "random_state": 1},
    ),
    "selector": (
        lambda _, **keywords: parsimon.TypicalTestorSelector(**keywords).fit(X, LABELS).features_,
        {"max_features": 3, "max_loss": 0.125, "cv": 3, "effort": 0.5, "bins": 4, "pool": True}
        | {"default_cost": 0.5, "n_jobs": 1, "random_state": 1},
    ),
    "selector of a size": (
        lambda _, **keywords: parsimon.TypicalTestorSelector(**keywords).fit(X, LABELS).features_,
        {"n_features_to_select": 2, "tolerance": 2, "random_state": 1},
    ),
    "voting": (
        lambda _, **keywords: (
            parsimon.VotingTestorClassifier(**keywords).fit(X, LABELS).predict(X).tolist()
        ),
        {"n_testors": 3, "mismatches": 1, "separate": 0.75, "random_state": 1},
    ),
    "testors": (
        lambda path, **keywords: list(
            parsimon.typical_testors(X, LABELS, checkpoint=path, **keywords)
            .summary()
            .by_size.items()
        ),
        {**SEARCH, "bins": 10, "margin": 1},
    ),
    "keys": (lambda _, **keywords: sorted(parsimon.minimal_keys(X, **keywords)), SEARCH),
    "fuzzy": (lambda _, **keywords: list(parsimon.fuzzy_testors(X, LABELS, **keywords)), SEARCH),
    "select": (
        lambda _, **keywords: parsimon.select_features(X, NUMBERS, **keywords).best,
        {"top": 2, "separate": 0.75, "default_cost": 0.5, "target_tolerance": 4, "n_jobs": 1},
    ),
    "multiplexer": (solved("multiplexer:6"), {**XCS, "trials": 2000, "seed": 1, "noise": 0.125}),
    "function": (solved("function:sine"), {**XCS, "trials": 2000, "seed": 1, "condense": 100}),
    "maze": (maze, {**XCS, "episodes": 20, "seed": 1, "discount": 0.75, "max_steps": 50}),
    "agent": (agent, {**XCS, "episodes": 5, "replays": 2, "memory_size": 50, "random_state": 1}),
    "takeover": (lambda _, **keywords: takeover.expected_time(**keywords), {"n": 100, "s": 2}),
    "reading": (read, {"header": 2, "labelled": True}),
}


@pytest.mark.parametrize("types", [(np.int64, np.float64), (np.int16, np.float32)])
@pytest.mark.parametrize("name", CALLS)
def test_numpy_scalars_give_what_pythons_do(name, types, tmp_path):
    call, keywords = CALLS[name]
    like = {int: types[0], float: types[1], bool: np.bool_}
    scalars = {key: like[type(value)](value) for key, value in keywords.items()}
    assert call(tmp_path / "numpy", **scalars) == call(tmp_path / "python", **keywords)
