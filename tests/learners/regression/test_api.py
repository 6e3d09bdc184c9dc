from dataclasses import replace

import numpy as np
import pytest

from parsimon import InputError
from parsimon.learners.regression import training
from parsimon.learners.regression.api import learn_regression_rules
from parsimon.models.model import Interrupted
from tests.learners.regression.examples import houses, r_squared, table_of


def learn(table, **options):
    return learn_regression_rules(table, **{"random_state": 0, "trials": 2000} | options)


def uniform(rows, columns, seed=0):
    return np.random.default_rng(seed).uniform(0, 10, (columns, rows))


def texts(model):
    return [rule.text for rule in model.rules]


def test_a_linear_target_gives_its_formula_and_nothing_else():
    a, b, c = uniform(200, 3)
    assert texts(learn(table_of(2 + 3 * a - 0.5 * b, a=a, b=b, c=c))) == [
        "ELSE y = 2 + 3 × a - 0.5 × b"
    ]


@pytest.mark.parametrize("rows", [300, 3000])
def test_two_exact_pieces_are_found_with_their_threshold(rows):
    a, b, c = uniform(rows, 3)
    table = table_of(np.where(a > 6.123, 40 + 2 * b, 1 - 3 * c), a=a, b=b, c=c)
    model = learn(table)
    assert {str(rule.formula) for rule in model.rules} == {"40 + 2 × b", "1 - 3 × c"}
    assert len(model.rules) == 2
    assert model.predict(table) == pytest.approx(table.target.values)


@pytest.mark.parametrize("compact", [True, False])
def test_categories_gaps_and_interactions_are_learnt(compact):
    model = learn(houses(500), compact=compact)
    assert r_squared(model, houses(2000, seed=1)) > 0.93
    assert len(model.rules) <= 8 if compact else len(model.rules) > 20
    assert model.importances().get("luck", 0) < 0.01


def test_noise_gives_next_to_nothing():
    def noise(rows, seed):
        y, *columns = uniform(rows, 11, seed)
        code = np.random.default_rng(seed).integers(60, size=rows).astype(str)
        return table_of(y, kind=code, **{f"x{at}": each for at, each in enumerate(columns)})

    model = learn(noise(300, 0))
    assert len(model.rules) <= 2
    assert r_squared(model, noise(2000, 1)) > -0.08


def test_a_product_is_found_among_many_columns():
    def product(rows, seed):
        columns = uniform(rows, 100, seed) - 5
        return table_of(columns[70] * columns[90], **{f"x{at}": x for at, x in enumerate(columns)})

    assert r_squared(learn(product(600, 0), max_rules=5), product(1000, 1)) > 0.8


def test_many_categories_are_grouped_by_their_target():
    def towns(rows, seed):
        town = np.random.default_rng(seed).integers(80, size=rows)
        return table_of(
            town % 3 + uniform(rows, 1, seed)[0] / 20, town=np.char.add("t", town.astype(str))
        )

    assert r_squared(learn(towns(1500, 0), max_rules=4), towns(500, 1)) > 0.9


def test_a_bend_without_a_jump_takes_two_rules():
    a, b = uniform(200, 2)
    model = learn(table := table_of(abs(a - 5) + b, a=a, b=b))
    assert len(model.rules) == 2
    assert r_squared(model, table) > 0.9999


def test_a_mistyped_target_and_a_stray_value_do_not_bend_the_formula():
    a, b = uniform(300, 2)
    y = 2 * a + b + np.random.default_rng(1).normal(0, 0.3, 300)
    spoilt = table_of(np.append(1e4, y[1:]), a=a, b=np.append(b[:-1], 9999))
    model = learn(spoilt)
    assert r_squared(model, table_of(y, a=a, b=b)) > 0.98
    assert any("'b' has 1 value far from the others" in notice for notice in model.notices)


def test_limits_on_size_are_kept():
    model = learn(houses(300), max_rules=3, max_tests=1, max_terms=1)
    assert 1 < len(model.rules) <= 3
    assert max(len(rule.tests) for rule in model.rules) == 1
    assert max(len(rule.formula.terms) for rule in model.rules) == 1


@pytest.mark.parametrize("unit", [1e-200, 1e-6, 1e200])
def test_units_do_not_matter(unit):
    a, b = uniform(100, 2)
    table = table_of(unit * (abs(a - 5) + b), a=a * unit, b=b + 1.7e9)
    assert learn(table).predict(table) / unit == pytest.approx(abs(a - 5) + b, abs=0.5)


def test_a_long_table_is_searched_on_a_sample_and_fitted_on_all(monkeypatch):
    for name, rows in (("SEARCHED", 3000), ("EVOLVED", 500), ("AT_ONCE", 1500)):
        monkeypatch.setattr(training, f"_ROWS_{name}", rows)
    a, b = uniform(4000, 2)
    model = learn(table := table_of(abs(a - 5) + b + np.sin(1000 * a), a=a, b=b), max_rules=2)
    rows = next(model.acting_on(table))
    best = np.linalg.lstsq(np.c_[np.ones(4000), a, b][rows], table.target.values[rows])[0]
    assert model.rules[0].coefficients == pytest.approx({"a": best[1], "b": best[2]}, abs=0.005)
    assert sum(rule.coverage for rule in model.rules) == 4000


@pytest.mark.parametrize("compact", [True, False])
@pytest.mark.parametrize(
    "column", [[1, 1, 1], [np.nan] * 3, [1, np.nan, 2], ["", "", ""], list("aab")]
)
def test_tiny_and_empty_columns_give_a_model(column, compact):
    table = table_of([1, 2, 6], x=column)
    predictions = learn(table, trials=100, compact=compact).predict(table)
    assert predictions.mean() == pytest.approx(3, abs=0.5)


def test_a_seed_fixes_the_rules():
    assert texts(learn(houses(100))) == texts(learn(houses(100)))


@pytest.mark.parametrize("compact", [True, False])
def test_a_time_limit_leaves_a_partial_model(compact):
    model = learn(houses(300), time_limit=1e-6, compact=compact)
    assert not model.complete
    assert "(partial)" in model.grids()[0].caption
    assert r_squared(model, houses(300, seed=1)) > 0.3


def test_ctrl_c_hands_over_the_rules_so_far():
    def interrupt(share, state):
        if state == "2 rules":
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as caught:
        learn(houses(300), progress=interrupt)
    assert (len(caught.value.model.rules), caught.value.model.complete) == (2, False)


def test_rows_without_a_target_are_left_out_with_a_notice():
    model = learn(table_of([1, np.nan, 3, 4], x=[0.1, 0.2, 0.3, 0.4]), max_rules=1)
    assert model.rules[0].coverage == 3
    assert "1 row with no number in 'y'" in model.notices[0]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (table_of([2, 2], x=[1, 2]), {}, "is always 2"),
        (table_of([2], x=[1]), {}, "nothing to predict"),
        (replace(houses(9), target=None), {}, "has no target"),
        (houses(9), {"max_rules": 0}, "max_rules must be"),
        (houses(9), {"compact": "no"}, "compact must be"),
        (houses(9), {"time_limit": 0}, "time_limit must be"),
    ],
)
def test_bad_input_is_named(table, options, message):
    with pytest.raises(InputError, match=message):
        learn(table, **options)


def test_no_formula_has_more_than_ten_terms_unless_asked():
    columns = uniform(400, 14)
    table = table_of(columns.sum(axis=0), **{f"x{at}": x for at, x in enumerate(columns)})
    sizes = [
        len(learn(table, max_rules=1, max_terms=most).rules[0].formula.terms) for most in (None, 20)
    ]
    assert sizes == [10, 14]


def test_a_category_of_one_row_earns_no_term():
    area, noise = uniform(1000, 2)
    roof = np.where(noise > 5, "shingle", "metal").astype(object)
    price = 10 * area + np.random.default_rng(1).normal(0, 5, 1000)
    area[0], roof[0], price[0] = 10, "clay", 0
    model = learn(table_of(price, area=area, roof=roof.astype(str)))
    new = table_of([0, 0], area=[5, 5], roof=["clay", "metal"])
    assert model.predict(new) == pytest.approx([50, 50], abs=2)


def test_intervals_cover_and_follow_the_rule():
    def sample(rows, seed):
        a, b = uniform(rows, 2, seed)
        noise = np.random.default_rng(seed + 9).normal(size=rows)
        return table_of(np.where(a > 5, 60 + b + 5 * noise, 20 - b + noise), a=a, b=b), a > 5

    (train, _), (test, noisy) = sample(3000, 0), sample(4000, 1)
    low, high = learn(train, max_rules=2).interval(test, 0.9).T
    inside = (low <= test.target.values) & (test.target.values <= high)
    assert (inside[noisy].mean(), inside[~noisy].mean()) == pytest.approx((0.9, 0.9), abs=0.04)
    assert (high - low)[noisy].mean() > 3 * (high - low)[~noisy].mean()
