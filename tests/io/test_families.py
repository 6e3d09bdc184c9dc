import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from parsimon import InputError
from parsimon.io.families import as_family, read_family, set_cell
from parsimon.jit.bits import unpack
from tests.io.contents import notice

NAMES = st.text(' \t\n",;#{a2é\xa0\ufeff', min_size=1, max_size=4)


def sets_of(family):
    flags = unpack(family.rows, len(family.items))
    return [{item for item, held in zip(family.items, row, strict=True) if held} for row in flags]


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 10 007\n",
        " 1  2 1 \r\n2 10 007\t\r\n\r\n",
        "1\t2\n2\t10\t007",
        "1 2\n2\t10 007\n",
        "1,2\n2, 10, 007\n",
        '"1";2\n2;10;"007"\n',
        "1 2\n2 10 007\n".encode("utf-16"),
    ],
)
def test_one_set_a_line(save, text):
    family = read_family(save(text))
    assert sets_of(family) == [{"1", "2"}, {"2", "10", "007"}]
    assert family.items == ("1", "2", "007", "10")


def test_between_tabs_a_name_may_hold_spaces(save):
    family = read_family(save("mean radius\tage\nblood test\n"))
    assert sets_of(family) == [{"mean radius", "age"}, {"blood test"}]


@given(st.lists(st.lists(NAMES, min_size=1, max_size=3), min_size=1, max_size=3))
def test_written_sets_read_back(save, sets):
    text = "".join("\t".join(map(set_cell, each)) + "\n" for each in sets)
    family = read_family(save(text), encoding="utf-8")
    assert (sets_of(family), family.notices) == (list(map(set, sets)), ())
    assert list(csv.reader(io.StringIO(text), delimiter="\t")) == sets


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1 0 1\n0 1 1\n", "--matrix"),
        ("2\n3\n101\n011\n", "--matrix"),
        ("# sets\na b\n", "comments"),
        ("{a b}\n", "brackets"),
        ("mean radius, age\n", "tabs"),
        ("a,b\n", "parted by ','"),
    ],
)
def test_what_may_be_meant_otherwise_gets_a_notice(save, text, words):
    assert notice(read_family(save(text)), words)


@pytest.mark.parametrize(
    ("text", "message"),
    [("\n", "no sets"), ("a b\n\nc\n", "Line 2 .* empty set"), ('a\n"b c\n', "quote on line 2")],
)
def test_bad_families(save, text, message):
    with pytest.raises(InputError, match=message):
        read_family(save(text))


@pytest.mark.parametrize(
    "text",
    [
        "1 0 0\n0 1 1\n",
        "100\n011",
        "1,0,0\r\n\r\n0,1,1\r\n",
        "1\t0\t0\t\n0\t1\t1\t\n",
        "2\n3\n1 0 0\n0 1 1\n",
        "2 3\n100\n011\n",
        "1.0e+00 0.0e+00 0.0e+00\n0.0 1.0 1.0\n",
        "x0 x1 x2\n1 0 0\n0 1 1\n",
        "x0 x1 x2\n100\n011\n",
        ",x0,x1,x2\n0,1,0,0\n1,0,1,1\n",
        "pair;x0;x1;x2\nr1;1;0;0\nr2;0;1;1\n",
        "Example\n1 0 0\n0 1 1\n",
    ],
)
def test_matrices(save, text):
    assert sets_of(read_family(save(text), format="matrix")) == [{"x0"}, {"x1", "x2"}]


def test_a_matrix_keeps_its_names_their_order_and_its_empty_columns(save):
    assert read_family(save("b,mean a,c\n1,0,0\n"), format="matrix").items == ("b", "mean a", "c")
    assert read_family(save("0,1,2\n1,0,0\n"), format="matrix").items == ("0", "1", "2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("a b\n", "no rows"),
        ("1 0\n0 0\n", "Row 2 .* empty set"),
        ("1 0 1\n0 1\n", "Row 2 .* no cell in column 3"),
        ("1\n0 1\n0 1\n", "Row 1 .* no cell"),
        ("1 0\n0 2\n", "Row 2 .* '2' in column 2"),
        ("5 3\n100\n011\n", "stating 5 rows .* 2 rows"),
    ],
)
def test_bad_matrices(save, text, message):
    with pytest.raises(InputError, match=message):
        read_family(save(text), format="matrix")


def test_sets_from_python_keep_their_items_in_natural_order():
    sets = [{"x10", 10}, {"x2", 2.5, (1, 2)}, set(range(100))]
    family = as_family(iter(sets))
    assert sets_of(family) == sets
    assert family.items[:4] + family.items[-2:] == (0, 1, 2, 2.5, "x2", "x10")
    assert as_family([]).rows.shape == (0, 1)


@pytest.mark.parametrize(
    ("sets", "message"),
    [([{1}, set()], "position 1 is empty"), ([1], "not usable"), (["age"], "text"), ("f", "list")],
)
def test_bad_sets_from_python(sets, message):
    with pytest.raises(InputError, match=message):
        as_family(sets)
