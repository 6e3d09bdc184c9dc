import datetime
import gzip
import io
import zipfile

import openpyxl
import pandas as pd
import pytest

from parsimon import InputError, read_table
from tests.io.contents import contents, notice

ROWS = [["code", "dose", "class"], ["007", 1.5, "ill"], ["12", 2, "well"], ["9", None, "ill"]]
EXPECTED = {"code": ["007", "12", "9"], "dose": [1.5, 2, None], "class": ["ill", "well", "ill"]}

ARFF = """% A comment
@RELATION 'a trial'
@attribute 'patient\\'s age'\tinteger [0, 9] % years
@attribute town{'Le Mans', Oslo , "St, John"}
@attribute grade {3,1,None}
@attribute seen date "yyyy-MM-dd"
@attribute class {ill,well}
@data
1.5,'Le Mans',1,2024-01-02,ill
% between rows
?, "St, John", None, ?, well
{1 Oslo, 3 2024-01-03}
"""


def workbook(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book.worksheets[0])
    book.save(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "target", "shape"),
    [
        ("keel-cleveland.dat", None, (303, 14)),
        ("keel-iris.dat", None, (150, 5)),
        ("openml-australian-sparse.arff", "Y", (85, 15)),
        ("openml-penguins.arff", "species", (344, 7)),
        ("uci-dermatology.arff", None, (366, 35)),
        ("uci-zoo.arff", None, (101, 18)),
        ("weka-breast-cancer.arff", None, (286, 10)),
        ("weka-labor.arff", None, (57, 17)),
        ("weka-vote.arff", None, (435, 17)),
    ],
)
def test_public_files_read_to_their_shapes(data, name, target, shape):
    table = read_table(data / "formats" / name, target=target)
    assert (len(table), len(table.features) + 1) == shape
    assert table.notices == ()


def test_samples_of_scikit_learn():
    wine = read_table("sklearn:wine")
    assert (len(wine), len(wine.features), len(wine.target.categories)) == (178, 13, 3)
    with pytest.raises(InputError, match="sklearn:iris"):
        read_table("sklearn:wien")


def test_a_sheet_with_a_title_and_a_margin(read):
    table = read(workbook(Data=[[None, "Trial"], [], *([None, *row] for row in ROWS)]))
    assert contents(table) == EXPECTED
    assert table.row_numbers.tolist() == [4, 5, 6]


def test_choosing_a_sheet(read):
    book = workbook(Notes=[["Read me"]], Data=ROWS, Old=ROWS[:2])
    assert contents(read(book)) == EXPECTED
    assert notice(read(book), "'Data'", "'Old'", "--sheet")
    assert len(read(book, sheet="Old")) == len(read(book, sheet="3")) == 1
    with pytest.raises(InputError, match="Did you mean 'Data'"):
        read(book, sheet="data")


def test_cells_of_a_sheet(read):
    rows = [
        ["day", "ok", "x", "y"],
        [datetime.datetime(2024, 1, 2), True, 1.5, 1],
        [None, False, "2,5", 2],
    ]
    for decimal in (None, ","):
        assert contents(read(workbook(Data=rows), decimal=decimal)) == {
            "day": ["2024-01-02", None],
            "ok": ["True", "False"],
            "x": [1.5, 2.5],
            "y": ["1", "2"],
        }


def test_a_label_merged_down_holds_for_each_row(read):
    book = workbook(lambda sheet: sheet.merge_cells("C2:C3"), Data=ROWS)
    assert contents(read(book))["class"] == ["ill", "ill", "ill"]


def test_a_cell_far_from_the_table_is_refused_before_memory_runs_out(read):
    with pytest.raises(InputError, match=r"furthest cell.*limit"):
        read(workbook(lambda sheet: sheet.cell(1_048_576, 16_384, "x"), Data=ROWS))


def test_an_archive_is_no_workbook(read):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", "a,b\n1,2\n")
    for damaged in (content.getvalue(), workbook(Data=ROWS)[:-40]):
        with pytest.raises(InputError, match="as a workbook"):
            read(damaged)


def test_parquet(read):
    frame = pd.DataFrame(EXPECTED).astype({"dose": "float32", "class": "category"})
    assert contents(read(frame.to_parquet())) == EXPECTED
    with pytest.raises(InputError, match="damaged Parquet"):
        read(frame.to_parquet()[:-20])


def test_a_frames_index_is_not_the_class_of_a_parquet_file(read):
    frame = pd.DataFrame(EXPECTED, index=[5, 9, 2])
    assert contents(read(frame.to_parquet())) == EXPECTED
    assert read(frame.set_index("code").to_parquet()).names == ("code", "dose")


@pytest.mark.parametrize("content", [ARFF, gzip.compress(ARFF.encode("utf-16"), mtime=0)])
def test_arff_dense_and_sparse(read, content):
    table = read(content)
    assert contents(table) == {
        "patient's age": [1.5, None, 0],
        "town": ["Le Mans", "St, John", "Oslo"],
        "grade": ["1", "None", "3"],
        "seen": ["2024-01-02", None, "2024-01-03"],
        "class": ["ill", "well", "ill"],
    }
    assert table.row_numbers.tolist() == [9, 11, 12]


def test_keel_names_its_class(read):
    table = read(
        "@relation r\n@attribute y {a, b}\n@attribute x real[0.0,1.0]\n@attribute z {p, q}\n"
        "@inputs x, z\n@outputs y\n@data\na, 0.5, <null>\nb, <null>, q\n"
    )
    assert table.target.name == "y"
    assert contents(table) == {"x": [0.5, None], "z": [None, "q"], "y": ["a", "b"]}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("02,ill", "02,dead", "Line 9 .* does not list"),
        ("02,ill", "02", "Line 9 .* 5 values"),
        ("{1 Oslo", "{7 Oslo", "Line 12"),
        ("{ill,well}", "relational", "Line 7 .* declares"),
        ("{ill,well}", "{" + "a," * 60, "Line 7 .* declares"),
        ("@data", "@outputs klass\n@data", "@outputs .* 'klass'"),
        ("@data\n", "", "Line 8 .* @attribute"),
        (ARFF[ARFF.index("1.5,") :], "", "no rows"),
    ],
)
def test_bad_arff(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(ARFF.replace(old, new))
