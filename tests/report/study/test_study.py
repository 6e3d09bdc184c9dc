from dataclasses import replace

import numpy as np
import pytest
from distributed import Client, get_task_stream
from joblib import parallel_config
from sklearn.linear_model import LogisticRegression

from parsimon import InputError, ScorecardClassifier
from parsimon.deadline import NEVER
from parsimon.feature_selection.choosing import choose_features
from parsimon.feature_selection.settings import SelectionSettings
from parsimon.io.frames import as_table
from parsimon.report.study import stability, steps
from parsimon.report.study.answer import best_answer
from parsimon.report.study.request import Request
from parsimon.report.study.steps import study_table
from parsimon.report.study.trials import RULE_LIST, SCORECARD, learn, run_trial


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(stability, "RESAMPLES", 4)


def a_sum(rows=200):
    """x0, x1 and x2 each count a little, and x3 is nearly x0."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 6))
    X[:, 3] = X[:, 0] + random.normal(0, 0.4, rows)
    return X, (X[:, :3].sum(axis=1) + random.normal(0, 0.2, rows) > 0).astype(int)


def request_for(X, y, seconds=60, **options):
    return Request.checked(as_table(X, y), SelectionSettings(**options), seconds=seconds)


@pytest.fixture(scope="module")
def study():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stability, "RESAMPLES", 4)
        return study_table(request_for(*a_sum()))


def test_the_figures_are_those_of_choosing_and_learning_inside_each_fold(study):
    request, table = study.answer.request, study.answer.request.table
    right = {"chosen": 0, "all": 0}
    for train, test in ((table.take(a), table.take(b)) for a, b in request.folds):
        chosen = choose_features(train, request.settings).features
        for name, features in (("chosen", chosen), ("all", table.names)):
            predicted = ScorecardClassifier().fit(train.select(features)).predict(test)
            right[name] += np.sum(predicted == test.target.texts())
    assert (study.answer.model.kind, study.partial) == (SCORECARD, [])
    assert study.answer.scores.accuracy.value == right["chosen"] / 200
    assert study.all_features.runs[0].accuracy.value == right["all"] / 200
    assert len(study.answer.source.fold.train) == 200


def test_a_lost_feature_is_replaced_by_its_near_copy(study):
    assert study.answer.features == ("x0", "x1", "x2")
    first = study.alternatives[0]
    assert (first.lost, first.replacement) == ("x0", "x3")
    assert first.change < first.change_with_replacement < 0


def test_real_features_are_chosen_again_and_shuffled_copies_are_not(study):
    assert study.stability.chosen["x1"] == 1
    assert study.stability.chosen["x5"] == max(study.stability.shuffled.values()) == 0


def test_a_shuffled_copy_has_the_price_of_its_feature():
    costs = {("x0", "x1"): 1, "x2": 1, "x3": 5}
    request = request_for(*a_sum(), costs=costs, default_cost=5, forbid="x3")
    measured = stability.measure_stability(request, 3, None, NEVER)
    assert (measured.chosen["x0"], measured.chosen["x3"], measured.complete) == (1, 0, True)


def test_on_a_tie_the_model_with_fewer_tests_is_taken():
    X = a_sum()[0].round()
    request = request_for(X, X[:, 1] > 0)
    trial = run_trial(request, request.folds[0], NEVER)
    card, rules = trial.models[SCORECARD], trial.models[RULE_LIST]
    padded = replace(card, terms=(*card.terms, *[replace(card.terms[0], points=0)] * 5))
    for model, expected in ((replace(card, terms=card.terms[:1]), SCORECARD), (padded, RULE_LIST)):
        trial = replace(trial, models={RULE_LIST: rules, SCORECARD: model})
        answer = best_answer(request, trial, [trial])
        assert (answer.model.kind, answer.rival.behind) == (expected, 0)


def test_a_feature_that_the_model_does_not_read_is_not_recommended():
    request = request_for(*a_sum(), require="x5", default_cost=2)
    fold = request.folds[0]
    trial = run_trial(request, fold, NEVER)
    assert "x2" in trial.found.features
    trial = replace(trial, models={SCORECARD: learn(request, SCORECARD, ["x0", "x1"], fold, NEVER)})
    answer = best_answer(request, trial, [trial])
    assert (answer.features, answer.cost) == (("x0", "x1", "x5"), 6)
    assert [step.features for step in answer.curve if step.cost == 6] == [answer.features]


def test_if_a_fold_is_cut_short_the_figure_is_the_shown_models_own(monkeypatch):
    def hurried(request, fold, deadline):
        return replace(run_trial(request, fold, deadline), complete=fold is request.folds[0])

    monkeypatch.setattr(steps, "run_trial", hurried)
    study = study_table(request := request_for(*a_sum()))
    held_out = request.table.take(request.folds[0].test)
    right = study.answer.model.predict(held_out) == held_out.classes.codes
    assert (study.answer.scores.rows, study.answer.scores.accuracy.value) == (40, right.mean())
    assert study.all_features.runs[0].rows == 40
    assert "come from 160 rows, and were tested on the other 40" in study.partial[0]


def test_features_that_matter_only_together_get_a_model_that_sees_it():
    X = np.random.default_rng(0).integers(2, size=(300, 8))
    study = study_table(request_for(X, X[:, 1] ^ X[:, 4] ^ X[:, 6]))
    assert (study.answer.features, study.answer.scores.accuracy.value) == (("x1", "x4", "x6"), 1)
    assert "matter only together" in " ".join(study.notices)
    assert max(each.change for each in study.alternatives) < -0.3


def test_choosing_among_many_columns_of_noise_finds_nothing():
    X = np.random.default_rng(0).integers(2, size=(40, 300))
    scores = study_table(request_for(X, np.arange(40) % 2)).answer.scores
    assert not scores.better_than_chance
    assert scores.accuracy.value < 0.7


def test_a_dask_cluster_gives_the_same_study(study):
    local = {"processes": False, "host": "127.0.0.1", "protocol": "tcp"}
    with (
        Client(n_workers=1, threads_per_worker=2, dashboard_address="127.0.0.1:0", **local),
        parallel_config("dask"),
        get_task_stream() as stream,
    ):
        spread = study_table(request_for(*a_sum()), n_jobs=-1)
    assert len(stream.data) >= 10
    assert spread.answer.scores.accuracy == study.answer.scores.accuracy
    assert (spread.alternatives, spread.stability) == (study.alternatives, study.stability)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0], [1]], ["a", "b"], "No rows of the table can be held out"),
        (np.arange(60)[:, None] / 7, [f"p{at}" for at in range(60)], "few rows share a class"),
    ],
)
def test_a_target_that_cannot_be_used_is_refused_at_once(X, y, message):
    with pytest.raises(InputError, match=message):
        request_for(X, y, estimator=LogisticRegression())
