"""The kernels of multi-step XCS against plain Python, and against value iteration."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsimon import solve
from parsimon.jit.bits import unpack
from parsimon.jit.random import new_generator
from parsimon.xcs.conditions import level_count, new_features
from parsimon.xcs.learner import new_learner, no_rules, snapshot
from parsimon.xcs.multi_step.steps import learn_step, predict
from parsimon.xcs.settings import Settings

BITS, ACTIONS = 4, 3
FEATURES = new_features([2] * BITS, False, False)


def learner_with(seed, **changes):
    settings = Settings(**{"population_size": 60, "ga_interval": 2} | changes)
    return new_learner(FEATURES, ACTIONS, settings, new_generator(seed), no_rules(FEATURES))


def random_step(random):
    levels = (random.integers(2, size=BITS) + FEATURES["first"]).astype(np.int32)
    return levels, int(random.integers(ACTIONS)), float(random.random())


def experienced(seed, **changes):
    learner, random = learner_with(seed, **changes), np.random.default_rng(seed)
    for _ in range(80):
        learn_step(learner, *random_step(random), False, True)
    return learner, random


def action_set(learner, levels, action):
    rules = learner.population.rules
    matching = unpack(learner.conditions.bits, level_count(FEATURES))[:, levels].all(axis=1)
    return np.flatnonzero(matching & (rules["numerosity"] > 0) & (rules["action"] == action))


def naive_update(rules, payoff, gradient, settings):
    """The predictions, errors and fitnesses of an action set after one step."""
    rate = settings.learning_rate
    averaged = np.maximum(1 / (rules["experience"] + 1), rate)
    errors = rules["error"] + averaged * (abs(payoff - rules["prediction"]) - rules["error"])
    steps = rate * rules["fitness"] / rules["fitness"].sum() if gradient else averaged
    predictions = rules["prediction"] + steps * (payoff - rules["prediction"])
    excess = np.maximum(errors, 1e-30) / settings.error_threshold
    accuracies = np.where(excess < 1, 1, settings.accuracy_falloff * excess**-5.0)
    shares = accuracies * rules["numerosity"] / (accuracies @ rules["numerosity"])
    return predictions, errors, rules["fitness"] + rate * (shares - rules["fitness"])


@given(st.integers(0, 1000), st.booleans())
def test_a_step_updates_its_action_set_as_the_oracle_does_and_no_other_rule(seed, gradient):
    learner, random = experienced(seed, population_size=500)
    levels, action, payoff = random_step(random)
    learn_step(learner, levels, action, payoff, gradient, False)  # so that nothing needs covering
    rules, niche = learner.population.rules, action_set(learner, levels, action)
    before = rules.copy()
    learn_step(learner, levels, action, 1 - payoff, gradient, False)
    expected = naive_update(before[niche], 1 - payoff, gradient, Settings())
    for name, values in zip(("prediction", "error", "fitness"), expected, strict=True):
        assert rules[name][niche] == pytest.approx(values)
    assert (np.delete(rules, niche) == np.delete(before, niche)).all()


@given(st.integers(0, 1000), st.integers(1, 8))
def test_the_prediction_array_is_the_weighted_mean_and_changes_nothing(seed, power):
    learner, random = experienced(seed)
    (levels, *_), payoffs, before = random_step(random), learner.payoffs, snapshot(learner)
    best = predict(learner, levels, power)
    for action in range(ACTIONS):
        rules = learner.population.rules[action_set(learner, levels, action)]
        mean = (
            np.average(rules["prediction"], weights=rules["fitness"] ** power) if len(rules) else 0
        )
        assert payoffs[action] == pytest.approx(mean)
    assert best == payoffs.max()
    assert (snapshot(learner).rules == before.rules).all()


def test_neither_a_deleted_rule_nor_the_one_in_its_slot_gets_a_late_update():
    """So small a population that slots change hands at nearly every step."""
    learner, random = (
        learner_with(0, population_size=6, wildcard_rate=0.2),
        np.random.default_rng(0),
    )
    rules, bits, reused = learner.population.rules, learner.conditions.bits, 0
    for _ in range(2000):
        levels, action, payoff = random_step(random)
        before, conditions, niche = rules.copy(), bits.copy(), action_set(learner, levels, action)
        learn_step(learner, levels, action, payoff, False, True)
        dead, alive = before["numerosity"] == 0, rules["numerosity"] > 0
        reused += (dead & alive & (before["experience"] > 0)).sum()
        rewritten = (bits != conditions).any(axis=1) | (rules["action"] != before["action"])
        updated = np.flatnonzero(alive & (rules["experience"] > before["experience"] * ~dead))
        assert set(updated) <= set(action_set(learner, levels, action))
        assert set(updated) - set(np.flatnonzero(dead)) <= set(niche)
        assert not (rewritten & ~dead).any()
        assert (rules["experience"][dead & alive] <= 1).all()
    assert reused > 1000


@pytest.mark.parametrize("gradient", [False, True])
def test_without_wildcards_the_predictions_are_those_of_value_iteration(tmp_path, gradient):
    (tmp_path / "maze.txt").write_text("OOOOOO\nO..OFO\nO.OO.O\nO....O\nOOOOOO")
    specific = {"wildcard_rate": 0.0, "mutation_rate": 0.0, "crossover_rate": 0.0}
    solution = solve(
        f"maze:{tmp_path / 'maze.txt'}",
        episodes=1500,
        stop_when_solved=False,
        seed=0,
        gradient=gradient,
        **specific,
    )
    maze = solution.maze
    values = np.zeros(maze.moves.shape)
    for _ in range(50):
        values = np.where(maze.moves < 0, 1000, 0.7 * values.max(axis=1)[maze.moves])
    learnt = {(each.condition, each.action): each.prediction for each in solution.population}
    views = ["".join(map(str, bits)) for bits in maze.sensors]
    assert len(set(views)) == len(views)
    found = [[learnt[view, action] for action in range(8)] for view in views]
    assert np.array(found) == pytest.approx(values, rel=1e-3)
