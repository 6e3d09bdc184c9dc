"""What a file says of itself wins over what its cells look like."""

import datetime

import pytest

from parsimon import InputError
from parsimon.data.columns import choose_columns
from tests.io.contents import contents, notice
from tests.io.test_formats import workbook

HEADER = "@relation r\n@attribute zip REAL\n@attribute grade {1,2}\n@attribute c {a,'b c'}\n@data\n"
EXPECTED = {"zip": [202, 43], "grade": ["1", "2"], "c": ["a", "b c"]}


@pytest.mark.parametrize(
    "rows",
    [
        "00202,1,a\n00043,2,'b c'",
        "202\t1\ta\n43\t2\t'b c'",
        '202 1 a\n43   2 "b c"',
        "202,,1, a,\n,43,2,'b c',,",
        "202,1,a % the first\n43,2,'b c'%the second",
        "202,1,a,{1}\n{0 43, 1 2, 2 'b c'}, {1}",
    ],
    ids=["padded", "tabs", "spaces", "spare commas", "comments", "weights of 1"],
)
def test_arff_rows_as_weka_reads_them(read, rows):
    table = read(HEADER + rows)
    assert (contents(table), table.notices) == (EXPECTED, ())


def test_arff_weights_are_not_dropped_in_silence(read):
    table = read(HEADER + "202,1,a,{5}\n43,2,'b c'")
    assert contents(table) == EXPECTED
    assert notice(table, "weights of line 6")


def test_an_arff_date_follows_its_format(read):
    text = '@relation r\n@attribute d date "dd/MM/yyyy"\n@attribute c {a,b}\n@data\n'
    table = read(text + "03/04/2021,a\n05/04/2021,b")
    assert table.features[0].texts() == ["2021-04-03", "2021-04-05"]


def test_keel_uses_only_its_inputs(read):
    attributes = "".join(f"@attribute {name} real [0, 9]\n" for name in ("id", "y", "x"))
    table = read(f"@relation r\n{attributes}@inputs x\n@outputs y\n@data\n1, 0, <null>\n2, 1, 5")
    assert (table.target.name, choose_columns(table).names) == ("y", ("x",))
    assert contents(table)["x"] == [None, 5]


@pytest.mark.parametrize(
    "header",
    [
        "kind\tzip\tsize\tnote\nd\tc\td\tstring\nclass\t\t\tmeta\n",
        "cD#kind\tC#zip\tD#size\tmS#note\n",
    ],
    ids=["three rows", "prefixes"],
)
def test_orange_declares_types_and_roles(read, header):
    table = read(header + "a\t007\t1\tfirst\nb\t012\t2\tsecond\n")
    assert contents(table) == {
        "zip": [7, 12],
        "size": ["1", "2"],
        "note": ["first", "second"],
        "kind": ["a", "b"],
    }
    assert (table.target.name, choose_columns(table).names) == ("kind", ("zip", "size"))


def test_a_surveys_second_header_row_is_no_respondent(read):
    rows = "".join(f"{at},{20 + at},{'Tea' * (at % 2)},Coffee,{'yn'[at % 2]}\n" for at in range(6))
    table = read(f"id,Age,Drinks,,Happy\n,Open-Ended Response,Tea,Coffee,Response\n{rows}")
    assert list(contents(table)) == ["id", "Age", "Drinks - Tea", "Drinks - Coffee", "Happy"]
    assert contents(table)["Age"] == list(range(20, 26))


@pytest.fixture
def book():
    about = [["column", "meaning"], ["dose", "in mg"], ["state", "the outcome"]]
    small = [["dose", "state"], [1, "ill"], [2, "well"]]
    large = [["site", "beds"], *([f"s{at}", at] for at in range(9))]
    return workbook(About=about, Trial=small, Sites=large)


def test_the_sheet_with_the_target_is_taken_or_else_the_largest(read, book):
    aimed, unaimed = read(book, target="state"), read(book)
    assert contents(aimed) == {"dose": [1, 2], "state": ["ill", "well"]}
    assert notice(aimed, "sheet 'Trial', which holds 'state'")
    assert notice(unaimed, "sheet 'Sites', which is the largest", "'About' and 'Trial'")
    with pytest.raises(InputError, match="which also has"):
        read(book, target="absent")


def test_only_a_bare_question_mark_is_missing_in_arff(read):
    table = read("@attribute coat {'?',zinc}\n@attribute k {x,y}\n@data\n'?',x\nzinc,y\n?,y\n")
    assert contents(table)["coat"] == ["?", "zinc", None]


LONG_AGO = datetime.date.today().year - 70


@pytest.mark.parametrize(
    ("pattern", "text", "iso"),
    [
        ("dd/MM/yy", f"01/02/{LONG_AGO % 100:02}", f"{LONG_AGO}-02-01"),
        ("EEE MMM d HH:mm zzz yyyy", "Tue Jan 5 10:00 EST 2021", "2021-01-05 15:00:00"),
        ("yyyyMMdd hh a Z", "20210105 01 PM +0130", "2021-01-05 11:30:00"),
        ("yyyy-DDD", "2021-032", "2021-02-01"),
    ],
)
def test_arff_dates_follow_the_patterns_of_java(read, pattern, text, iso):
    table = read(f'@attribute at date "{pattern}"\n@attribute k {{x}}\n@data\n"{text}",x\n')
    assert table.features[0].texts() == [iso]


def test_oranges_header_is_found_among_titles_and_blank_rows(read):
    table = read("Ward 3\n\nage\ty\tzip\nc\td\td\n\n\tclass\t\n1.5\ta\t10\n2.5\tb\t20\n")
    assert contents(table) == {"age": [1.5, 2.5], "zip": ["10", "20"], "y": ["a", "b"]}
