import numpy as np
import pandas as pd
import pytest

from parsimon import ScorecardClassifier, XCSClassifier, XCSRegressor

random = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "debt": random.integers(0, 100, 400),
        "years": random.integers(0, 30, 400),
        "home": random.choice(["own", "rent", "none"], 400),
    }
)
RISK = X["debt"] / 20 - X["years"] / 10 + (X["home"] != "own")
LOANS = np.where(RISK + random.logistic(size=400) / 2 > 3, "bad", "good")


def rows(*cells):
    return pd.DataFrame(cells, columns=X.columns)


def test_a_card_ranks_by_the_points_that_a_column_is_from_its_best():
    terms = [
        "FOR EACH 10 OF debt FROM 0 TO 100 ADD +5",
        "IF years > 10 ADD -18",
        "IF home = rent ADD +12",
        "IF home = none ADD +30",
        "IF years is missing ADD -90",
    ]
    card = ScorecardClassifier().fit(X, LOANS).edited(terms, X, LOANS)
    new = rows((90, 2, "none"), (20, 2, "rent"), (5, 20, "rent"), (5, 20, "own"))
    expected = [["debt", "home", "years"], ["years", "home", "debt"], ["home"], []]
    assert card.reasons(new) == expected
    assert card.reasons(new, 1) == [each[:1] for each in expected]
    assert card.reasons(new, positive="good")[3] == ["debt", "home", "years"]


def test_a_list_names_what_keeps_a_row_from_a_safer_rule():
    rules = ["IF debt > 80 THEN bad", "IF years > 15 AND home = own THEN good", "ELSE bad"]
    model = XCSClassifier(trials=200, random_state=0).fit(X, LOANS).edited(rules, X, LOANS)
    new = rows((90, 20, "own"), (50, 2, "own"), (50, 2, "rent"), (50, 20, "own"))
    assert model.reasons(new) == [["debt"], ["years"], ["years", "home"], []]


@pytest.mark.parametrize("classes", [2, 3])
def test_a_learnt_card_agrees_with_trying_every_value(classes):
    y = LOANS if classes == 2 else np.digitize(RISK, [1, 3])
    card, few = ScorecardClassifier().fit(X, y), X[:6]
    sought = [0] * 6 if classes == 2 else card.predict(few)
    for (_, row), code, found in zip(few.iterrows(), sought, card.reasons(few), strict=True):
        costs = {}
        for name in X:
            tried = pd.DataFrame({**row, name: [row[name], *X[name].unique()]})
            logs = np.log(card._model.probabilities(card._new_table(tried)))
            lead = logs[:, code] - np.delete(logs, code, 1).max(axis=1)
            costs[name] = round(lead[0] - lead.min(), 9)
        assert found == sorted(filter(costs.get, costs), key=lambda name: -costs[name])


def test_a_number_is_held_down():
    rule = ["ELSE target = 500 - 2 * debt + 3 * years + 50 * [home = own]"]
    y = 500 - 40 * RISK.to_numpy()
    model = XCSRegressor(trials=200, random_state=0).fit(X, y).edited(rule, X, y)
    assert model.reasons(rows((30, 28, "rent"), (20, 0, "own"))) == [
        ["debt", "home", "years"],
        ["years", "debt"],
    ]
