"""Files that were written in model format 2 open whole, and predict as they did then."""

from pathlib import Path

import pandas as pd
import pytest

from parsimon import load_model
from tests.estimators.xcs_examples import mushrooms

SAMPLES = Path(__file__).parent / "samples"
ROWS = pd.DataFrame(
    {
        "odor": ["almond", "foul", "anise"],
        "weight": [2.5, 3.0, 4.0],
        "cap": ["flat", None, "bell"],
        "height": [None, 7.0, 9.5],
    }
)


def test_a_rule_list_with_its_costs_and_its_rows():
    model = load_model(SAMPLES / "rule-list-2.json")
    assert model.rules_[0].text == "IF odor in {almond, anise} AND weight <= 3.1 THEN edible"
    assert model.error_cost == {"poisonous": 3}
    assert model.predict_proba(ROWS)[:, 0] == pytest.approx([0.98776797, 2.664734e-4, 2.664734e-4])
    assert model.partial_fit(*mushrooms(100, seed=1)).score(*mushrooms(100, seed=2)) > 0.9


def test_a_voting_population():
    model = load_model(SAMPLES / "voting-rules-2.json")
    assert model.predict(ROWS).tolist() == ["edible", "poisonous", "poisonous"]
    assert model.predict_proba(ROWS)[:, 0] == pytest.approx([1, 1.5509577e-5, 8.1411387e-14])


def test_regression_rules():
    model = load_model(SAMPLES / "regression-rules-2.json")
    assert model.rules_[0].text == "IF odor = foul THEN price = 20 - 3 × weight"
    assert model.predict(ROWS) == pytest.approx([13, 11, 17.5])
