"""The operators that a setting chooses, and the user's own."""

from collections import Counter

import numpy as np
import pytest
from numba import njit
from sklearn.datasets import load_iris

from parsimon import InputError, XCSClassifier, solve
from parsimon.jit.bits import unpack
from parsimon.jit.random import new_generator
from parsimon.xcs.conditions import new_features, wildcards
from parsimon.xcs.operators.variation import cover, cross_at_points, mutate_freely

FEATURES = new_features([2] * 30, False, False)
ZEROS = FEATURES["first"].astype(np.int32)
RUN = {"trials": 3000, "seed": 0, "stop_when_solved": False}


def text(condition):
    accepted = unpack(condition, 90).reshape(30, 3).tolist()
    return "".join("#" if all(each) else str(each.index(True)) for each in accepted)


@pytest.mark.parametrize(("points", "kinds"), [(1, 29), (2, 1 + 30 * 31 // 2)])
def test_crossover_swaps_one_stretch_and_may_choose_any(points, kinds):
    generator, seen = new_generator(0), set()
    for _ in range(10 * kinds):
        first, second = wildcards(FEATURES, 2)
        cover(first, FEATURES, ZEROS, 0.0, generator)
        cross_at_points(first, second, FEATURES, points, generator)
        assert text(second) == text(first).translate(str.maketrans("0#", "#0"))
        assert "0" not in text(first).strip("0" if points == 2 else "").lstrip("0")
        seen.add(text(first))
    assert 0.97 * kinds < len(seen) <= kinds


@pytest.mark.parametrize(("wildcard_rate", "others"), [(0.0, "1#"), (1.0, "01")])
def test_free_mutation_turns_a_symbol_into_either_of_the_others(wildcard_rate, others):
    generator, symbols = new_generator(0), Counter()
    for [condition] in wildcards(FEATURES, 200)[:, None]:
        cover(condition, FEATURES, ZEROS, wildcard_rate, generator)
        mutate_freely(condition, FEATURES, 0.4, generator)
        symbols.update(text(condition))
    assert [symbols[each] / 6000 for each in others] == pytest.approx([0.2, 0.2], abs=0.02)


@pytest.mark.parametrize(
    "setting",
    [
        {"crossover": "one-point"},
        {"crossover": "two-point"},
        {"mutation": "free"},
        {"exploration_rate": 0.5},
    ],
    ids=str,
)
def test_each_variant_learns_in_its_own_way_and_keeps_no_rule_twice(setting):
    run, usual = solve("multiplexer:11", seed=0, **setting), solve("multiplexer:11", seed=0)
    assert run.solved_at <= 30_000
    assert run.curve[0] != usual.curve[0]
    assert len({rule[:2] for rule in run.population}) == len(run.population)
    X, y = load_iris(return_X_y=True)
    assert XCSClassifier(random_state=0, trials=2000, **setting).fit(X, y).score(X, y) > 0.93


def test_greedy_exploration_tries_the_best_action_most():
    rules = solve("multiplexer:6", exploration_rate=0.1, **RUN).population
    assert np.average([e.prediction for e in rules], weights=[e.experience for e in rules]) > 0.8


@njit
def pins_the_first_bit(condition, state, rate):
    condition[:] = True
    condition[0, 1 - state[0]] = False


def swaps_at_random(first, second):
    for feature in range(len(first)):
        if np.random.random() < 0.5:
            for value in range(first.shape[1]):
                kept = first[feature, value]
                first[feature, value], second[feature, value] = second[feature, value], kept


def least_fit(rules):
    worst = 0
    for at in range(len(rules)):
        worst = at if rules[at].fitness < rules[worst].fitness else worst
    return worst


def test_an_own_mutation_makes_the_children():
    rules = solve("multiplexer:6", mutation=pins_the_first_bit, **RUN).population
    assert {rule.condition for rule in rules[:4]} == {"0#####", "1#####"}


@pytest.mark.parametrize("problem", ["multiplexer:6", "function:sine"])
def test_a_seed_fixes_an_own_operators_draws_across_a_resume(problem):
    whole = solve(problem, crossover=swaps_at_random, **RUN)
    first = solve(problem, crossover=swaps_at_random, **RUN | {"trials": 1234})
    assert solve(problem, resume=first, **RUN).population == whole.population
    assert whole.population != solve(problem, **RUN).population
    assert whole.settings.to_dict()["crossover"] == "swaps_at_random"


def test_an_own_selection_and_deletion_choose():
    def error(**operator):
        return (
            solve("multiplexer:11", **RUN | {"trials": 10_000}, **operator).curve[-1].system_error
        )

    assert error(selection=least_fit) > 0.2 > error()
    usual, own = (
        solve("multiplexer:11", deletion=e, **RUN).population for e in ("vote", least_fit)
    )
    assert sum(rule.numerosity for rule in own) == 1000
    assert min(rule.fitness for rule in own) > 100 * min(rule.fitness for rule in usual)


def empties(condition, state, rate):
    condition[0, 0] = condition[0, 1] = False


@pytest.mark.parametrize(
    ("operator", "message"),
    [
        ({"crossover": least_fit}, r"function crossover\(first, second\)"),
        ({"selection": lambda rules: rules[0].fitnes}, "Numba cannot compile"),
        ({"selection": lambda rules: 0.5}, "returns float64"),
        ({"selection": lambda rules: len(rules)}, "no index"),
        ({"selection": lambda rules: rules[10**6].action}, "your own selection"),
        ({"mutation": empties}, "accepts no value"),
    ],
)
def test_a_wrong_operator_is_named(operator, message):
    with pytest.raises((InputError, IndexError), match=message):
        solve("multiplexer:6", **operator)
