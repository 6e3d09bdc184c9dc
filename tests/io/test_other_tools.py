"""Files that other programs wrote."""

import datetime
import io
import sys
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet

from parsimon import InputError, read_table
from parsimon.io.targets import for_task
from tests.io.contents import contents, notice

CODED = pd.DataFrame({"dose": [1.5, np.nan, 3.0], "state": [1, 2, 1]})
LABELS = {"state": {1: "ill", 2: "well"}}
EXPECTED = {"dose": [1.5, None, 3], "state": ["ill", "well", "ill"]}


@pytest.mark.parametrize("version", [114, 117, 118])
def test_stata_with_value_labels(tmp_path, version):
    CODED.to_stata(tmp_path / "t", write_index=False, value_labels=LABELS, version=version)
    assert contents(read_table(tmp_path / "t")) == EXPECTED


def test_spss_with_value_labels_and_its_own_missing_values(tmp_path):
    gaps = {"missing_ranges": {"dose": [99]}, "variable_value_labels": LABELS}
    pyreadstat.write_sav(CODED.fillna(99), str(tmp_path / "t"), **gaps)
    assert contents(read_table(tmp_path / "t")) == EXPECTED


def test_sas_transport(tmp_path):
    pyreadstat.write_xport(pd.DataFrame(EXPECTED), str(tmp_path / "t"))
    assert contents(read_table(tmp_path / "t")) == EXPECTED


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    pyreadstat.write_sav(CODED, str(tmp_path / "t"))
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r"file of SPSS.*parsimon\[stats\]"):
        read_table(tmp_path / "t")


def test_libsvm(read):
    table = read("+1 1:0.5 3:2\n-1 2:7 # a remark\n")
    assert contents(table) == {"x1": [0.5, 0], "x2": [0, 7], "x3": [2, 0], "label": ["1", "-1"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"SQLite format 3\0", "an SQLite database"), (b"\x80\x04\x95 ", "a Python pickle")],
)
def test_a_format_that_is_not_read_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_the_last_date_of_spark_stays_in_the_future(tmp_path):
    days = [datetime.datetime(9999, 12, 31), datetime.datetime(2020, 1, 2)]
    table = pa.table({"until": days, "c": ["a", "b"]})
    parquet.write_table(table, tmp_path / "t", use_deprecated_int96_timestamps=True)
    assert contents(read_table(tmp_path / "t"))["until"] == ["9999-12-31", "2020-01-02"]


def test_integer_categories_stay_categories_in_parquet(read):
    frame = pd.DataFrame({"ward": pd.Categorical([3, 10]), "c": ["a", "b"]})
    assert contents(read(frame.to_parquet()))["ward"] == ["3", "10"]


def test_a_partitioned_folder(tmp_path):
    frame = pd.DataFrame({"site": ["007", "007", "012"], **EXPECTED})
    frame.to_parquet(tmp_path / "parts", partition_cols=["site"])
    table = read_table(tmp_path / "parts")
    assert contents(table) == {"site": ["007", "007", "012"], **EXPECTED}
    assert notice(table, "'site' from the names of the folders")


def test_the_widest_integers_of_polars():
    frame = pl.DataFrame({"n": pl.Series([1, 2], dtype=pl.Int128), "c": ["a", "b"]})
    assert contents(read_table(frame))["n"] == [1, 2]


def test_a_cell_merged_down_in_open_document(read):
    def cell(text, attributes=""):
        start = f'<table:table-cell office:value-type="string"{attributes}>'
        return f"{start}<text:p>{text}</text:p></table:table-cell>"

    rows = [
        cell("ward") + cell("c"),
        cell("north", ' table:number-rows-spanned="2"') + cell("a"),
        "<table:covered-table-cell/>" + cell("b"),
    ]
    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"'
        for each in ("office", "table", "text")
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(content := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert contents(read(content.getvalue()))["ward"] == ["north", "north"]


def test_a_western_file_whose_only_accents_are_in_its_header(read):
    rows = "".join(f"{at};{at % 7};{'ab'[at % 2]}\n" for at in range(200))
    table = read(f"Größe;Gewicht;Klasse\n{rows}".encode("cp1252"))
    assert table.names[0] == "Größe"
    assert notice(table, "is a guess", "'Größe'")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_unicode_with_a_byte_order_mark_is_no_guess(read, encoding):
    table = read("大小,c\n1,é\n2,ü\n".encode(encoding))
    assert (contents(table), table.notices) == ({"大小": [1, 2], "c": ["é", "ü"]}, ())


def test_a_small_sparse_file_of_too_many_cells_is_refused(read):
    attributes = "".join(f"@attribute a{at} numeric\n" for at in range(15_000))
    with pytest.raises(InputError, match="cells"):
        read(f"@relation r\n{attributes}@data\n" + "{0 1}\n" * 20_000)


def labelled(folder, form, values, labels, **options):
    """A file whose one column has these values and labels."""
    frame, path = pd.DataFrame({"v": values}), folder / "t"
    if form == "stata":
        frame.to_stata(path, write_index=False, value_labels={"v": labels})
    else:
        pyreadstat.write_sav(frame, str(path), variable_value_labels={"v": labels})
    return read_table(path, **{"labelled": False} | options)


@pytest.mark.parametrize("form", ["stata", "spss"])
@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ({1: "not at all", 4: "fully"}, [1, 2, 3, 4]),
        ({3: "3 or more", 4: "refused"}, [1, 2, 3, None]),
        ({1: "red", 2: "red", 3: "blue", 4: "grey"}, ["red", "red", "blue", "grey"]),
    ],
)
def test_a_labelled_number_keeps_its_value(tmp_path, form, labels, expected):
    assert contents(labelled(tmp_path, form, [1, 2, 3, 4], labels)) == {"v": expected}


@pytest.mark.parametrize("form", ["stata", "spss"])
@pytest.mark.parametrize("levels", [["never", "sometimes", "often"], ["5-9", "10-14", "15+"]])
def test_graded_labels_keep_the_order_of_their_codes(tmp_path, form, levels):
    [column] = labelled(tmp_path, form, [3, 1, 2], dict(enumerate(levels, 1))).features
    assert (column.spelling.scale, list(column.categories)) == ("rank", levels)


def test_a_target_with_a_few_labels_is_a_number(tmp_path):
    labels = {0: "newborn", 89: "89 or older", 99: "refused"}
    table = labelled(tmp_path, "stata", [*range(90), 99], labels, labelled=True)
    assert for_task(table).target.values.tolist() == list(range(90))


def test_an_old_stata_file_takes_an_encoding(tmp_path):
    path = tmp_path / "t"
    pd.DataFrame({"city": ["XXXXXX"], "y": ["a"]}).to_stata(path, write_index=False, version=117)
    path.write_bytes(path.read_bytes().replace(b"XXXXXX", "Москва".encode("cp1251")))
    assert contents(read_table(path, encoding="cp1251"))["city"] == ["Москва"]
    assert notice(read_table(path), "guess", "--encoding")


def test_spss_in_another_encoding_than_it_states(tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"town": ["MalmQ by"], "y": [1]}), str(path := tmp_path / "t")
    )
    path.write_bytes(path.read_bytes().replace(b"MalmQ", b"Malm\xf6"))
    with pytest.raises(InputError, match="--encoding"):
        read_table(path)
    assert contents(read_table(path, encoding="cp1252"))["town"] == ["Malmö by"]


def test_parquet_keeps_a_named_range_and_every_order(read):
    frame = pd.DataFrame(
        {
            "grade": pd.Categorical([10, 30, 20], ordered=True),
            "wait": pd.to_timedelta([15, 2, 30], "s"),
            "y": list("aba"),
        },
        pd.RangeIndex(101, 104, name="id"),
    )
    table = read(frame.to_parquet())
    assert table.names == ("id", "grade", "wait")
    values = [column.values.tolist() for column in table.features]
    assert values == [[101, 102, 103], [10, 30, 20], [15, 2, 30]]


@pytest.mark.parametrize("mark", ["_delta_log/0.json", ".hoodie/x", "metadata/v1.metadata.json"])
def test_a_folder_that_keeps_old_rows_is_refused(tmp_path, mark):
    for name in (mark, "data/part"):
        (tmp_path / name).parent.mkdir()
        CODED.to_parquet(tmp_path / name)
    for folder in (tmp_path, tmp_path / "data"):
        with pytest.raises(InputError, match="old and deleted rows"):
            read_table(folder)
