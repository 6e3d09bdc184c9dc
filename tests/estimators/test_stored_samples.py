"""A stored model of each kind and version opens whole, and predicts and exports as it did.

`predictions.json` holds what the release that wrote a file gave for `rows.csv`; for version 1, what
0.2.0 gave.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from parsimon import load_model
from tests.estimators.xcs_examples import mushrooms
from tests.models.exported import assert_exports_agree

pytestmark = pytest.mark.filterwarnings("ignore:The model never saw", "ignore:Column .* has")

SAMPLES = Path(__file__).parent / "samples"
ROWS = pd.read_csv(SAMPLES / "rows.csv")
RECORDED = json.loads((SAMPLES / "predictions.json").read_text())


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*-?.json")), ids=lambda path: path.stem)
def test_predictions_stay_and_exports_agree(path, tmp_path):
    model = load_model(path)
    model.save(tmp_path / "again.json")
    for each in (model, load_model(tmp_path / "again.json")):
        for method, expected in RECORDED[path.name].items():
            found = getattr(each, method)(ROWS)
            if found.dtype.kind == "f":
                np.testing.assert_allclose(found, expected, 1e-8)
            else:
                assert found.tolist() == expected
    # Older models have thresholds on training values, which a widened float32 would cross.
    assert_exports_agree(model, ROWS.astype({"weight": "float32"}))


def test_a_rule_list_with_its_costs_and_its_rows():
    model = load_model(SAMPLES / "rule-list-2.json")
    assert model.rules_[0].text == "IF odor in {almond, anise} AND weight <= 3.1 THEN edible"
    assert model.error_cost == {"poisonous": 3}
    assert model.partial_fit(*mushrooms(100, seed=1)).score(*mushrooms(100, seed=2)) > 0.9


def test_regression_rules():
    model = load_model(SAMPLES / "regression-rules-2.json")
    assert model.rules_[0].text == "IF odor = foul THEN price = 20 - 3 × weight"
