import pytest

TEXT = "id,age,[red]town\x1b[0m,class\n" + "".join(
    f"p{at},{20 + 3 * at},{['Oslo', 'Rome', ''][at % 3]},{'ab'[at % 2]}\n" for at in range(21)
)


@pytest.fixture
def table(tmp_path):
    (tmp_path / "table.csv").write_text(TEXT)
    return tmp_path / "table.csv"


def test_json(cli, table):
    result = cli("inspect", table, "--json").json
    assert (result["rows"], result["columns"], result["target"]) == (21, 4, "class")
    assert result["classes"] == {"a": 11, "b": 10}
    assert (result["ignored"], result["bins"]) == (["id"], {"age": [32, 44, 56, 68]})
    assert result["features"][2] == {
        "name": "[red]town\x1b[0m",
        "type": "categorical",
        "missing": 7,
        "distinct": 2,
        "categories": ["Oslo", "Rome"],
        "compared": "equality",
    }


def test_a_target_that_is_a_number_is_shown_as_one(cli, table):
    assert cli("inspect", table, "--json").json["task"] == "classification"
    assert "Target: age, a number with 21 values" in cli("inspect", table, "--target", "age")[1]


def test_plain_output_keeps_text_as_text(cli, table):
    _, out, err = cli("inspect", table)
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert lines[0] == "21 rows, 3 features (2 in use)"
    assert "age numeric 0 21 20 to 80 in bins cut at 32, 44, 56, 68" in lines
    assert r"[red]town\x1b[0m categorical 7 2 Oslo, Rome by equality" in lines
    assert "Set aside" in err
    assert "\x1b" not in out + err


@pytest.mark.parametrize(
    ("options", "key", "expected"),
    [
        ("--strict", "bins", {}),
        ("--strict --bins 2", "bins", {"age": [50]}),
        ("--bins 3 --bins age=2", "bins", {"age": [50]}),
        ("--bins age=65,18", "bins", {"age": [18, 65]}),
        ("--bins age=18.0", "bins", {"age": [18]}),
        ("--tolerance age=2", "bins", {}),
        ("--categorical age", "ignored", ["id", "age"]),
        ("--keep id --ignore age", "ignored", ["age"]),
        ("--target age", "target", "age"),
        ("--no-header", "rows", 22),
        ("--header-row 2 --skip-row 3 --skip-row 4", "rows", 18),
    ],
)
def test_options(cli, table, options, key, expected):
    assert cli("inspect", table, "--json", *options.split()).json[key] == expected


def test_a_table_that_cannot_be_searched_is_still_shown(cli, tmp_path):
    (tmp_path / "one.csv").write_text("a,class\n1,x\n2,x\n")
    result = cli("inspect", tmp_path / "one.csv", "--json").json
    assert result["classes"] == {"x": 2}
    assert "only one class" in result["notices"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--bins many", "--bins takes values such as"),
        ("--tolerance age=", "--tolerance takes values such as"),
        ("--ignore agee", "Did you mean 'age'?"),
        ("--no-header --header-row 1", "contradict"),
    ],
)
def test_bad_options(cli, table, options, message):
    status, out, err = cli("inspect", table, *options.split())
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.parametrize(("name", "count"), [("uci-zoo", 34), ("uci-dermatology", 115_556)])
def test_arff_files_give_the_published_counts(cli, data, name, count):
    path = data / "formats" / f"{name}.arff"
    assert cli("testors", path, "--strict", "--count", "--json").json["count"] == count
