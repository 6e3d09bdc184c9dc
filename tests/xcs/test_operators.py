"""Fitness, selection and deletion, against their published definitions."""

import numpy as np
import pytest
from scipy import stats

from parsimon.jit.random import new_generator
from parsimon.xcs.conditions import new_features, wildcards
from parsimon.xcs.learner import Snapshot, new_learner
from parsimon.xcs.operators.deletion import delete_one
from parsimon.xcs.operators.fitness import count_visit, update_fitness
from parsimon.xcs.operators.genetic import breed
from parsimon.xcs.operators.selection import select_by_roulette, select_by_tournament
from parsimon.xcs.population import add_copies, free_slot, new_population, new_rules
from parsimon.xcs.settings import Settings


def rules_with(**fields):
    rules = new_rules(len(fields["numerosity"]))
    for name, values in fields.items():
        rules[name] = values
    return rules


def everyone(rules):
    return np.arange(len(rules), dtype=np.int32)


def assert_drawn_by(weights, draw, draws=6000):
    counts = np.bincount([draw() for _ in range(draws)], minlength=len(weights))
    expected = draws * np.asarray(weights) / np.sum(weights)
    assert stats.chisquare(counts, expected).pvalue > 0.001


def parent_by(select, rules, generator, *sizes):
    """Gives the first and the second parent in turn."""

    def parents():
        while True:
            chosen = np.zeros(2, np.int32)
            select(rules, everyone(rules), *sizes, chosen, generator)
            yield from chosen

    return parents().__next__


def published_votes(rules):
    mean = rules["fitness"].sum() / rules["numerosity"].sum()
    each = rules["fitness"] / rules["numerosity"]
    weak = (rules["experience"] > 20) & (each < 0.1 * mean)
    return rules["niche_size"] * rules["numerosity"] * np.where(weak, mean / each, 1)


def test_relative_accuracy_is_weighted_by_numerosity():
    rules = rules_with(numerosity=[1, 6], fitness=[0.5, 0.5])
    population = new_population(rules)
    update_fitness(population, everyone(rules), np.array([1.0, 0.5]), 0.2)
    assert population.rules["fitness"] == pytest.approx([0.45, 0.55])


def test_niche_size_is_averaged_at_first_and_then_follows_the_learning_rate():
    rules = rules_with(numerosity=[4, 6], experience=[1, 50], niche_size=[2, 20])
    population = new_population(rules)
    count_visit(population, everyone(rules), 0.2)
    assert population.rules["niche_size"] == pytest.approx([6, 18])
    assert population.rules["experience"].tolist() == [2, 51]


def test_roulette_selects_on_fitness():
    rules, generator = rules_with(numerosity=[9, 1, 3], fitness=[0.1, 0.6, 0.3]), new_generator(0)
    assert_drawn_by(rules["fitness"], parent_by(select_by_roulette, rules, generator))


@pytest.mark.parametrize("size", [1, 2, 4, 5, 9])
def test_a_tournament_draws_copies_and_compares_fitness_per_copy(size):
    rules = rules_with(numerosity=[12, 1, 2, 4], fitness=[0.6, 0.2, 0.25, 0.5])
    generator = new_generator(size)
    not_best, neither = (18 / 19) ** size, (12 / 19) ** size
    tied = not_best - neither
    assert_drawn_by(
        [neither, 1 - not_best, tied / 3, 2 * tied / 3],
        parent_by(select_by_tournament, rules, generator, 19, size),
    )


def test_a_share_counts_micro_classifiers():
    def bred(**size):
        rules, features = (
            rules_with(numerosity=[12, 8], fitness=[0.5, 0.5]),
            new_features([2], 0, 0),
        )
        start = Snapshot(rules, wildcards(features, 2), 1)
        learner = new_learner(features, 1, Settings(ga_interval=0, **size), new_generator(0), start)
        for _ in range(200):
            learner.population.ledger["trials"] += 1
            assert breed(learner, everyone(rules), np.zeros(1, np.int32), 0.0)
            yield learner.parents.tolist()

    for share, size in ((0.4, 8), (0.001, 1)):
        assert list(bred(tournament_share=share)) == list(bred(tournament_size=size))
    assert list(bred(tournament_size=8)) != list(bred(tournament_size=7))


@pytest.mark.parametrize("uniform", [False, True])
def test_deletion_keeps_its_distribution_while_fitness_drifts(uniform):
    random, generator = np.random.default_rng(0), new_generator(0)
    rules = rules_with(
        numerosity=random.integers(2, 9, 70),
        fitness=random.uniform(0.002, 0.1, 70),
        niche_size=random.uniform(5, 40, 70),
        experience=random.integers(0, 40, 70),
    )
    population = new_population(rules, uniform_deletion=uniform)

    def delete_and_restore():
        slot = delete_one(population, generator)
        add_copies(population, slot, 1)
        return slot

    for _ in range(3):
        for _ in range(15):
            niche = random.choice(70, 6, replace=False).astype(np.int32)
            count_visit(population, niche, 0.2)
            update_fitness(population, niche, random.random(6), 0.2)
        votes = rules["numerosity"] if uniform else published_votes(population.rules)
        assert_drawn_by(votes, delete_and_restore)


def test_deleting_everything_frees_every_slot():
    population = new_population(rules_with(numerosity=[2] * 70, fitness=0.0, experience=99))
    assert free_slot(population) == 70
    generator = new_generator(0)
    deleted = [delete_one(population, generator) for _ in range(140)]
    assert sorted(deleted) == sorted(2 * list(range(70)))
    assert free_slot(population) == population.ledger["numerosity"] == 0
    assert not population.advocates.any()
