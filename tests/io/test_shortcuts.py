"""Each fast way of reading and encoding gives what the slow and plain one does."""

import csv
import io
import subprocess
import sys
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from parsimon import InputError, read_table
from parsimon.data import batches
from parsimon.data.table import ranked
from parsimon.data.texts import SPACES
from parsimon.io.cells import PlainNumbers, TextCells
from parsimon.io.formats import delimited
from parsimon.io.formats.delimited import split_cells
from parsimon.io.kinds.deciding import ColumnTyper
from parsimon.io.layout import grid
from parsimon.io.raw import ReadSettings
from parsimon.io.reading import encode_exactly, read_raw
from tests.io.contents import contents

KINDS = [
    ["0", "1", "2", "17", "123456789012345", "", "?"],
    ["1", "-2", "+3", "1.5", ".5", "5.", "1e3", "-0", "0.25", "NA", "-"],
    ["1.234", "2.500", "7", "-1.000", "1.1", "1.10", "1.9"],
    ["a", "b", "c d", "é", "", "?"],
    ["1,5", "-2,25", "0,125", "1,234", "1,50", "7", "5,", "1,5e3", "NA", "."],
    ["1,5", "1.234.567", "1,234", "２．５", "3 kg", "(5)"],
    ["007", "1234567890123456789", "inf", "nan", "1e999", "1_0", "٣", "2024-01-02", "A", "None"],
]
CELLS = st.sampled_from([cell for kind in KINDS for cell in kind])
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "decimal": st.sampled_from(".,"),
        "na": st.lists(CELLS, max_size=2),
        "categorical": st.just("a"),
        "numeric": st.just("b"),
        "skip_rows": st.just([2]),
    },
)


@st.composite
def tables(draw):
    """Columns of one kind each, and a stray cell or two."""
    height = draw(st.integers(2, 7))
    kinds = [st.sampled_from(draw(st.sampled_from(KINDS[:6]))) for _ in "abc"]
    rows = [[draw(kind) for kind in kinds] for _ in range(height)]
    for stray in draw(st.lists(CELLS, max_size=2)):
        rows[draw(st.integers(0, height - 1))][draw(st.integers(0, 2))] = stray
    csv.writer(text := io.StringIO(), delimiter=draw(st.sampled_from(",;\t"))).writerows(
        ["abc", *rows]
    )
    return text.getvalue()


def outcome(path, options):
    try:
        table = read_table(path, **options)
    except InputError as error:
        return str(error)
    return contents(table), [astuple(each.spelling) for each in table.columns], table.notices


def as_text(codes, texts, _missing):
    return [TextCells.of(texts[each]) for each in codes]


@given(tables(), OPTIONS)
@example('a,b,c\n1.234,"1,5",x\n2.500,"2,25",y\n', {})
@example("a,b,c\n1.234,1.234.567,x\n2.500,7,y\n", {})
@example("a,b,c\n1.1,1.1,x\n1.9,1.9,x\n1.9,1.9,x\n1.9,1.9,y\n1.10,1.10,y\n1.10,1.10,y\n", {})
@example("title\n\na,b,c\n1,2,x\n\n3,4,y\n5,6,x,,\n7,8,y\n9,1,x\n", {})
@example("a,b,c\n?,1,x\n?,2,y\n3,3,\n", {})
def test_shortcuts_change_nothing(save, text, options):
    path = save(text)
    fast = outcome(path, options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grid, "_TILE_CELLS", 1)
        patch.setattr(delimited, "_BLOCK_BYTES", 16)
        patch.setattr(delimited, "_FEWEST_BYTES_A_COLUMN", 1)
        assert outcome(path, options) == fast
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grid, "split_columns", as_text)
        patch.setattr(ColumnTyper, "_plain", lambda *_: None)
        assert outcome(path, options) == fast


def test_clean_columns_do_take_the_shortcut(save):
    raw = read_raw(save("a,b,c,d\n10,-1.5,007,x\n?,NA,1,y\n"), ReadSettings())
    assert [type(cells) for cells in raw.columns] == [PlainNumbers] * 2 + [TextCells] * 2
    raw = read_raw(save("a;b;c;d\n10;-1,5;1,234;1,5\n?;NA;2,500;2.5\n"), ReadSettings())
    assert [type(cells) for cells in raw.columns] == [PlainNumbers] * 2 + [TextCells] * 2


@given(st.text('ab,,"" \t\n\xa0é', max_size=14))
@example('"a,""b""",," c "\n')
@example("a," + " " * 60 + "b")
@example('a\n\n"b\n\n",a\n\nb,a,a')
def test_cells_are_parted_as_csv_parts_them(text):
    try:
        rows = list(csv.reader(io.StringIO(text or "\n"), strict=True, skipinitialspace=True))
    except csv.Error:
        if '" ' not in text:  # spaces after a closing quote are let pass
            with pytest.raises(InputError, match="quote"):
                split_cells(text.encode(), "text", ",", [])
        return
    found = split_cells(text.encode(), "text", ",", [])
    assert found.lengths.tolist() == list(map(len, rows)) or not text
    for at, row in enumerate(rows):
        assert found.row(at, len(row)) == [cell.strip(SPACES) for cell in row]


@given(
    st.sampled_from(
        [[0, 1, 3, -2], [0, 1, 1e300, -1e300], [0.5, 2, 1], [2.0**60, 2.0**60 + 256]]
    ).flatmap(
        lambda values: arrays(
            float,
            array_shapes(min_dims=2, max_dims=2, max_side=6),
            elements=st.sampled_from([*values, np.nan]),
        )
    )
)
def test_columns_are_ranked_together_as_alone(values):
    together = batches.ranked_each(values)
    counts = batches.count_distinct(np.sort(values, axis=1))
    for column, (levels, codes), count in zip(values, together, counts, strict=True):
        assert [levels.tolist(), codes.tolist()] == [each.tolist() for each in ranked(column)]
        assert count == len(levels)


def test_exact_encoding_keeps_every_column_and_every_difference(save):
    rows = [
        f"{n},{['lost', 'late'][n] if n < 2 else n / 2},{['inf', '', '1'][n % 3]}"
        for n in range(30)
    ]
    path = save("\n".join(["id,dose,limit", *rows]))
    encoded = encode_exactly(path)
    assert encoded.names == ("id", "dose", "limit")
    assert [len(set(each.codes.tolist())) for each in encoded.features] == [30, 30, 3]
    assert encoded.labels.tolist() == list(range(30))
    assert encode_exactly(read_table(path), ignore=["id"]).names == ("dose", "limit")


@pytest.mark.parametrize(
    "reading",
    [
        "from parsimon.io.families import read_family; read_family(path)",
        "from parsimon.io.learnt.new_rows import read_like; from parsimon import read_table; "
        "read_like(path, read_table(path).features)",
    ],
)
def test_a_small_text_file_loads_no_heavy_library(save, reading):
    path = save("age,dose,seen,class\n10-19,1.5 kg,2024-01-02,x\n20-29,NA,2024-01-03,y\n")
    heavy = {
        "pandas",
        "pyarrow",
        "chardet",
        "numba",
        "parsimon.jit",
        "python_calamine",
        "sklearn",
        "scipy",
    }
    heavy -= {"pyarrow"} if "read_table" in reading else set()
    script = f"import sys; path = sys.argv[1]; {reading}; print(*{heavy} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, check=True)
    assert done.stdout.split() == []
