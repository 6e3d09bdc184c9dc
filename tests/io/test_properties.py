"""Whatever a file holds, a reader gives a sound result or a clear refusal."""

import csv
import io
import json
import zipfile

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsimon import InputError
from parsimon.data.description import describe
from parsimon.io.costs import read_costs
from parsimon.io.families import read_family
from tests.io.contents import contents
from tests.io.test_formats import ARFF, EXPECTED, ROWS, workbook

pytestmark = pytest.mark.filterwarnings("error")

ODD_CELLS = st.sampled_from(
    [
        *("", " ", "?", "NA", "-", "a", "A", "b c", "é", "Total", "mean", "kg", "#", "\0", '"'),
        *("0", "1", "2", "007", "1.5", "1,5", "1.234", "1,234", "$3", "4 kg", "(5)", "1e308"),
        *("inf", "nan", "-nan", "9" * 30, "2024-01-02", '"x\ny"', "{", "٣"),
    ]
)
SOUP = st.lists(ODD_CELLS | st.sampled_from(",,,;\t\n\n\r "), max_size=30).map("".join)
GRIDS = st.builds(
    lambda rows, delimiter: "\n".join(map(delimiter.join, rows)),
    st.integers(1, 4).flatmap(
        lambda width: st.lists(st.lists(ODD_CELLS, min_size=width, max_size=width), max_size=7)
    ),
    st.sampled_from(",;\t "),
)
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "header": st.sampled_from([False, True, 2]),
        "decimal": st.sampled_from(".,"),
        "na": st.lists(ODD_CELLS, max_size=2),
        "skip_rows": st.just([2]),
        "merge_spellings": st.just(True),
    },
)


@st.composite
def damaged(draw, content):
    start = draw(st.integers(0, len(content)))
    patch = draw(st.binary(max_size=3) | ODD_CELLS.map(str.encode))
    return content[:start] + patch + content[start + draw(st.sampled_from([len(patch), 0, 9])) :]


@st.composite
def damaged_sheet(draw, book):
    with (
        zipfile.ZipFile(io.BytesIO(book)) as old,
        zipfile.ZipFile(copy := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(
                name, draw(damaged(old.read(name))) if "sheet1" in name else old.read(name)
            )
    return copy.getvalue()


BOOK = workbook(Data=ROWS)
FILES = {
    "soup": SOUP | SOUP.map("a,b\n1,x\n2,y\n".__add__),
    "grid": GRIDS,
    "bytes": st.binary(max_size=30) | damaged(b"a,b\n1,x\n2,y\n"),
    "arff": damaged(ARFF.encode()),
    "parquet": damaged(pd.DataFrame(EXPECTED).to_parquet()),
    "workbook": damaged(BOOK) | damaged_sheet(BOOK),
}


def check_what_is_read(read, inputs, check):
    """Each of `inputs` is refused or passes the `check`, and at least a tenth are not refused."""
    verdicts = []

    @given(inputs)
    def attempt(drawn):
        try:
            result = read(*drawn)
        except InputError:
            verdicts.append(False)
        else:
            verdicts.append(True)
            check(result)

    attempt()
    assert sum(verdicts) >= len(verdicts) / 10


@pytest.mark.parametrize("kind", FILES)
def test_tables(read, kind):
    def check(table):
        assert {len(cells) for cells in contents(table).values()} == {len(table)} != {0}
        assert len(contents(table)) == len(table.features) + 1
        json.dumps(describe(table, bins=dict.fromkeys([None], 2)), allow_nan=False)

    inputs = st.tuples(FILES[kind], st.just({}) | OPTIONS)
    check_what_is_read(lambda content, options: read(content, **options), inputs, check)


def test_families(save):
    def check(family):
        assert family.rows.any(axis=1).all()
        assert len(set(family.items)) == len(family.items)

    inputs = st.tuples(SOUP | GRIDS | st.text("01 ,\n2", max_size=20), st.booleans())
    check_what_is_read(
        lambda text, matrix: read_family(save(text), format="matrix" if matrix else None),
        inputs,
        check,
    )


def test_costs(save):
    def check(costs):
        assert costs
        assert all(0 <= cost < float("inf") for cost in costs.values())

    priced = st.builds("a,2\nb,{}\n{},3".format, ODD_CELLS, ODD_CELLS)
    check_what_is_read(lambda text: read_costs(save(text)), st.tuples(SOUP | GRIDS | priced), check)


@given(
    st.lists(
        st.lists(st.text("ab ,;\t|\"'\n", max_size=4).map("<{}>".format), min_size=3, max_size=3),
        min_size=1,
        max_size=5,
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_text_that_csv_writes_reads_back(read, rows, delimiter, quoting):
    csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting).writerows(
        ["xyz", *rows]
    )
    assert contents(read(text.getvalue())) == dict(
        zip("xyz", map(list, zip(*rows, strict=True)), strict=True)
    )
