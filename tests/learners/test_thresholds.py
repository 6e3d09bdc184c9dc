import numpy as np
import pytest

from parsimon import ScorecardClassifier, XCSClassifier

QUICK = {"trials": 3000, "random_state": 0}


@pytest.mark.parametrize(
    "model",
    [ScorecardClassifier(), XCSClassifier(**QUICK), XCSClassifier(compact=False, **QUICK)],
    ids=["scorecard", "list", "vote"],
)
def test_a_least_recall_holds_on_new_rows(model):
    random = np.random.default_rng(0)
    X = random.normal(size=(6000, 3))
    y = np.where(X[:, 0] + X[:, 1] + 0.7 * random.normal(size=6000) > 1.5, "ill", "well")
    called = model.set_params(min_recall=0.9).fit(X[:1500], y[:1500]).predict(X[1500:]) == "ill"
    ill = y[1500:] == "ill"
    assert called[ill].mean() > 0.85
    assert called[~ill].mean() < 0.45
