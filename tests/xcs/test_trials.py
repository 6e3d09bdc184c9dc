import numpy as np
import pytest

from parsimon.jit.bits import unpack
from parsimon.jit.random import new_generator
from parsimon.xcs.conditions import new_features, wildcards
from parsimon.xcs.learner import Snapshot, new_learner, no_rules, snapshot
from parsimon.xcs.population import new_rules
from parsimon.xcs.settings import Settings
from parsimon.xcs.single_step.problems import named_problem
from parsimon.xcs.trials import explore

FEATURES = new_features([2] * 6, False, False)
ZEROS = FEATURES["first"].astype(np.int32)[None]
NO_GA = 10**9


def learner_of(start=None, actions=1, **settings):
    start = start or no_rules(FEATURES)
    return new_learner(FEATURES, actions, Settings(**settings), new_generator(0), start)


@pytest.mark.parametrize("averaging", [True, False])
def test_early_updates_are_averages_and_later_ones_follow_the_learning_rate(averaging):
    learner, rewards = (
        learner_of(ga_interval=NO_GA, early_averaging=averaging),
        [1, 0, 0, 1, 1, 0, 1, 1.0],
    )
    explore(learner, ZEROS.repeat(8, axis=0), np.array(rewards)[:, None])
    prediction, error, fitness = 0, 0, 0.01
    for experience, reward in enumerate(rewards, 1):
        step = max(1 / experience, 0.2) if averaging else 0.2
        error += step * (abs(reward - prediction) - error)
        prediction += step * (reward - prediction)
        fitness += 0.2 * (1 - fitness)
    [rule] = snapshot(learner).rules
    assert rule[["prediction", "error", "fitness"]].item() == pytest.approx(
        (prediction, error, fitness)
    )


def test_covering_gives_every_action_a_rule():
    learner = learner_of(actions=5)
    explore(learner, ZEROS, np.zeros((1, 5)))
    assert sorted(snapshot(learner).rules["action"]) == [0, 1, 2, 3, 4]


def two_accurate_rules(experience):
    """One matches everything, and the other only a 0 in the first feature."""
    rules, bits = new_rules(2), wildcards(FEATURES, 2)
    rules["prediction"], rules["experience"] = 1, experience
    bits[1, 0] &= ~np.uint64(0b110)
    return Snapshot(rules, bits, 0)


@pytest.mark.parametrize(("experience", "numerosities"), [(30, [2]), (5, [1, 1])])
def test_action_set_subsumption_needs_experience(experience, numerosities):
    start = two_accurate_rules(experience)
    learner = learner_of(start, action_set_subsumption=True, ga_interval=NO_GA)
    explore(learner, ZEROS, np.ones((1, 1)))
    assert snapshot(learner).rules["numerosity"].tolist() == numerosities
    assert not (~snapshot(learner).bits[0]).any()


@pytest.mark.parametrize("subsumption", [True, False])
def test_an_accurate_general_rule_absorbs_children_only_with_ga_subsumption(subsumption):
    learner = learner_of(
        two_accurate_rules(30), ga_subsumption=subsumption, ga_interval=0, mutation_rate=0.3
    )
    explore(learner, ZEROS.repeat(10, axis=0), np.ones((10, 1)))
    rules = snapshot(learner).rules
    assert rules["numerosity"].sum() == 22
    assert (len(rules) == 2) == subsumption


@pytest.mark.parametrize(
    "settings",
    [
        {"population_size": 1},
        {"selection": "roulette", "deletion": "uniform"},
        {"mutation": "free", "crossover": "two-point", "exploration_rate": 0.5},
        {"tournament_size": 3, "action_set_subsumption": True},
    ],
)
def test_the_books_balance_after_many_trials(settings):
    learner = learner_of(actions=2, **{"population_size": 150} | settings)
    states, rewards = named_problem("multiplexer:6").draw(np.random.default_rng(0), 3000)
    explore(learner, states + ZEROS, rewards)
    population, (rules, bits, trials) = learner.population, snapshot(learner)
    living = population.rules["numerosity"] > 0
    assert trials == 3000
    assert rules["numerosity"].sum() == population.ledger["numerosity"]
    assert population.ledger["numerosity"] == learner.settings["population_size"]
    assert rules["fitness"].sum() == pytest.approx(population.ledger["fitness"])
    assert np.array_equal(unpack(population.alive, len(living)), living)
    index = unpack(learner.conditions.acceptors, len(living))
    assert np.array_equal(index.T[living], unpack(bits, 18))
    assert len(set(zip(bits[:, 0], rules["action"], strict=True))) == len(rules)
