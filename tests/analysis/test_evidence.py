import numpy as np
import pytest
from distributed import Client, get_task_stream
from joblib import parallel_config
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from parsimon import InputError, TypicalTestorSelector
from parsimon.analysis.choosing.recipe import Recipe
from parsimon.analysis.study.evidence import gather_evidence
from parsimon.analysis.study.stability import measure_stability
from parsimon.tables.frames import as_table


def settled(table, **options):
    recipe = Recipe(**options)
    return recipe.settled(recipe.encode(table))


def one_signal(rows=120):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(rows, 5)), np.arange(rows) % 2
    X[:, 2] += 3 * y
    X[rng.random(X.shape) < 0.05] = np.nan
    return X, y


def test_accuracies_are_those_of_a_cross_validated_pipeline():
    X, y = one_signal()
    table = as_table(X, y)
    evidence = gather_evidence(table, settled(table, folds=3, seed=4))
    judge = (SimpleImputer(strategy="median"), StandardScaler(), LogisticRegression())
    selector = TypicalTestorSelector(cv=3, random_state=4)
    folds = StratifiedKFold(3, shuffle=True, random_state=4)
    for scores, steps in ((evidence.selected, (selector, *judge)), (evidence.all_features, judge)):
        expected = cross_val_score(make_pipeline(*steps), X, y, cv=folds).mean()
        assert scores.accuracy.value == pytest.approx(expected)
    assert evidence.majority.accuracy.value == 0.5
    assert evidence.random_accuracy < evidence.selected.accuracy.low


def test_a_dask_cluster_gives_the_same_evidence():
    table = as_table(*one_signal())
    recipe = settled(table, folds=2)
    alone = gather_evidence(table, recipe)
    local = {
        "processes": False,
        "dashboard_address": "127.0.0.1:0",
        "host": "127.0.0.1",
        "protocol": "tcp",
    }
    with Client(n_workers=1, **local), parallel_config("dask"), get_task_stream() as stream:
        spread = gather_evidence(table, recipe, n_jobs=-1)
    assert any("_try_fold" in str(task["key"]) for task in stream.data)
    assert (spread.chosen, spread.selected.accuracy) == (alone.chosen, alone.selected.accuracy)


def test_choosing_among_many_columns_of_noise_finds_nothing():
    table = as_table(np.random.default_rng(0).integers(2, size=(40, 300)), np.arange(40) % 2)
    evidence = gather_evidence(table, settled(table, folds=3, effort=0.05))
    assert not evidence.selected.better_than_chance
    assert evidence.selected.accuracy.value < 0.7


def test_one_part_is_held_out_even_with_no_time():
    table = as_table(*one_signal())
    evidence = gather_evidence(table, settled(table), seconds=0)
    assert (evidence.cut_short, evidence.tested_rows, evidence.folds) == (True, 24, 5)


def test_too_few_rows_are_refused():
    table = as_table([[0], [1]], ["a", "b"])
    with pytest.raises(InputError, match="No rows of the table can be held out"):
        gather_evidence(table, settled(table))


def test_a_real_feature_is_chosen_again_and_its_shuffled_copy_is_not():
    table = as_table(*one_signal())
    costs = dict.fromkeys(table.names, 2)
    recipe = settled(table, max_size=1, costs=costs, forbid="x0", encoding={"bins": {"x2": [1.5]}})
    stability = measure_stability(table, recipe)
    assert (stability.resamples, stability.cut_short) == (20, False)
    assert stability.chosen["x2"] >= 0.9
    assert stability.shuffled["x2"] == stability.shuffled["x0"] == stability.chosen["x0"] == 0
