"""A number stays a number and a code a code, however it is dressed; what we write reads back."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from parsimon import ScorecardClassifier, TypicalTestorSelector, read_table
from parsimon.data.columns import identifier_columns
from parsimon.data.encoding import encode_table
from parsimon.data.scales import value_of
from parsimon.data.table import NominalColumn
from parsimon.io.learnt.new_rows import read_like
from parsimon.io.targets import for_task
from parsimon.io.writing import guarded, unguarded, write_columns
from tests.io.contents import cells, contents, notice
from tests.io.test_order import column_of


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        ("1 - not at all|2|3|4|5 - fully", [1, 2, 3, 4, 5]),
        ("0 (low)|5|10=high", [0, 5, 10]),
        ("~5|≈ 6|7|8|12.5*", [5, 6, 7, 8, 12.5]),
        ("=<5|7|＞200", [5, 7, 200.5]),
    ],
)
def test_a_number_with_a_note_is_that_number(texts, numbers):
    table = read_table({"v": texts.split("|")}, labelled=False)
    [column] = table.features
    assert column.values.tolist() == numbers
    assert notice(table, "notes", "--categorical")
    for text, number in zip(texts.split("|"), numbers, strict=True):
        assert value_of(text, column.spelling) == number
        assert read_like({"v": [text]}, [column]).table.features[0].values == [number]


def test_the_words_of_a_note_are_not_kept():
    assert column_of(["1", "2", "3 (see Ms Smith)"]).spelling.labels == ()


@pytest.mark.parametrize(
    "texts",
    [
        "1 - married|2 - single|3 - widowed",
        "0|1 - fruit|2 - milk|3 - bread|4 - meat",
        "2|3 (a)|3 (b)",
        "1|2|3|99 - Refused",
        "1.1|1.9|1.10",
        "01.1|1.1|2.5",
    ],
)
def test_codes_stay_apart_as_categories(texts):
    column = column_of(texts.split("|"))
    assert isinstance(column, NominalColumn)
    assert column.texts() == texts.split("|")


def test_numbered_names_of_classes_are_no_number():
    names = [f"{100 * at} - kind {chr(97 + at)}" for at in range(25)]
    table = for_task(read_table({"x": range(50), "y": names * 2}))
    assert (table.target.texts(), table.notices) == (names * 2, ())


@pytest.mark.parametrize(
    ("texts", "unit"),
    [("($5)|$1,200.50", "$"), ("(5%)|1200.5%", "%"), ("USD -5|USD 1200.5", "USD")],
)
def test_amounts_as_accountants_write_them(texts, unit):
    column = column_of(texts.split("|"))
    assert (column.values.tolist(), column.spelling.unit) == ([-5, 1200.5], unit)


def test_none_is_the_lowest_count_but_no_age():
    assert column_of(["3-5", "None", "1-2", "6+"]).values.tolist() == [2, 0, 1, 3]
    assert cells(column_of(["25-34", "None", "18-24", "35+"])) == ["25-34", None, "18-24", "35+"]


def test_times_of_day_with_a_zone_keep_their_order():
    assert column_of(["14:30:00+02:00", "09:00:00+02:00"]).texts() == ["14:30", "09:00"]


def test_whole_days_are_cut_at_a_day():
    days = pd.date_range("2021-01-01", periods=12, freq="3D")
    table = read_table({"seen": days, "y": list("ab") * 6})
    cuts = map(table.features[0].show, encode_table(table, bins=2).bins["seen"])
    assert list(cuts) == ["2021-01-17"]


def test_a_rate_is_no_identifier_and_matches_cells_shown_in_per_cent(read, save):
    table = read("rate,y\n" + "".join(f"{at}%,{'ab'[at % 2]}\n" for at in range(100)))
    assert identifier_columns(table) == ()
    book = openpyxl.Workbook()
    for row in (["rate"], [0.2], [0.9]):
        book.active.append(row)
    book.active["A2"].number_format = book.active["A3"].number_format = "0%"
    book.save(file := io.BytesIO())
    assert cells(read_like(save(file.getvalue()), table.features).table.features[0]) == [20, 90]


@pytest.mark.parametrize("names", [[2019, 2020, 2021], [0.5, 1.5, 2.5], [0, 1, 2], [2, 0, 1]])
def test_columns_named_by_numbers_are_found_by_name(names):
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (60, 3)), columns=names)
    card = ScorecardClassifier().fit(X, y := X[names[0]].to_numpy())
    assert card.predict(X[names[::-1]]).tolist() == y.tolist()


def test_a_selector_finds_columns_named_by_years():
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (60, 3)), columns=[2019, 2020, 2021])
    selector = TypicalTestorSelector().fit(X, X[2019].to_numpy())
    assert selector.transform(X[[2021, 2020, 2019]]).equals(X[[2019]])


@given(st.text("'+-=@a1 ", max_size=5))
@example("'+'")
@example("-3'")
def test_a_guard_comes_off_again(text):
    assert unguarded(guarded(text)) == text


def test_a_written_table_reads_back(tmp_path):
    frame = {
        "=sum": ["+ve", "-ve", "'+'", "@home"],
        "crp": ["<5", "7", "30", ">200"],
        "band": ["1-2", "3-5", "6+", "1-2"],
        "wait": pd.to_timedelta([15, 2, 300, 1], "us"),
        "code": ["007", "012", "120", ""],
        "y": list("abab"),
    }
    table = read_table(frame)
    write_columns(tmp_path / "out.csv", table, table.names)
    assert contents(read_table(tmp_path / "out.csv")) == contents(table)


def test_bare_delimiters_are_a_row_to_predict_only_inside_the_table(save):
    like = read_table({"v": [1, 2], "w": [3, 4]}, labelled=False).features
    table = read_like(save("v,w\n1,2\n,\n3,4\n,\n,\n"), like).table
    assert cells(table.features[0]) == [1, None, 3]
    assert notice(table, "rows 5 and 6", "every cell is empty")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("v\n1\n\n3\n", [1, None, 3]),
        ('v\n1\n3\n""\n', [1, 3, None]),
        ("v\r\n\r\n1\r\n", [None, 1]),
        ("v\n1\n3\n\n", [1, 3]),
    ],
)
def test_an_empty_cell_of_one_column_is_a_row_to_predict(save, text, values):
    assert cells(read_like(save(text), [column_of([1, 2, 3])]).table.features[0]) == values
