"""Learn on one spelling and format, and predict on every other."""

import tempfile
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsimon import InputError, ScorecardClassifier, load_model, read_table

RANDOM = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "is smoker": RANDOM.random(200) < 0.5,
        "ward": RANDOM.choice(["north wing", "café"], 200),
        "dose": RANDOM.integers(0, 9, 200) * 312.25,
        "seen": pd.Timestamp("2021-01-13") + pd.to_timedelta(RANDOM.integers(0, 9, 200) * 40, "D"),
    }
)
VOTES = [ROWS["is smoker"], ROWS.ward == "café", ROWS.dose > 1200, ROWS.seen > "2021-06-01"]
ILL = np.sum(VOTES, axis=0) >= 2


def either(yes, no):
    return lambda flag: yes if flag else no


SPELLINGS = {
    "is smoker": [bool, int, float, either("yes", "no"), either("TRUE", "FALSE"), either("Y", "N")],
    "ward": [str, str.upper, str.title, " {} ".format, lambda text: text.replace("é", "e\u0301")],
    "dose": [float, "{:.6e}".format, "{:,.2f}".format, "{} mg".format, "{:.2f} MG".format],
    "seen": [
        pd.Timestamp,
        *(f"{{:{form}}}".format for form in ("%F", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y")),
    ],
    "state": [either("yes", "no"), either("Yes", "No"), int, bool],
    "names": [str, str.upper, lambda name: name.replace(" ", "_")],
}
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "european": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=","),
    "excel": lambda frame, path: frame.to_excel(path.with_suffix(".xlsx"), index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
}
STYLES = st.tuples(
    *(st.integers(0, len(each) - 1) for each in SPELLINGS.values()), st.sampled_from(list(WRITERS))
)


def spelt(style):
    *columns, rename = (each[at] for each, at in zip(SPELLINGS.values(), style, strict=False))
    cells = zip(ROWS.assign(state=ILL).items(), columns, strict=True)
    return pd.DataFrame({rename(name): list(map(spell, values)) for (name, values), spell in cells})


@pytest.fixture(scope="module")
def written():
    with tempfile.TemporaryDirectory() as folder:

        @cache
        def write(style):
            path = Path(folder, f"{'-'.join(map(str, style))}.xlsx")
            WRITERS[style[-1]](spelt(style), path)
            return path

        yield write


@settings(max_examples=40)
@given(learnt=STYLES, given=STYLES)
def test_any_spelling_predicts_as_any_other(cli, written, tmp_path, learnt, given):
    model = tmp_path / "model.json"
    assert cli("scorecard", written(learnt), "--out", model).status == 0
    own, other = (cli("predict", model, written(each), "--json").json for each in (learnt, given))
    assert own["accuracy"] == other["accuracy"] == 1
    assert (own["predictions"], own["probabilities"]) == (
        other["predictions"],
        other["probabilities"],
    )
    with warnings.catch_warnings(action="ignore"):  # that columns were renamed, for one
        assert load_model(model).predict(spelt(given)).tolist() == own["predictions"]


@pytest.mark.parametrize(
    ("learnt", "given", "message"),
    [
        ("{} kg", "{}000 g", "learnt 'weight' in 'kg', but .* gives it in 'g'"),
        ("${}", "€{}", "in '\\$', but .* gives it in '€'"),
        ("{}", "about {}", "learnt 'weight' as numbers"),
        ("2021-03-1{}", "{}", "as dates"),
    ],
)
def test_another_meaning_is_refused_by_name(learnt, given, message):
    weights = np.arange(100) % 10

    def frame(form):
        return pd.DataFrame({"weight": list(map(form.format, weights))})

    model = ScorecardClassifier().fit(frame(learnt), weights > 4)
    with pytest.raises(InputError, match=message):
        model.predict(frame(given))


def test_a_category_that_matches_none_is_told():
    model = ScorecardClassifier().fit(read_table(ROWS.assign(state=ILL)))
    with pytest.warns(UserWarning, match="never saw 'south' in 'ward'"):
        model.predict(ROWS.assign(ward="south"))


@pytest.mark.parametrize("name", ["ward", "weight"])
def test_a_column_that_came_empty_is_told(cli, tmp_path, name):
    random = np.random.default_rng(0)
    rows = pd.DataFrame({"ward": random.choice(["east", "west"], 80), "weight": np.arange(80) / 2})
    ill = (rows["ward"] == "east") & (rows["weight"] > 12)
    ScorecardClassifier().fit(rows, ill).save(tmp_path / "model.json")
    rows.assign(**{name: None}).to_csv(tmp_path / "new.csv", index=False)
    done = cli("predict", tmp_path / "model.json", tmp_path / "new.csv")
    assert done.err.count(f"Column '{name}' has no values.") == 1
