import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from benchmarks.intervals import CASES, simulate
from parsimon.evaluation.scores import score, score_numbers

CLASSES = ("a", "b", "c")


def noisy_predictions(rows, right, seed=0):
    rng = np.random.default_rng(seed)
    true, guesses = rng.choice(3, (2, rows), p=[0.7, 0.2, 0.1])
    return true, np.where(rng.random(rows) < right, true, guesses)


def test_figures_are_those_of_scikit_learn_and_scipy():
    true, predicted = noisy_predictions(300, 0.6)
    scores = score(true, predicted, CLASSES, None)
    wilson = binomtest(int((true == predicted).sum()), 300).proportion_ci(method="wilson")
    assert (scores.accuracy.low, scores.accuracy.high) == pytest.approx(wilson, abs=1e-5)
    assert scores.accuracy.value == metrics.accuracy_score(true, predicted)
    balanced = metrics.balanced_accuracy_score(true, predicted)
    assert scores.balanced_accuracy.value == pytest.approx(balanced)
    recalls = metrics.recall_score(true, predicted, average=None)
    assert [scores.recalls[label].value for label in CLASSES] == pytest.approx(recalls)
    assert scores.confusion.tolist() == metrics.confusion_matrix(true, predicted).tolist()
    assert scores.better_than_chance


@pytest.mark.parametrize("right", [0.5, 1])
def test_copies_of_a_subject_do_not_narrow_the_interval(right):
    true, predicted = noisy_predictions(40, right)
    once = score(true, predicted, CLASSES, None)
    groups = np.arange(40).repeat(10)
    copied = score(true[groups], predicted[groups], CLASSES, groups)
    assert once.accuracy.low - 0.02 < copied.accuracy.low <= once.accuracy.low
    assert copied.balanced_accuracy.low <= once.balanced_accuracy.low


def test_guesses_are_not_better_than_chance_however_often_each_is_repeated():
    groups = np.arange(100).repeat(20)
    trials = [[each[groups] for each in noisy_predictions(100, 0, seed)] for seed in range(200)]
    assert sum(score(*each, CLASSES, groups).better_than_chance for each in trials) <= 2
    assert sum(score(*each, CLASSES, None).better_than_chance for each in trials) > 20


def test_always_naming_one_class_is_chance_and_an_untested_class_has_no_recall():
    scores = score(np.array([0] * 99 + [1]), np.zeros(100, int), CLASSES, None)
    assert not scores.better_than_chance
    assert list(scores.recalls) == ["a", "b"]


def test_weighted_figures_are_those_of_scikit_learn():
    true, predicted = noisy_predictions(300, 0.6)
    rng = np.random.default_rng(1)
    weights, shares = rng.lognormal(size=300), rng.dirichlet([1, 1, 1], 300)
    found = score(true, predicted, CLASSES, None, shares, weights=weights).to_dict()
    found |= score_numbers(true * 1.0, shares[:, 0], None, weights).to_dict()
    given = {"sample_weight": weights}
    expected = {
        "accuracy": metrics.accuracy_score(true, predicted, **given),
        "balanced_accuracy": metrics.balanced_accuracy_score(true, predicted, **given),
        "auc": metrics.roc_auc_score(true, shares, multi_class="ovr", **given),
        "log_loss": metrics.log_loss(true, shares, **given),
        "mae": metrics.mean_absolute_error(true, shares[:, 0], **given),
        "r2": metrics.r2_score(true, shares[:, 0], **given),
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize("name", CASES)
def test_intervals_cover(name):
    """So few draws fall below 90% for one case in a hundred that covers 95%."""
    covered, _, least_width = simulate(CASES[name], 120)
    assert covered >= 0.9
    assert least_width > 0


@pytest.mark.parametrize("groups", [None, np.arange(8) // 2, np.zeros(8, int)])
def test_flawless_predictions_have_intervals_of_some_width(groups):
    true = np.arange(8) % 2
    for scores in (
        score(true, true, ("a", "b"), groups, np.eye(2)[true]),
        score(true, 0 * true, ("a", "b"), groups, np.full((8, 2), 0.5)),
        score_numbers(true * 1.0, true * 1.0, groups),
        score_numbers(true * 1.0, true + 1.0, groups),
    ):
        for each in scores.to_dict()["intervals"].values():
            ends = each.values() if isinstance(each, dict) else [each]
            assert all(low < high for low, high in ends)
