"""Whatever has an order keeps it, is shown in its own words, and is read again in the same way."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from parsimon import InputError, ScorecardClassifier, load_model, read_table
from parsimon.data.scales import value_of
from parsimon.data.table import NominalColumn
from parsimon.io.learnt.new_rows import read_like
from tests.io.contents import cells, notice

RISING = [
    ("date", "2020-12-31|2021-01-02 03:04:05", "Thu, 31 Dec 2020|02JAN2021:03:04:05"),
    ("date", "2021-01-04|2021-01-11", "2021-01-04/2021-01-10|2021-01-11/2021-01-17"),
    ("date", "2021-01-13|2021-02-01", "13/01/2021|01/02/2021"),
    ("month", "2020-12|2021-02|2021-10", None),
    ("month", "Dec-2020|May-2021|Oct-2021", None),
    ("month", "Dec-2020|Feb-2021", "Dec-20|Feb-21"),
    ("month", "May 2021|October 2021", None),
    ("month", "12/2020|2/2021", None),
    ("quarter", "2020Q4|2021Q1", None),
    ("quarter", "Q4 2020|Q1 2021", None),
    ("half", "2020-H2|2021-H1", None),
    ("week", "2020-W53|2021-W01|2021-W10", None),
    ("clock", "00:00|09:05|10:30:15", None),
    ("clock", "07:30|37:30", None),
    ("clock", "12:05 AM|9:00 AM|12:30 PM|1:15 PM", None),
    ("clock", "9:00 AM|1:00 PM", "9am|1 p.m."),
    ("clock", "9:58|59:59|1:00:02", None),
    ("clock", "0:59.5|1:02.25", None),
    ("duration", "1 day|2 days|90 days", None),
    ("duration", "-1 hours|4 hours|76 hours", "-1 days +23:00:00|4:00:00|3 days, 4:00:00"),
    ("duration", "45 minutes|90 minutes|1440 minutes", "45m|1h 30m|1d"),
    ("duration", "1.5 hours|25 hours", "PT1H30M|P1DT1H"),
    ("duration", "6 months|12 months|27 months", "6m|1y|2y 3m"),
    ("duration", "0.5 years|1 year|2 years|10 years", "< 1 year|1 year|2 years|10+ years"),
    ("rank", "95-99|100-104|735-739", None),
    ("rank", "<18|18-24|25–34|65+", None),
    ("rank", "0|1|2|3 to 5|6 or more", None),
    ("rank", "Under $5,000|$5,000 to $9,999|$10k-$20k|$20,000 or more", None),
    ("rank", "(-inf, 5.5]|(5.5, 10]|(10, inf]", None),
    ("rank", "[0-10)|[10-20)|[100-110)", None),
    ("rank", "<0|0<=X<200|>=200", None),
    ("rank", "under 6 months|6-12 months|1-2 years|over 2 years", None),
    ("rank", "2009-10|2010-11|2011-12", None),
    ("rank", "2nd|3rd|10th", None),
    ("rank", "week 2|week 9|week 10", None),
]


def column_of(values, **options):
    return read_table({"v": values}, labelled=False, **options).features[0]


@pytest.mark.parametrize(("scale", "shown", "written"), RISING)
def test_texts_are_put_in_order_and_shown_in_their_words(scale, shown, written):
    texts = (written or shown).split("|")
    column = column_of([*reversed(texts), "NA"])
    values = column.values[-2::-1].tolist()
    assert (column.spelling.scale, cells(column)[-1]) == (scale, None)
    assert values == sorted(set(values))
    assert list(map(column.show, values)) == shown.split("|")
    assert [value_of(text, column.spelling) for text in shown.split("|")] == values
    for text, value in zip(texts, values, strict=True):
        assert read_like({"v": [text]}, [column]).table.features[0].values == [value]


@pytest.mark.parametrize(
    "texts",
    [
        "<=50K|>50K",
        "2-1|0-3|1-1",
        "1-5|2-6|3-7",
        "555-1234|555-9876|556-1000",
        "A1|A2|B1",
        "1-2|3-4",
        "3|36 hours|2 days",
    ],
)
def test_what_only_looks_ordered_is_categories(texts):
    assert isinstance(column_of(texts.split("|")), NominalColumn)


DAYS = [datetime.timedelta(days) for days in (9, 10, 100)]
TIMES = [datetime.time(9), datetime.time(10, 30), datetime.time(23)]
SIZES = ["None", "small", "large"]


@pytest.mark.parametrize(
    ("frame", "shown"),
    [
        *(
            (kind({"v": DAYS}), ["9 days", "10 days", "100 days"])
            for kind in (pd.DataFrame, pl.DataFrame, pa.table)
        ),
        *(
            (kind({"v": TIMES}), ["09:00", "10:30", "23:00"])
            for kind in (pd.DataFrame, pl.DataFrame, pa.table)
        ),
        (np.array([[9], [10], [100]], "m8[D]"), ["9 days", "10 days", "100 days"]),
        (
            pa.table({"v": [pa.MonthDayNano([months, 0, 0]) for months in (9, 10)]}),
            ["9 months", "10 months"],
        ),
        (pd.DataFrame({"v": pd.period_range("2020Q4", periods=2, freq="Q")}), ["2020Q4", "2021Q1"]),
        (pd.DataFrame({"v": pd.interval_range(8, 11)}), ["(8, 9]", "(9, 10]", "(10, 11]"]),
        (pd.DataFrame({"v": pd.Categorical(SIZES, SIZES, ordered=True)}), SIZES),
        (pa.table(pd.DataFrame({"v": pd.Categorical(SIZES, SIZES, ordered=True)})), SIZES),
        (pl.DataFrame({"v": SIZES}, {"v": pl.Enum(SIZES)}), SIZES),
    ],
)
def test_ordered_types(frame, shown):
    column = read_table(frame, labelled=False).features[0]
    assert (column.texts(), list(column.categories)) == (shown, shown)
    assert (np.diff(column.values) > 0).all()


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        ("<0.01|0.5|200|>200", [0.005, 0.5, 200, 200.5]),
        ("≤5|7|>= 90", [5, 7, 90]),
        ("<5 mg|7 mg|over 1,000 mg", [4.5, 7, 1000.5]),
        ("<0,5|0,75|3", [0.45, 0.75, 3]),
        ("17|40|89 or older", [17, 40, 89]),
        ("1|2|2+|3+", [1, 2, 2.5, 3]),
    ],
)
def test_a_bound_is_a_number_on_its_side(texts, numbers):
    table = read_table({"v": texts.split("|")}, labelled=False)
    assert table.features[0].values.tolist() == numbers
    assert notice(table, "bounds", "--categorical")


def test_a_rare_answer_among_bands_is_not_lost():
    texts = ["<1", "1-4", "5+"] * 10 + ["unemployed"]
    [column] = read_table({"v": texts}, labelled=False).features
    assert list(column.texts()) == texts


def test_no_answer_among_bands_is_missing():
    column = column_of(["1-2", "3-4", "5+", "Prefer not to say"] * 2)
    assert cells(column)[:4] == ["1-2", "3-4", "5+", None]


@pytest.mark.parametrize(
    ("learnt", "given", "shown"),
    [
        ("10-19|20-29|40-49", "25|30-39|90+|20 - 29", "20-29|40-49|40-49|20-29"),
        ("1 day|2 days", "36 hours|PT12H", "1.5 days|0.5 days"),
        ("1 day|2 days", "3", "3 days"),
        ("2 days|3 days", "1 day|48 hours", "1|2"),
        ("Mar 2021|Apr 2021", "2030-01|2021-05-17", "Jan 2030|May 2021"),
        ("09:00|17:30", "5:45 pm|08:00:00", "17:45|08:00"),
        ("1|2|300", ">500|<1", "500.5|0.5"),
    ],
)
def test_new_rows_are_put_on_the_learnt_scale(learnt, given, shown):
    model, rows = column_of(learnt.split("|")), {"v": given.split("|")}
    for source in (rows, read_table(rows, labelled=False)):
        column = read_like(source, [model]).table.features[0]
        assert list(map(column.show, column.values.tolist())) == shown.split("|")


def test_what_is_off_the_scale_is_refused():
    with pytest.raises(InputError, match=r"such as '10:20'.*holds '14'"):
        read_like({"v": [14]}, [column_of(["09:00", "17:30"])])
    with pytest.raises(InputError, match="Write them with %"):
        read_like({"v": [0.2, 0.9]}, [column_of(["20%", "90%"])])


@pytest.mark.parametrize(
    "spell",
    [
        datetime.timedelta,
        lambda number: f"{number // 6}:{number % 6}0",
        lambda number: f"{5 * number}-{5 * number + 4}",
        lambda number: str(pd.Period("2015-01") + number),
        lambda number: ">60" if number > 60 else str(number),
    ],
)
def test_a_saved_model_places_values_that_it_never_saw(spell, tmp_path):
    seen, unseen = np.arange(0, 120, 2).repeat(4).tolist(), [3, 41, 81, 119]
    rows = pd.DataFrame({"v": list(map(spell, seen))})
    ScorecardClassifier().fit(rows, np.array(seen) > 60).save(tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    assert model.predict({"v": list(map(spell, unseen))}).tolist() == [False, False, True, True]
