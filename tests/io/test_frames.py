import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from parsimon import InputError, read_table
from parsimon.io.frames import as_table
from tests.io.contents import cells, contents, notice

COLUMNS = {
    "count": [1, None, 3],
    "dose": [0.1, 2.0, None],
    "digits": ["1", "NA", " 2.5"],
    "code": ["007", "7", "?"],
    "long": [2**53 + 1, 2**53, 5],
    "town": ["Oslo ", None, "None"],
    "flag": [True, False, True],
    "day": [datetime.datetime(2024, 1, 2), None, datetime.datetime(2024, 1, 3)],
    "class": ["a", "b", "a"],
}
FRAME = pd.DataFrame(COLUMNS)


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.astype(object),
        FRAME.astype({"dose": "float32"}),
        FRAME.convert_dtypes(),
        FRAME.convert_dtypes(dtype_backend="pyarrow"),
        FRAME.set_axis([7, 7, 1]),
        pl.DataFrame(COLUMNS),
        pa.table(COLUMNS),
        COLUMNS,
    ],
)
def test_a_frame_is_typed_as_its_file_is(read, frame):
    assert contents(as_table(frame, "class")) == contents(read(FRAME.to_csv(index=False)))


@pytest.mark.parametrize(
    "form",
    [
        list,
        np.array,
        np.matrix,
        pd.DataFrame,
        sparse.csr_matrix,
        sparse.dok_array,
        lambda rows: np.array(rows, str),
    ],
)
@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_matrices(form):
    table = as_table(form([[1, 0], [0, 2.5]]), [1.0, 0.0])
    assert contents(table) == {"x0": [1, 0], "x1": [0, 2.5], "class": ["1", "0"]}
    assert table.row_numbers.tolist() == [0, 1]


def test_read_table_takes_a_frame_with_its_options():
    table = read_table(FRAME, target="flag", numeric=["code"], na=["None"])
    assert (contents(table)["code"], contents(table)["town"]) == (
        [7, 7, None],
        ["Oslo", None, None],
    )
    assert table.target.name == "flag"


def test_masked_cells_are_missing():
    assert contents(as_table(np.ma.masked_equal([[1], [9]], 9))) == {"x0": [1, None]}


def test_odd_cells_compare_by_their_text():
    X = np.empty((3, 3), object)
    X[:, 0], X[:, 1], X[:, 2] = (
        [{"a": 1}, b"x", "\ud800"],
        [Decimal("1.5"), pd.NA, 2],
        [10**400, 1, 2],
    )
    assert contents(as_table(X)) == {
        "x0": ["{'a': 1}", "x", "\\ud800"],
        "x1": [1.5, None, 2],
        "x2": [str(10**400), "1", "2"],
    }


@pytest.mark.parametrize("values", [[1, 2], [1.0, 2.0], ["1", "2"], ["1.0", "2.0"], [1, "2"]])
def test_a_category_is_the_same_whatever_held_it(values):
    table = as_table(pd.DataFrame({"v": values}), categorical=["v"])
    assert contents(table) == {"v": ["1", "2"]}


def test_declared_categories_stay_categories():
    frame = pd.DataFrame({"v": pd.Categorical([10, None, 2], [2, 5, 10])})
    assert contents(as_table(frame)) == {"v": ["10", None, "2"]}
    assert as_table(frame).features[0].categories == ("2", "10")
    polars = pl.DataFrame({"v": ["10", None, "2"]}, {"v": pl.Categorical})
    assert contents(as_table(polars)) == {"v": ["10", None, "2"]}


def test_the_callers_array_is_left_alone():
    X = np.array([[np.inf], [1.0]])
    assert contents(as_table(X)) == {"x0": [None, 1]}
    assert X[0, 0] == np.inf


def test_rows_without_a_label_are_left_out():
    table = as_table([[1], [2], [3]], pd.Series(["a", None, "b"], name="kind"))
    assert contents(table) == {"x0": [1, 3], "kind": ["a", "b"]}
    assert notice(table, "row 1")


def test_a_class_that_is_left_among_the_features_is_pointed_out():
    assert notice(as_table(FRAME, FRAME["class"]), "drop it from X")


def test_take_and_select():
    table = as_table(FRAME, "class")
    assert as_table(table) is table
    part = table.take([2, 0]).select(["town", "count"])
    assert contents(part) == {"town": ["None", "Oslo"], "count": [3, 1], "class": ["a", "a"]}
    assert part.row_numbers.tolist() == [2, 0]
    assert cells(table.take(np.array([False, True, False])).target) == ["b"]
    with pytest.raises(InputError, match="Did you mean 'town'"):
        table.select(["twon"])


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 2], [3]], None, "same length"),
        ([1, 2], None, "two dimensions"),
        ("table.csv", None, "read_table"),
        (np.empty((0, 2)), None, "no rows"),
        (np.empty((2, 0)), None, "no columns"),
        ([[1], [2]], [1], "one label for each row"),
        (FRAME, "klass", "Did you mean 'class'"),
    ],
)
def test_refusals(X, y, message):
    with pytest.raises(InputError, match=message):
        as_table(X, y)
