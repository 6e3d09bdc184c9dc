import numpy as np
import pandas as pd
import pytest

from parsimon import ScorecardClassifier, load_model
from parsimon.data.table import NominalColumn, NumericColumn
from parsimon.models.drift import Histogram, drift_notices

DRAWS = {
    "normal": lambda random, rows: random.normal(50, 10, rows),
    "long tail": lambda random, rows: random.lognormal(0, 1.5, rows),
    "counts": lambda random, rows: random.poisson(0.3, rows).astype(float),
    "mostly 0": lambda random, rows: random.exponential(9, rows) * (random.random(rows) < 0.05),
    "gaps": lambda random, rows: np.where(random.random(rows) < 0.3, np.nan, random.random(rows)),
    "categories": lambda random, rows: np.minimum(random.geometric(0.1, rows), 59),
}


def column(values):
    if values.dtype.kind == "f":
        return NumericColumn("x", values)
    return NominalColumn("x", values.astype(np.int32), tuple(map(str, range(60))))


def notices(old, new):
    return list(drift_notices({"x": Histogram.of(column(old))}, [column(new)]))


@pytest.mark.parametrize("kind", DRAWS)
def test_a_fresh_sample_of_any_size_raises_no_alarm(kind):
    random, draw = np.random.default_rng(0), DRAWS[kind]
    sizes = [(old, new) for old in (200, 5000) for new in (1, 5, 30, 300, 20_000)] * 5
    assert [
        each for old, new in sizes for each in notices(draw(random, old), draw(random, new))
    ] == []


def test_the_index_is_that_of_the_textbook():
    old, new = np.repeat([0, 1, 2], [50, 30, 20]), np.repeat([0, 1, 2], [20, 30, 50])
    expected = 2 * 0.3 * np.log(0.5 / 0.2)
    for kind in (int, float):
        histogram = Histogram.of(column(old.astype(kind)))
        assert histogram.stability_index(column(new.astype(kind))) == pytest.approx(expected)
        assert histogram.stability_index(column(old.astype(kind))) == 0


def test_moves_gaps_and_wild_values_are_named():
    old, new = np.random.default_rng(0).normal(50, 10, (2, 500))
    assert "has clearly moved" in notices(old, new + 8)[0]
    assert "has clearly moved" in notices(old, np.where(np.arange(500) % 4, new, np.nan))[0]
    assert "5 rows outside the training range, 10 to 90" in notices(old, new[:5] * 12)[0]
    assert "has 1 row outside" in notices(old, np.append(new, 9999))[0]


def test_a_stored_model_warns_of_a_column_in_another_unit(tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).lognormal(size=(300, 2)), columns=["pay", "debt"])
    ScorecardClassifier().fit(X, X["pay"] > X["debt"]).save(tmp_path / "card.json")
    with pytest.warns(UserWarning, match="Column 'pay' has clearly moved") as warned:
        load_model(tmp_path / "card.json").predict(X.assign(pay=12 * X["pay"]))
    assert len(warned) == 1
