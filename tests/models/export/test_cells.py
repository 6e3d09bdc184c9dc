"""Each export reads a cell as `predict` does, or gives no prediction for its row."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
import sqlglot
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from parsimon import InputError, read_table
from parsimon.data.table import NominalColumn, NumericColumn, Spelling
from parsimon.io.learnt.new_rows import read_like
from parsimon.models.conditions import Interval, membership
from parsimon.models.export.dialects import DIALECTS
from parsimon.models.regression.formulas import Formula, Range
from parsimon.models.regression.rule import RegressionRule
from parsimon.models.regression.rule_set import RegressionRules
from tests.models.exported import ENGINES, code_of, in_database, in_python, results

COUNTS = range(1, 13)
TRAINING = {
    "numbers": [f"{at * 1.1:.1f}" for at in COUNTS],
    "strays": [*map(str, COUNTS), "refused"],
    "bounds": [*map(str, COUNTS), ">200", "<0.5"],
    "marks": [*map(str, COUNTS), "-999", "gone"],
    "kilos": [f"{at}.5 kg" for at in COUNTS],
    "dollars": [f"${at}.25" for at in COUNTS],
    "commas": [f"{at},25" for at in COUNTS],
    "per cent": [f"{at}.5%" for at in COUNTS],
    "shares": [f"{at}.5%" for at in COUNTS],
    "version 2": [*map(str, COUNTS), "refused", ">200", "<0.5"],
    "dates": [f"20{at:02}-{at:02}-28" for at in COUNTS] + ["2000-02-29 23:59:01.5+05:30"],
    "months": [f"{1990 + at}-{at:02}" for at in COUNTS],
    "named months": [f"{name} 2021" for name in ("January", "May", "September", "June")],
    "quarters": [f"Q{at % 4 + 1} {2010 + at}" for at in COUNTS],
    "clock": [f"{2 * at - 1}:{4 * at:02}" for at in COUNTS],
    "durations": [f"{at**2} days 0{at % 9}:30:00" for at in COUNTS] + ["1 day", "04:00:00"],
    "bands": ["0-9", "10-19", "20-29", "30-39", "40+"],
    "words": ["Red wine", "été", "it's", "Istanbul", "N/A", "a\\b", "日本", "St.", "+ve"],
    "flags": ["Yes", "No"],
    "codes": ["1", "2", "10", "2.5", "5more"],
    "close codes": ["1.1", "1.10", "007", "7", "a", "A", "12345678901234567", "2020-01-01"],
}
ODD = [
    *(
        "",
        " ",
        "?",
        "NA",
        "n/a",
        "None",
        "nan",
        "inf",
        "-",
        ".",
        "tall",
        "true",
        "0",
        "1.0",
        "2.00",
    ),
    *("-999.0", "10-20", "1.2.3", "1e3", "1E-2", "1e", "e1", "1e999", "1e-999", "1e+0005", "+.5"),
    *("5.", "+-5", "0x10", "1_000", "1,234", "1.234", "1,234.5", "1.234,5", "(12)", "−3", "１２"),
    *(
        ">200",
        "5%",
        "5 g",
        "$5",
        "90 min",
        "9" * 400,
        "RED  WINE",
        "ÉTÉ",
        "İstanbul",
        "'+ve",
        "ja",
        "25",
    ),
    *(
        "2024-01-05",
        "2023-02-29",
        "2024-13-01",
        "2024-01-05T10:00Z",
        "2024-01-05 24:00",
        "1/2/2020",
    ),
    *("1969-12-31 23:59:59.25-0330", "2024-01-05 10:00:00+09", "2020-01-01 00:00:00", "2:30 pm"),
    *("25:10:05", "10:61", "-1 days +23:00:00", "2 days, 3:00:00", "1 day 1 day", "1970-07"),
]
STORED = {
    "numbers": {
        "FLOAT4": ["1.1", "9.9", "-0.003", "123.456"],
        "FLOAT8": ["0.30000000000000004", "1e-120", "1e+20", "1.1000000238"],
        "DECIMAL(20, 8)": ["1.1", "-7"],
        "SMALLINT": ["0", "-12"],
        "BOOLEAN": ["1", "0"],
    },
    "marks": {"FLOAT8": ["-999", "3"]},
    "commas": {"FLOAT8": ["1.234"]},
    "dates": {
        "DATE": ["2024-02-29", "1900-03-01"],
        "TIMESTAMP": ["2024-02-29 23:59:59.25"],
        "TIMESTAMPTZ": ["2024-03-01 00:15:00+09:00"],
    },
    "clock": {"TIME": ["09:30:00", "23:59:59"]},
    "durations": {"INTERVAL": ["3 days 04:00:00", "1 day", "00:20:00"]},
    "words": {"CHAR(12)": ["red wine", "été", "other"]},
    "flags": {"BOOLEAN": ["1", "0"]},
    "codes": {each: ["1", "2", "10", "3"] for each in ("DECIMAL(9, 2)", "FLOAT4", "INTEGER")},
}
SPELLINGS = {"shares": Spelling(scale="share"), "version 2": Spelling(strays=True, literal=True)}
MISSING = -123456.0


@cache
def probe(kind):
    """A model that predicts the number or the category's code that it reads."""
    frame = pd.DataFrame({"x": TRAINING[kind] * 3}).assign(y=lambda rows: rows.index)
    keywords = {"na": ["-999", "gone"]} if kind == "marks" else {}
    table = read_table(frame, merge_spellings=False, **keywords)
    column, terms = table.features[0], [(1.0, "x")]
    column = replace(column, spelling=SPELLINGS.get(kind, column.spelling))
    assert isinstance(column, NominalColumn) == (kind in list(TRAINING)[-4:])
    if isinstance(column, NominalColumn):
        numbered = enumerate(column.categories, 1)
        terms = [(float(at), membership(column, [each], False)) for at, each in numbered]
    else:
        terms.append((MISSING, Interval("x", np.inf, -np.inf, True)))
    return RegressionRules(
        columns=(column.take(slice(0)),),
        target=NumericColumn("y", np.empty(0)),
        names=("x",),
        rules=(RegressionRule((), "y", Formula(0.0, tuple(terms))),),
        ranges={"x": Range(-1e30, 1e30, 0.0)},
        limits=(-1e30, 1e30),
    )


@cache
def predicted(kind, cell):
    """Beside a cell of the training table, or else alone. NaN if `predict` refuses both."""
    model = probe(kind)
    tries = [[cell]]
    if isinstance(cell, str):  # an export may also be lenient about the spaces before a unit
        tries = [[cell, TRAINING[kind][0]], [cell], [" ".join(cell.split())]]
    for cells in tries:
        with suppress(InputError):
            return model.predict(read_like(pd.DataFrame({"x": cells}), model.reads).table)[0]
    return np.nan


def assert_read_alike(kind, readable=(), odd=()):
    cells = [*readable, *odd]
    expected = np.array([predicted(kind, cell) for cell in cells])
    for name, found in results(probe(kind), pd.DataFrame({"x": cells}, dtype=object)):
        values = found["prediction"].astype(float).to_numpy()
        right = np.isclose(values, expected, 1e-13, 0) | (
            np.isnan(values) & (found.index >= len(readable))
        )
        assert right.all(), (
            name,
            [(cells[i], values[i], expected[i]) for i in np.where(~right)[0]],
        )


@pytest.mark.parametrize("kind", TRAINING)
def test_the_training_cells_are_read_and_odd_ones_are_never_misread(kind):
    assert_read_alike(kind, [*TRAINING[kind], None, "", " ? ", "NA"], ODD)


@st.composite
def mistyped(draw, kind):
    text = draw(st.sampled_from(TRAINING[kind]) | st.sampled_from(ODD))
    text = draw(st.sampled_from([str, str.upper, str.lower]))(text)
    at, slip = draw(st.integers(0, len(text))), draw(st.text("0159.,+-: eTZ%'\t\xa0É", max_size=2))
    return text[:at] + slip + text[at + draw(st.integers(0, 2)) :]


@settings(max_examples=8, phases=[Phase.generate])  # a failure names its cells
@given(st.sampled_from(list(TRAINING)), st.data())
def test_mistyped_cells_are_never_misread(kind, data):
    assert_read_alike(kind, odd=data.draw(st.lists(mistyped(kind), min_size=30, max_size=30)))


@pytest.mark.parametrize("engine", ENGINES)
def test_every_type_of_column_is_read(engine):
    for kind, types in STORED.items():
        for name, cells in types.items():
            if engine == "mysql" and name in ("TIMESTAMPTZ", "INTERVAL"):
                continue
            for dialect in (engine, "portable")[: 1 + (engine in ENGINES[:2])]:
                query, frame = code_of(probe(kind), dialect), pd.DataFrame({"x": cells})
                found = in_database(engine, query, frame, [name])["prediction"].tolist()
                typed = map(float, cells) if name == "FLOAT8" else cells
                expected = [predicted(kind, cell) for cell in typed]
                assert found == pytest.approx(expected, 1e-15, 0), (dialect, kind, name)


def test_a_float32_that_was_widened_on_its_way_is_read_as_it_was_written():
    frame = pd.DataFrame({"x": np.float32([1.1, 9.9, -0.003, 99999.9]).tolist()})
    in_sqlite = in_database("sqlite", code_of(probe("numbers"), "sqlite"), frame)
    for found in (in_sqlite, in_python(code_of(probe("numbers"), "python"), frame)):
        assert found["prediction"].tolist() == [1.1, 9.9, -0.003, 99999.9]


def test_an_unreadable_cell_is_named_and_an_unseen_word_is_missing():
    frame = pd.DataFrame({"x": ["tall", "7"]})
    found = in_database("duckdb", code_of(probe("numbers"), "duckdb"), frame)
    assert found["unreadable"].fillna("").tolist() == ["x", ""]
    assert_read_alike("words", ["Rosé no. 5", "RED  WINE", "ÉTÉ"])


@pytest.mark.parametrize("dialect", list(DIALECTS)[2:])
def test_every_dialect_parses(dialect):
    for kind in ("commas", "durations", "dates", "codes", "words"):
        query = sqlglot.parse_one(code_of(probe(kind), dialect), dialect)
        assert query.named_selects[0] == "prediction"
