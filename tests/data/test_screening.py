import numpy as np
import pytest

from parsimon import XCSClassifier, XCSRegressor
from parsimon.data import screening


@pytest.mark.parametrize("learner", [XCSClassifier, XCSRegressor])
def test_a_very_wide_table_is_cut_to_the_columns_that_tell(learner, monkeypatch):
    monkeypatch.setattr(screening, "MOST_COLUMNS", 10)
    X = np.random.default_rng(0).normal(size=(300, 200))
    y = X[:, 150] > 0 if learner is XCSClassifier else X[:, 150]
    model = learner(random_state=0, trials=1000).fit(X[:200], y[:200])
    assert model.score(X[200:], y[200:]) > 0.95
    assert len(model.ignored_) == 190
    assert "Of the 200 columns, rules may use the 10" in model.notices_[0]
