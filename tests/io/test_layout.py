import pytest

from parsimon import InputError
from tests.io.contents import contents, notice

HEADER = "name,age,dose,class\n"
ROWS = "ann,30,1.5,ill\nbob,41,2,well\ncy,52,0.5,ill\ndi,27,3,well\n"
EXPECTED = {
    "name": ["ann", "bob", "cy", "di"],
    "age": [30, 41, 52, 27],
    "dose": [1.5, 2, 0.5, 3],
    "class": ["ill", "well", "ill", "well"],
}


@pytest.mark.parametrize(
    "title",
    [
        "Trial\n",
        "Trial,,,\n,,,\n",
        "Trial of one, two and three\n",
        "Exported:,2024-05-01\nBy:,Ann\n",
        "Site,Oslo,2024\n\n",
        "# made by a, b, c, d and e, last week\n",
        ",Before,,After\n",
    ],
)
def test_titles_are_left_out(read, title):
    table = read(title + HEADER + ROWS)
    assert contents(table) == EXPECTED
    assert table.row_numbers[0] == title.count("\n") + 2
    assert notice(table, "above the table", "--header-row")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEADER + ",years,mg,\n" + ROWS, ("row 2", "units")),
        (HEADER + "text,years,mg/l,label\n" + ROWS, ("row 2", "units")),
        (HEADER + ROWS + "Total,150,7,\n", ("row 6", "totals")),
        (HEADER + ROWS + "TOTAL:,150,7,4\n", ("row 6", "totals")),
        (HEADER + ROWS + "Mean,37.5,1.75,-\nSD,11.4,1.04,-\n", ("rows 6 and 7", "totals")),
        (HEADER + ROWS + ",150,7,4\n", ("row 6", "totals")),
        (HEADER + ROWS + "Source: the ward\n", ("row 6", "note")),
        (HEADER + ROWS + "\nSource: the ward,,,\n", ("row 7", "note")),
        (HEADER + ROWS.replace("cy", HEADER + "cy"), ("row 4", "header")),
        (HEADER + ROWS + "ed,ask him,1,\n", ("row 6", "no label", "--target")),
    ],
)
def test_rows_that_are_no_objects_are_left_out(read, text, words):
    table = read(text)
    assert contents(table) == EXPECTED
    assert notice(table, "Left out", *words)


def test_a_row_that_is_only_called_total_stays_until_the_user_skips_it(read):
    text = HEADER + ROWS + "total,33,1,ill\n"
    assert len(read(text)) == 5
    assert notice(read(text), "totals", "--skip-row 6")
    assert contents(read(text, skip_rows=[6])) == EXPECTED


def test_the_centre_point_of_a_design_is_no_sum(read):
    assert len(read("a,b,class\n1,1,x\n1,-1,y\n-1,1,y\n-1,-1,x\n0,0,x\n")) == 5


def test_naming_the_header_row_ends_the_guessing(read):
    table = read("a,b,c,d\n" + HEADER + ROWS + "Total,150,7,4\n", header=2)
    assert (table.names, len(table)) == (("name", "age", "dose"), 5)
    assert notice(table, "--skip-row 7")


@pytest.mark.parametrize("first", ["ed,NA,NA,ill", "ed,old,high,ill", "ed,,,well", "ed,?,?,new"])
def test_a_first_row_of_data_is_not_taken_for_units(read, first):
    assert len(read(f"{HEADER}{first}\n{ROWS}")) == 5


@pytest.mark.parametrize(
    "rows", [ROWS, "p,x,s\ne,x,y\np,b,s\n", "1,0,a\n1,0,a\n0,1,b\n", "1,2,3,a\n4,5,6,b\n"]
)
def test_a_headerless_file_gets_a_notice(read, rows):
    assert notice(read(rows), "looks like data", "--no-header")
    table = read(rows, header=False)
    assert (len(table), table.names[:2], table.notices) == (rows.count("\n"), ("x0", "x1"), ())


def test_columns_named_by_a_count_are_a_header(read):
    assert read("0,1,2,class\n5,6,9,a\n7,8,2,b\n").notices == ()


def test_the_index_that_pandas_writes(read):
    table = read(",a,class\n0,5,x\n1,6,y\n")
    assert contents(table) == {"x0": [0, 1], "a": [5, 6], "class": ["x", "y"]}
    assert notice(table, "no name", "'x0'")
    assert contents(read(",class\n0,x\n1,y\n")) == {"x0": [0, 1], "class": ["x", "y"]}


def test_a_remark_beside_the_table_does_not_become_the_class(read):
    table = read((HEADER + ROWS).replace("\n", ",\n").replace("2,well,", "2,well,check"))
    assert contents(table) == EXPECTED
    assert notice(table, "column 5")


def test_repeated_names_are_numbered(read):
    table = read("a,a,a_2,class\n1,2,3,x\n")
    assert contents(table) == {"a": [1], "a_2_": [2], "a_2": [3], "class": ["x"]}
    assert notice(table, "repeats the name 'a'", "'a_2_'")


def test_rows_to_be_predicted_need_no_class(read):
    text = "a,b\n1,\n2,x\n"
    assert contents(read(text, labelled=False)) == {"a": [1, 2], "b": [None, "x"]}
    assert read(text, labelled=False).target is None
    assert read(text, labelled=False, target="b").target.known.tolist() == [False, True]
    assert contents(read("town\nLe Mans\nNew York\n", labelled=False)) == {
        "town": ["Le Mans", "New York"]
    }


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,class\n1,\n2,?\n", {}, "class column 'class' .* is empty"),
        (HEADER + ROWS, {"header": 9}, "Row 9"),
        (HEADER + ROWS, {"header": 0}, "at least 1"),
        (HEADER + ROWS, {"skip_rows": [9]}, "no row 9"),
    ],
)
def test_refusals(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)
