import bz2
import gzip
import io
import sys

import pytest

from parsimon import InputError, read_table
from parsimon.io.formats import delimited
from parsimon.io.layout import grid
from tests.io.contents import contents, notice

CLEAN = "größe,pay,town,class\n1.5,1200,Le Mans,ill\n2.25,950,Oslo,well\n-3,34000.5,,ill\n"
EXPECTED = {
    "größe": [1.5, 2.25, -3],
    "pay": [1200, 950, 34000.5],
    "town": ["Le Mans", "Oslo", None],
    "class": ["ill", "well", "ill"],
}
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
QUOTED = "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines())

SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": SEMICOLONS,
    "decimal commas and tabs": SEMICOLONS.replace(";", "\t"),
    "thousands points": SEMICOLONS.replace("1200", "1.200").replace("34000", "34.000"),
    "thousands spaces": SEMICOLONS.replace("1200", "1\u202f200").replace("34000", "34\xa0000"),
    "thousands commas": CLEAN.replace("1200", '"1,200"').replace("34000.5", '"34,000.5"'),
    "Excel's hint": "sep=;\n" + SEMICOLONS,
    "byte-order mark": "\ufeff" + CLEAN,
    "byte-order mark and quotes": "\ufeff" + QUOTED,
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-be"),
    "gzip": gzip.compress(CLEAN.encode()),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CRCRLF": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "Ctrl-Z": CLEAN + "\x1a",
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n") + "  \n,,,\n",
    "trailing columns": CLEAN.replace("\n", ",,\n"),
    "trailing column in the rows only": CLEAN.replace("l\n", "l,\n"),
    "leading column": "".join("," + line for line in CLEAN.splitlines(True)),
    "spaces": CLEAN.replace(",", " ,\xa0 ").replace("\n", " \n"),
    "quotes": QUOTED,
    "spaces round quotes": QUOTED.replace(",", " , ").replace("\n", " \n"),
    "question mark": CLEAN.replace(",,", ",?,"),
}


@pytest.mark.parametrize("form", SAME)
def test_reads_as_the_clean_file_without_a_notice(read, form):
    table = read(SAME[form])
    assert contents(table) == EXPECTED
    assert table.notices == ()


@pytest.mark.parametrize("form", ["clean", "quotes", "blank rows", "spaces round quotes"])
def test_blocks_join_up(read, monkeypatch, form):
    whole = read(SAME[form])
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 16)
    monkeypatch.setattr(delimited, "_FEWEST_BYTES_A_COLUMN", 1)
    monkeypatch.setattr(grid, "_TILE_CELLS", 1)
    parts = read(SAME[form])
    assert contents(parts) == EXPECTED
    assert parts.row_numbers.tolist() == whole.row_numbers.tolist()


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SAME["gzip"])))
    table = read_table("-")
    assert (contents(table), table.source) == (EXPECTED, "standard input")


def test_quoted_line_breaks_and_quotes(read):
    table = read('note,class\r\n"two\r\nlines, ""so"" ,",a\r\n5" nail,b\r\n')
    assert contents(table)["note"] == ['two\nlines, "so" ,', '5" nail']
    assert table.row_numbers.tolist() == [2, 3]


def test_columns_parted_by_spaces(read):
    table = read(" 1  2.5 a\n10\t3.5 b\n2 0 a", header=False)
    assert contents(table) == {"x0": [1, 10, 2], "x1": [2.5, 3.5, 0], "x2": ["a", "b", "a"]}


def test_a_comma_in_every_line_is_not_the_delimiter_of_a_semicolon_file(read):
    table = read("weight, kg;class\n1,5;a\n2,5;b\n")
    assert contents(table) == {"weight, kg": [1.5, 2.5], "class": ["a", "b"]}


def test_a_delimiter_of_the_users_choice(read):
    assert contents(read("a§c\n1§x\n", delimiter="§")) == {"a": [1], "c": ["x"]}
    with pytest.raises(InputError, match="--delimiter must be one character"):
        read(CLEAN, delimiter="::")


def test_a_code_page_is_named_as_a_guess(read):
    assert notice(read(CLEAN.encode("cp1252")), "guess", "--encoding")
    table = read(CLEAN.encode("cp850"), encoding="cp850")
    assert (contents(table), table.notices) == (EXPECTED, ())


@pytest.mark.parametrize("name", ["BMI", "ID3", "PAR1", "MZ", "\x1b[31m", "~{ab~}", "+AGEAYgBj-"])
def test_plain_text_is_not_taken_for_another_format(read, name):
    table = read(f"{name},class\n1,a\n")
    assert (table.names, table.notices) == ((name,), ())


def test_a_late_accent_is_still_utf8(read):
    table = read("a,class\n" + "plain,x\n" * 40_000 + "café,y\n")
    assert table.features[0].categories == ("café", "plain")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "no rows"),
        ("a,b,class\n", {}, "no rows .* only the header"),
        ("a,b,class\n1,2,x\n3,y\n", {}, "Row 3 .* has 2 cells, but the header has 3"),
        ("a,b,class\n1,2,x\n3,4,5,y\n", {}, "Row 3 .* has 4 cells, but the header has 3"),
        ("a,b,class,\n1,2,x,\n3,4,5,y,\n", {}, "Row 3 .* has 5 cells"),
        ("a,class\n1,2,x\n3,4,y\n", {}, "Row 2 .* has 3 cells, but the header has 2"),
        ("a,b,class\n1,2,x\n3,4,y\n5", {}, "Row 4 .* has 1 cell"),
        ("town,class\nOslo,x\nRome,y\nSan Jose\n", {}, "Row 4 .* has 1 cell"),
        ("first name,class\na,b,x\nc,d,y\n", {}, "Row 2 .* has 3 cells"),
        ("a,b,class\n1,2,x\n3,4,y,5,6,7,8\n", {}, "Row 3 .* has 7 cells"),
        (bz2.compress(CLEAN.encode()), {}, "Unpack it"),
        ("1,2,x\n3,y\n", {"header": False}, "Row 2 .* but row 1 has 3"),
        ('a,class\n1,x\n2,"y\n3,z\n', {}, "quote .* line 3"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], {}, "damaged gzip"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), {}, "not utf-8 text"),
        (CLEAN, {"encoding": "klingon"}, "--encoding klingon"),
        (CLEAN, {"encoding": "ascii"}, "not ascii text"),
        (CLEAN, {"sheet": "1"}, "not a workbook"),
        (CLEAN, {"target": "clas"}, "no column 'clas' .*--target.* Did you mean 'class'"),
        (CLEAN, {"numeric": ["pey"]}, "Did you mean 'pay'"),
        (CLEAN, {"categorical": ["pay,town"]}, "Repeat the option"),
        (CLEAN, {"categorical": ["pay"], "numeric": ["pay"]}, "Choose one"),
        (CLEAN, {"decimal": ";"}, "--decimal"),
    ],
)
def test_refusals_name_the_cause(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


def test_two_stray_quotes_that_swallow_a_row_are_pointed_out(read):
    table = read('a,b,class\n1,2,x\n3,4,"y\n5,6,y"\n')
    assert notice(table, "row 3", "stray quotes")


def test_a_missing_file_gets_the_nearest_name(save, tmp_path):
    save(CLEAN, "clinic.csv")
    with pytest.raises(InputError, match=r"no file .* Did you mean 'clinic.csv'"):
        read_table(tmp_path / "clinc.csv")
    with pytest.raises(InputError, match="directory"):
        read_table(tmp_path)
