import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from parsimon import InputError, XCSClassifier, load_model
from parsimon.storage.documents import Format, save_document
from tests.estimators.xcs_examples import mushrooms

X, y = mushrooms(150)
NEW_X, NEW_Y = mushrooms(100, seed=1)
SAMPLE = Path(__file__).parent / "samples" / "model-1.json"


@pytest.mark.parametrize("mode", [{}, {"compact": False}, {"update": "reward", "compact": False}])
def test_a_reloaded_model_predicts_and_goes_on_learning_the_same(tmp_path, mode):
    model = XCSClassifier(trials=2000, random_state=0, class_weight={"edible": 2}, **mode)
    model.fit(X, y).save(tmp_path / "model.json", rows=True)
    loaded = load_model(tmp_path / "model.json")
    assert loaded.get_params() == model.get_params()
    for _ in range(2):
        assert (loaded.rules_, loaded.history_) == (model.rules_, model.history_)
        assert np.array_equal(loaded.predict_proba(NEW_X), model.predict_proba(NEW_X))
        loaded.partial_fit(NEW_X, NEW_Y)
        model.partial_fit(NEW_X, NEW_Y)


@pytest.mark.parametrize("labels", [[False, True], np.int8([2, 10]), [1.0, 2.0], ["ä", "1"]])
def test_classes_keep_their_type(tmp_path, labels):
    model = XCSClassifier(random_state=np.random.RandomState(0), bins=np.int64(4))
    model.fit([[0], [1]], labels).save(tmp_path / "model.json")
    predicted = load_model(tmp_path / "model.json").predict([[0], [1]])
    assert (predicted.tolist(), predicted.dtype) == (list(labels), np.array(labels).dtype)


def test_rows_are_in_the_file_only_if_asked_for(tmp_path):
    path, height = tmp_path / "model.json", repr(float(X["height"].dropna().iloc[0]))
    model = XCSClassifier(trials=2000, random_state=0).fit(X, y)
    model.save(path, rows=True)
    assert height in path.read_text()
    model.save(path)
    assert height not in path.read_text()
    assert load_model(path).partial_fit(NEW_X, NEW_Y).score(X, y) > 0.9


def test_a_file_of_version_1_still_loads():
    model = load_model(SAMPLE)
    assert model.rules_[0].text == "IF odor in {almond, anise} AND weight <= 3.2 THEN edible"
    assert model.score(NEW_X, NEW_Y) == 1
    assert model.partial_fit(NEW_X, NEW_Y).score(NEW_X, NEW_Y) == 1
    told = X["weight"] != 3.3  # no row that it has left says on which side of the cut that lies
    assert model.score(X[told], y[told]) == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-50], "not valid JSON"),
        (lambda text: text.replace('"version":1', '"version":99'), "newer"),
        (lambda text: text.replace("anise", "onion"), "checksum"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(tmp_path, change, message):
    (tmp_path / "model.json").write_text(change(SAMPLE.read_text()))
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "model.json")


@pytest.mark.parametrize(
    ("part", "key", "value"),
    [
        ("population", "action", 2),
        ("population", "numerosity", 0),
        ("population", "rejected", "f" * 40),
        ("population", "rejected", "-1"),
        ("population", "fitness", None),
        ("rules", "labels", -1),
        ("rules", "counts", [1]),
        ("memory", "labels", 5),
        ("memory", "cells", [0]),
        ("classes", "labels", ["a"]),
    ],
)
def test_impossible_values_are_refused_though_the_checksum_holds(tmp_path, part, key, value):
    content = json.loads(SAMPLE.read_text())["content"]
    content[part][key][0] = value
    save_document(tmp_path / "model.json", Format("model", 1), content)
    with pytest.raises(InputError, match="is damaged"):
        load_model(tmp_path / "model.json")


ODD_VALUES = [None, True, -1, 0, 1, 7, 2**40, 2**70, 0.5, 1e300, "", "f", "O", [], [[]], [0], {}]


@settings(max_examples=200)
@given(st.data())
def test_any_changed_content_is_refused_or_works(tmp_path, data):
    parent = content = json.loads(SAMPLE.read_text())["content"]
    while True:
        key = data.draw(
            st.sampled_from(list(parent) if isinstance(parent, dict) else range(len(parent)))
        )
        if not (
            isinstance(parent[key], dict | list) and parent[key] and data.draw(st.integers(0, 4))
        ):
            break
        parent = parent[key]
    if data.draw(st.integers(0, 4)):
        parent[key] = data.draw(st.sampled_from(ODD_VALUES))
    else:
        del parent[key]
    save_document(tmp_path / "model.json", Format("model", 1), content)
    with suppress(InputError):
        model = load_model(tmp_path / "model.json")
        assert len(model.predict(NEW_X)) == len(model.explain(NEW_X)) == len(NEW_X)


@given(st.data())
def test_any_changed_bytes_are_refused_or_change_nothing(tmp_path, data):
    text = SAMPLE.read_bytes()
    start, odd = data.draw(st.integers(0, len(text))), data.draw(st.binary(max_size=4))
    (tmp_path / "model.json").write_bytes(text[:start] + odd + text[start + 1 :])
    with suppress(InputError):
        assert load_model(tmp_path / "model.json").rules_ == load_model(SAMPLE).rules_
