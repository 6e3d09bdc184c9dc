import gzip

import pandas as pd
import pytest
from scipy import sparse

from parsimon import InputError
from parsimon.io.frames import as_table
from parsimon.io.limits import LIMITS
from tests.io.test_formats import workbook

ROWS = [["a", "b", "class"], *[["somewhat long", 1, "x"]] * 400]
TEXT = "".join(",".join(map(str, row)) + "\n" for row in ROWS)
FORMS = {
    "csv": TEXT,
    "gzip": gzip.compress(TEXT.encode()),
    "workbook": workbook(Data=ROWS),
    "arff": "@relation r\n"
    + "@attribute a string\n" * 3
    + "@data\n"
    + "'somewhat long',1,x\n" * 400,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("what", "limit"),
    [
        ("bytes", 5_000),
        ("rows", 399),
        ("columns", 2),
        ("cells", 1_000),
        ("characters in a cell", 9),
    ],
)
def test_each_limit_holds_in_each_format(read, monkeypatch, form, what, limit):
    monkeypatch.setitem(LIMITS, what, limit)
    with pytest.raises(InputError, match=f"limit of {limit:,} {what}"):
        read(FORMS[form])


def test_parquet_is_refused_by_its_footer(read, monkeypatch):
    monkeypatch.setitem(LIMITS, "rows", 399)
    with pytest.raises(InputError, match="limit of 399 rows"):
        read(pd.DataFrame(ROWS[1:], columns=ROWS[0]).to_parquet())


@pytest.mark.parametrize("quote", ["", '"', ' "'])
def test_an_endless_cell(read, quote):
    with pytest.raises(InputError, match="100,000 characters"):
        read(f"a,class\n{quote}{'x' * 200_000}{quote.strip()},y\n")


def test_an_endless_row(read):
    with pytest.raises(InputError, match="200,000 columns"):
        read("a,class\n" + "1," * 300_000 + "\n")


def test_a_sparse_matrix_is_refused_before_it_is_made_dense():
    with pytest.raises(InputError, match=r"limit of .* cells"):
        as_table(sparse.coo_array((1_000_000, 100_000)))
