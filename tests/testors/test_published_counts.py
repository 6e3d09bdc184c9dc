"""Public tables and matrices, against counts from the paper and from other programs."""

import json

import pytest

from benchmarks.known_counts import MATRICES, TABLES


@pytest.mark.parametrize("name", TABLES)
def test_table_1_of_the_paper(cli, data, name):
    result = cli("testors", data / f"tables/{name}.csv", "--strict", "--json").json
    assert (*result["basic_matrix"].values(), result["count"]) == TABLES[name]
    if name == "promoters":
        assert list(result["by_size"].values()) == [81, 383_810, 6_837_306, 235_697, 49]
        return
    expected = json.loads((data / "tables/expected.json").read_text())[name]
    assert (result["by_size"], result["core"]) == (expected["by_size"], expected["core"])
    holding = {key: round(share * result["count"]) for key, share in result["weights"].items()}
    assert holding == expected["testors_holding"]


@pytest.mark.parametrize(
    ("name", "missing", "rows", "count"),
    [
        ("mushroom", "ignore", 39, 507),
        ("mushroom", "differs", 28, 264),
        ("dermatology", "ignore", 1345, 143_093),
        ("dermatology", "differs", 1122, 113_192),
    ],
)
def test_other_rules_for_missing_cells(cli, data, name, missing, rows, count):
    path = data / f"tables/{name}.csv"
    result = cli("testors", path, "--strict", "--missing", missing, "--count", "--json").json
    assert (result["basic_matrix"]["rows"], result["count"]) == (rows, count)


@pytest.mark.parametrize(
    ("path", "count"),
    [
        ("tables/tic-tac-toe.csv", 9),
        ("tables/spect.csv", 4),
        ("tables/breast-cancer-wisconsin.csv", 27),
        ("formats/uci-zoo.arff", 34),
        ("formats/uci-dermatology.arff", 115_556),
    ],
)
def test_more_tables(cli, data, path, count):
    assert cli("testors", data / path, "--strict", "--count", "--json").json["count"] == count


@pytest.mark.parametrize("name", MATRICES)
def test_matrices(cli, data, name):
    result = cli("hitting-sets", data / f"matrices/{name}.dat", "--count", "--json").json
    assert (result["count"], result["complete"]) == (MATRICES[name], True)


@pytest.mark.parametrize("name", [name for name, count in MATRICES.items() if count > 3e6])
def test_estimates_are_within_a_twentieth(cli, data, name):
    result = cli("hitting-sets", data / f"matrices/{name}.dat", "--estimate", "--json").json
    estimate = result["estimate"]
    assert estimate["count"] == pytest.approx(MATRICES[name], rel=0.05)
    assert estimate["low"] <= estimate["count"] <= estimate["high"]
