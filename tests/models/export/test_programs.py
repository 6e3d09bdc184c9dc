import ast
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from parsimon import InputError, ScorecardClassifier, XCSClassifier, XCSRegressor
from tests.estimators.xcs_examples import mushrooms
from tests.models.exported import ENGINES, assert_exports_agree, functions_of, in_database

pytestmark = pytest.mark.filterwarnings("ignore:The model never saw", "ignore:Column .* has")

QUICK = {"trials": 600, "random_state": 0}
VOTING = QUICK | {"compact": False, "population_size": 40}
MODELS = {
    "list": XCSClassifier(**QUICK),
    "vote": XCSClassifier(error_cost={"a": 3}, **VOTING),
    "plain vote": XCSClassifier(
        update="reward", **VOTING | {"trials": 5000, "population_size": 100}
    ),
    "vote by threshold": XCSClassifier(positive="b", min_recall=0.5, **VOTING),
    "scorecard": ScorecardClassifier(error_cost={"a": 3}),
    "scorecard by threshold": ScorecardClassifier(positive="b", min_recall=0.9, max_terms=5),
    "regression": XCSRegressor(**QUICK),
}
AWKWARD = [
    *("it's", 'say "hi"', "a\\b", "--x", "/* y */", "'); DROP TABLE data; --", "É", "é", "İ"),
    *(
        "select",
        "prediction",
        "points",
        "row",
        "a.b",
        "{x}",
        "%s",
        "two\nlines",
        "日本",
        "A",
        "1st",
    ),
]


def mixed_rows(rows, seed, names=("kind", "size", "seen"), kinds=("p", "q", "r")):
    """A category, a number and a date, each with gaps, and a score to which each adds."""
    random = np.random.default_rng(seed)
    code, size, day = (random.integers(0, high, rows) for high in (len(kinds), 100, 2000))
    seen = pd.Timestamp("2019-06-01") + pd.to_timedelta(day, "D")
    cells = [np.array(kinds, object)[code], size / 10 - 3, seen]
    frame = pd.DataFrame(dict(zip(names, cells, strict=True)))
    return frame.mask(random.random(frame.shape) < 0.1), (code == 1) + size / 80 + day / 1500


def fitted(name, frame, score, classes=("a", "b", "c")):
    labels = np.array(classes)[np.searchsorted([1.2, 2][: len(classes) - 1], score)]
    return MODELS[name].fit(frame, score if name == "regression" else labels)


@pytest.mark.parametrize(
    ("name", "classes"), [*((name, "abc") for name in MODELS), ("list", "ab"), ("scorecard", "ab")]
)
def test_exports_predict_as_the_model_with_gaps_dates_and_unseen_categories(name, classes):
    model = fitted(name, *mixed_rows(200, 0), list(classes))
    new = mixed_rows(80, 1, kinds=("p", "Q", " r ", "new"))[0]
    assert len(set(model.predict(new))) > 1
    assert_exports_agree(
        model, new.astype(str).where(new.notna(), "NA") if classes == "ab" else new
    )


@settings(max_examples=3, phases=[Phase.generate])
@given(st.permutations(AWKWARD), st.sampled_from(["list", "regression"]))
def test_awkward_names_and_values_stay_text(texts, name):
    names = [text for text in texts if text not in ("É", "two\nlines")][:3]
    frame, score = mixed_rows(100, 0, names, texts[3:6])
    model = fitted(name, frame, score, texts[6:9])
    assert_exports_agree(model, frame)


def test_every_awkward_text_as_a_class_and_a_category():
    frame = pd.DataFrame({'it\'s "x"': AWKWARD * 8})
    model = XCSClassifier(**QUICK).fit(frame, AWKWARD * 8)
    assert len(set(model.predict(frame))) > len(AWKWARD) / 2
    assert_exports_agree(model, frame)


@pytest.mark.parametrize("labels", [[False, True], [-1, 7], [1.0, 2.0]])
def test_labels_keep_their_type_and_a_flag_may_come_as_a_number(labels):
    model = XCSClassifier(**QUICK).fit(pd.DataFrame({"on": [False, True] * 9}), labels * 9)
    assert_exports_agree(model, pd.DataFrame({"on": [False, True]}))
    assert_exports_agree(model, pd.DataFrame({"on": [0, 1]}))


def test_python_needs_only_the_standard_library_and_sql_takes_any_table():
    frame, labels = mushrooms(100)
    model = XCSClassifier(**QUICK).fit(frame, labels)
    nodes = ast.walk(ast.parse(model.export("python")))
    imports = (node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom))
    assert {ast.unparse(node).split()[1] for node in imports} <= sys.stdlib_module_names
    for engine in ENGINES:
        query = model.export("sql", table='my "rows"', dialect=engine)
        found = in_database(engine, query, frame, table='my "rows"')
        assert found["prediction"].tolist() == model.predict(frame).tolist()
    functions, row = functions_of(model.export("python")), frame.iloc[0].to_dict()
    assert functions["predict"](row) == model.predict(frame)[0]
    shares = dict(zip(model.classes_, model.predict_proba(frame)[0], strict=True))
    assert functions["predict_proba"](row) == shares


def test_names_longer_than_postgresql_keeps():
    names = ["How satisfied were you with the service that you had on your last visit", "é" * 31]
    frame, score = mixed_rows(200, 0, [*names, "binary"])
    model = fitted("scorecard", frame, score)
    for engine in set(ENGINES) - {"mysql"}:  # which has no such names
        found = in_database(engine, model.export("sql", dialect=engine), frame)
        assert found["prediction"].tolist() == model.predict(frame).tolist()


def test_names_that_sql_cannot_tell_apart_are_refused():
    frame = pd.DataFrame({"x": [0, 0, 1, 1] * 9, "X": [0, 1, 0, 1] * 9})
    model = XCSClassifier(**QUICK).fit(frame, [0, 0, 0, 1] * 9)
    with pytest.raises(InputError, match="cannot tell the columns 'x' and 'X' apart"):
        model.export("sql")
