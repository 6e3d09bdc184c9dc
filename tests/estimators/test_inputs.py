import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator

from parsimon import InputError
from parsimon.estimators.inputs import TableInputMixin
from parsimon.io.frames import as_table

FRAME = pd.DataFrame({"doors": ["2", "4", "5more", "2"], "weight": [1.0, 2.5, np.nan, 4.0]})


class Reader(TableInputMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.table_, self.classes_ = self._training_table(X, y)
        return self


def fitted():
    return Reader().fit(FRAME, [10, 2, 2, 10])


def test_classes_keep_their_type_and_order():
    reader = fitted()
    assert reader.classes_.tolist() == [2, 10]
    assert reader.table_.target.codes.tolist() == [1, 0, 0, 1]
    assert reader.feature_names_in_.tolist() == ["doors", "weight"]
    assert not hasattr(reader.fit(FRAME.to_numpy(), [0, 1, 0, 1]), "feature_names_in_")


def test_a_table_or_a_column_name_gives_the_labels():
    labelled = FRAME.assign(kind=list("abba"))
    for reader in (Reader().fit(labelled, "kind"), Reader().fit(as_table(labelled, "kind"))):
        assert (reader.classes_.tolist(), reader.n_features_in_) == (["a", "b"], 2)


@pytest.mark.parametrize("wrap", [lambda frame: frame, as_table])
def test_new_rows_are_matched_by_name_and_take_the_training_kinds(wrap):
    new = pd.DataFrame({"note": ["a", "b"], "weight": ["N/A", "N/A"], "doors": [4.0, 3.0]})
    table = fitted()._new_table(wrap(new))
    assert table.features[0].texts() == ["4", ""]
    assert np.isnan(table.features[1].values).all()
    assert "never saw '3' in 'doors'" in table.notices[-1]


def test_rows_without_names_are_matched_by_position():
    assert fitted()._new_table([["5more", 3]]).features[0].codes.tolist() == [2]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (FRAME.rename(columns={"weight": "weigth"}), "needs the column 'weight'.*mean 'weigth'"),
        (FRAME.assign(weight=["1", "heavy", "big", "big"]), "'weight' as numbers, but row"),
        (np.zeros((2, 3)), "X has 3 features, but Reader is expecting 2"),
        (np.zeros(2), "Reshape your data"),
    ],
)
def test_new_rows_that_do_not_fit_are_refused(X, message):
    with pytest.raises(InputError, match=message):
        fitted()._new_table(X)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (None, "requires y"),
        ([0.5, 1.5, 0.25, 1], "continuous"),
        (["a", None, "b", "a"], "no label .* position 1"),
        (np.array(["a", 1, "b", 1], object), "mix text"),
        ([1, 1, 1, 1], "only one class"),
        ([0, 1], "4 rows and y has 2 labels"),
    ],
)
def test_bad_labels_are_refused(y, message):
    with pytest.raises(InputError, match=message):
        Reader().fit(FRAME, y)


def test_a_continuous_class_column_is_refused():
    table = as_table({"x": np.arange(30), "price": np.arange(30) / 4}, "price")
    with pytest.raises(InputError, match=r"'price' .* is continuous"):
        Reader().fit(table)
