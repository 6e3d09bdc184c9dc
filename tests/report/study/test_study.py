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
from parsimon.report.study import fitting, stability, steps
from parsimon.report.study.fitting import RULE_LIST, SCORECARD, Answer, better_kind, fit_fold
from parsimon.report.study.request import Request
from parsimon.report.study.steps import study_table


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


@pytest.mark.parametrize(("padded", "expected"), [(SCORECARD, RULE_LIST), (RULE_LIST, SCORECARD)])
def test_on_a_tie_the_model_with_fewer_conditions_is_taken(monkeypatch, padded, expected):
    def learn(request, kind, *rest):
        card = real(request, SCORECARD, *rest)
        idle = [replace(card.terms[0], points=0)] * (kind == padded)
        return replace(card, terms=(*card.terms, *idle))

    real, request = fitting._learn, request_for(*a_sum())
    monkeypatch.setattr(fitting, "_learn", learn)
    assert better_kind(request, request.table, NEVER) == (expected, (padded, 0))


def test_the_held_out_rows_have_no_say_in_the_features_or_the_kind_of_model():
    request = request_for(*a_sum(100))
    fold, target = request.folds[0], request.table.classes
    codes = target.codes.copy()
    codes[fold.test] ^= 1
    flipped = replace(request, table=replace(request.table, target=replace(target, codes=codes)))
    one, other = (fit_fold(each, fold, NEVER, final=True) for each in (request, flipped))
    assert one.rival is not None
    assert (one.rival, one.model.records()) == (other.rival, other.model.records())


def test_a_feature_that_the_model_does_not_read_is_not_recommended(monkeypatch):
    real = fitting._learn
    monkeypatch.setattr(
        fitting,
        "_learn",
        lambda request, _kind, _, *rest: real(request, SCORECARD, ["x0", "x1"], *rest),
    )
    request = request_for(*a_sum(), require="x5", default_cost=2)
    fit = fit_fold(request, request.folds[0], NEVER, final=True)
    assert "x2" in fit.found.features
    answer = Answer(request, fit, [fit])
    assert (answer.features, answer.cost) == (("x0", "x1", "x5"), 6)
    assert [step.features for step in answer.curve if step.cost == 6] == [answer.features]


def test_if_a_fold_is_cut_short_the_figure_is_the_shown_models_own(monkeypatch):
    def hurried(request, fold, deadline, final):
        fit = fit_fold(request, fold, deadline, final=final)
        return replace(fit, complete=fold is request.folds[0])

    monkeypatch.setattr(steps, "fit_fold", hurried)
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
