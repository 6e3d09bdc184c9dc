"""Marked values are planted wherever a table can hold one, and looked for in all that is shared."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest

from parsimon import (
    ScorecardClassifier,
    TypicalTestorSelector,
    VotingTestorClassifier,
    XCSClassifier,
    XCSRegressor,
    evaluate,
    make_report,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = 300
NUMBERS = {"dose": 91.73519, "visits": 7351.9, "unread": 5.73519, "cost": 973.73519}
"""Each is one row's, and the greatest of its column."""
QUICK = {"trials": 600, "random_state": 0, "ignore": ["address"]}
MODELS = {
    "list": XCSClassifier(**QUICK),
    "vote": XCSClassifier(compact=False, population_size=60, **QUICK),
    "card": ScorecardClassifier(ignore=["address"]),
    "binned card": ScorecardClassifier(style="binned", scale="600:50:20", ignore=["address"]),
    "bedside score": ScorecardClassifier(max_points=5, ignore=["address"]),
    "regression": XCSRegressor(**QUICK),
}


def planted():
    """The table, its classes and its costs. They follow `dose`, `visits`, `job` and `ward`."""
    random = np.random.default_rng(0)
    dose, visits, job, ward, noise = random.integers(0, (80, 9, 4, 2, 40), (ROWS, 5)).T
    X = pd.DataFrame(
        {
            "email": [f"MARK{at}@example.org" for at in range(ROWS)],
            "patient": [f"MARKpatient{at // 2}" for at in range(ROWS)],
            "address": [f"MARKstreet{at % 7}" for at in range(ROWS)],
            "note": [f"MARKnote{at}" if at % 2 else "none given" for at in range(ROWS)],
            "dose": dose / 1.0,
            "visits": (visits + noise / 40).astype(object),
            "job": np.array(["clerk", "cook", "nurse", "smith"], object)[job],
            "ward": pd.Categorical.from_codes(ward, ["east", "west", "MARKunused", "MARKward"]),
            "unread": noise / 10,
        }
    )
    X.loc[0, ["dose", "visits", "unread"]] = list(NUMBERS.values())[:3]
    X.loc[1, "visits"], X.loc[2, "ward"] = "MARKstray", "MARKward"
    X.loc[3:14, "job"] = [f"MARKjob{at // 2}" for at in range(12)]
    score = dose / 20 + visits / 2 + 3 * (job == 1) + 3 * ward
    cost = np.append(NUMBERS["cost"], (50 * score + random.normal(size=ROWS)).round()[1:])
    return X, np.where(score > 6, "ill", "well"), cost


def marks_in(output):
    data = output if isinstance(output, bytes) else str(output).encode()
    as_floats = [each for each in NUMBERS.values() if np.float64(each).tobytes() in data]
    as_pickled = [each for each in NUMBERS.values() if np.array(each, ">f8").tobytes() in data]
    return [
        *re.findall(rb"(?i:MARK)(?:\d|[a-z]+\d|stray|ward|unused)|73519|7,?351\.9", data),
        *as_floats,
        *as_pickled,
    ]


def outputs_of(model, path):
    model.save(path)
    return {
        "file": path.read_bytes(),
        "pickle": pickle.dumps(model),
        "sql": model.export("sql"),
        "python": model.export("python"),
        "notebook": model._repr_html_(),
        "frame": model.to_frame().to_csv(),
    }


def assert_no_marks(outputs):
    assert {name: found for name, each in outputs.items() if (found := marks_in(each))} == {}


@pytest.mark.parametrize("name", MODELS)
def test_no_output_of_a_model_holds_a_mark(name, tmp_path):
    X, classes, cost = planted()
    model = MODELS[name].fit(X, y := cost if name == "regression" else classes)
    assert {"dose", "visits", "job", "ward"} <= {column.name for column in model._model.reads}
    scored = pickle.dumps(evaluate(model, X.assign(note="none given")[15:], y[15:]))
    assert_no_marks(outputs_of(model, tmp_path / "model.json") | {"evaluation": scored})
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


def test_the_marks_are_found_in_a_file_that_was_asked_to_hold_rows(tmp_path):
    MODELS["list"].fit(*planted()[:2]).save(tmp_path / "model.json", rows=True)
    assert b"73519" in marks_in((tmp_path / "model.json").read_bytes())
    assert len(set(marks_in(pickle.dumps(planted())))) > 20


@pytest.mark.parametrize("estimator", [TypicalTestorSelector(2), VotingTestorClassifier()], ids=str)
def test_a_pickle_of_another_estimator_holds_no_column_that_it_does_not_read(estimator):
    X, classes, _ = planted()
    X = X[["email", "address", "dose", "visits"]][15:]
    assert_no_marks(
        {"pickle": pickle.dumps(estimator.set_params(ignore=["address"]).fit(X, classes[15:]))}
    )


@pytest.mark.parametrize("target", [1, 2], ids=["classes", "number"])
def test_no_output_of_a_report_holds_a_mark(target, tmp_path):
    table = planted()
    report = make_report(table[0], table[target], ignore=["address"], time_limit=1, n_jobs=1)
    shared = {"page": report.to_html(), "report": pickle.dumps(report), "keys": report.to_dict()}
    assert_no_marks(shared | outputs_of(report.model, tmp_path / "model.json"))
