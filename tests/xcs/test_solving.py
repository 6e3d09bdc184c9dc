import itertools
import statistics

import numpy as np
import pytest

from parsimon import InputError, solve
from parsimon.xcs.single_step.problems import named_problem


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("multiplexer:11", lambda bits: bits[3 + int("".join(map(str, bits[:3])), 2)]),
        ("parity:5", lambda bits: sum(bits) % 2),
        ("parity:3/9", lambda bits: sum(bits[:3]) % 2),
        ("count-ones:6", lambda bits: int(sum(bits) >= 4)),
    ],
)
def test_a_problem_rewards_its_answer(name, answer):
    states, rewards = named_problem(name).draw(np.random.default_rng(0), 200)
    assert rewards.tolist() == [[1 - answer(row), answer(row)] for row in states.tolist()]


@pytest.mark.parametrize(
    ("name", "trials"),
    [
        ("multiplexer:11", 15_000),
        ("multiplexer:20", 50_000),
        ("parity:5", 30_000),
        ("count-ones:7", 30_000),
    ],
)
def test_the_defaults_master_a_problem(name, trials):
    runs = [solve(name, trials=2 * trials, seed=seed) for seed in range(5)]
    assert statistics.median(run.solved_at or np.inf for run in runs) <= trials
    assert all(run.trials == run.solved_at == run.curve[-1].trials for run in runs)


def test_the_optimal_rules_take_over():
    run = solve("multiplexer:6", trials=20_000, stop_when_solved=False, seed=0)
    optimal = {
        f"{address:02b}{'#' * address}{value}{'#' * (3 - address)}"
        for address in range(4)
        for value in "01"
    }
    assert {rule.condition for rule in run.population[:16]} == optimal
    assert run.solved_at < run.trials == 20_000


def test_a_seed_fixes_the_run():
    first, again, other = (solve("multiplexer:11", trials=2500, seed=seed) for seed in (1, 1, 2))
    assert first.population == again.population != other.population
    assert (first.solved_at, first.trials) == (None, 2500)


def test_noise_shows_in_the_errors():
    run = solve("multiplexer:6", trials=10_000, noise=0.1, stop_when_solved=False, seed=0)
    assert 0.04 < statistics.mean(rule.error for rule in run.population[:16]) < 0.1


def payoffs(states):
    return np.where(np.arange(3) == np.maximum(states[:, 0], states[:, 1])[:, None], 50, -10)


STATES = np.array(list(itertools.product(range(3), repeat=3)))


@pytest.mark.parametrize(
    ("states", "rewards"),
    [
        (STATES, payoffs(STATES)),
        (STATES, payoffs),
        (lambda random, count: random.integers(0, 3, (count, 3)), payoffs),
    ],
)
def test_own_states_and_rewards(states, rewards):
    run = solve(states, rewards, seed=0)
    assert run.predict(STATES).tolist() == payoffs(STATES).argmax(axis=1).tolist()
    assert round(run.population[0].prediction) in (-10, 50)
    assert run.predict([[2, 0, 99], [2, 0, -1]]).shape == (2,)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["multiplexor:6"], {}, "Did you mean 'multiplexer'"),
        (["multiplexer:12"], {}, "one of 3, 6, 11, 20"),
        (["parity:0"], {}, "from 1 to"),
        (["parity:3"], {"trials": 0}, "trials must be"),
        (["parity:3"], {"noise": -1}, "noise must be"),
        (["parity:3"], {"seed": -1}, "seed must be"),
        (["parity:3"], {"learning_rat": 0.1}, "Did you mean 'learning_rate'"),
        (["parity:3", payoffs], {}, "its own rewards"),
        ([STATES], {}, "need rewards"),
        ([STATES / 2, payoffs], {}, "whole numbers"),
        ([STATES, np.ones(27)], {}, "a column for each action"),
        ([STATES, np.ones((5, 2))], {}, "27 states but 5 rows"),
    ],
)
def test_bad_input_is_named(arguments, options, message):
    with pytest.raises(InputError, match=message):
        solve(*arguments, **options)
