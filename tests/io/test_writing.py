import csv

import pytest

from parsimon import read_table
from parsimon.io.writing import write_columns, write_csv
from tests.io.contents import contents


def written(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("text", ["=1+1", "@SUM(A1)", "+cmd", "-2+3", "-1e", "\t=1", "--"])
def test_a_formula_stays_text(tmp_path, text):
    write_csv(tmp_path / "out.csv", [text], [[text]])
    assert written(tmp_path / "out.csv") == [["'" + text]] * 2


def test_other_cells_are_written_as_they_are(tmp_path):
    texts = ["+", "-", "-1.5", "+2e3", "a=b", 'say "é",\r\nthen']
    write_csv(tmp_path / "out.csv", texts, [[None, float("nan"), -2.0, 0.1, 2**60, True]])
    assert written(tmp_path / "out.csv") == [texts, ["", "", "-2", "0.1", str(2**60), "True"]]


def test_columns_are_written_as_they_were_read(read, tmp_path):
    table = read("id,zip,v,class\n9007199254740993,007,0.1,a\n5,12,?,b\n")
    write_columns(tmp_path / "out.csv", table, ["id", "zip", "v"])
    assert written(tmp_path / "out.csv")[1] == ["9007199254740993", "007", "0.1", "a"]
    assert contents(read_table(tmp_path / "out.csv")) == contents(table)


def test_a_failure_leaves_the_earlier_file_whole(save):
    def rows():
        yield ["a"]
        raise OSError(28, "No space left on device")

    path = save("earlier")
    with pytest.raises(ValueError, match="No space left"):
        write_csv(path, ["name"], rows())
    assert path.read_text() == "earlier"
