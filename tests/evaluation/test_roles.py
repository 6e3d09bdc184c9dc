import numpy as np
import pandas as pd
import pytest

from parsimon import InputError, read_table
from parsimon.data.columns import choose_columns
from parsimon.evaluation.roles import split_words, with_roles
from parsimon.io.frames import as_table

VISITS = np.arange(30).repeat(4)


def table_with(rows=120, **columns):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 4)).round(2), columns=list("abcd"))
    return as_table(frame.assign(**columns), random.integers(2, size=rows))


def is_partition(groups, expected):
    return ((groups[:, None] == groups) == (expected[:, None] == expected)).all()


@pytest.mark.parametrize("name", ["patient_id", "PatientID", "id", "Subject", "customer no", "MRN"])
@pytest.mark.parametrize("values", [VISITS, [f"P{each}" for each in VISITS]])
def test_a_column_of_subjects_is_the_grouping_and_no_feature(name, values):
    table = with_roles(table_with(**{name: values}))
    assert is_partition(table.groups, VISITS)
    assert name in choose_columns(table).ignored
    assert "30 subjects" in table.notices[-1]
    assert split_words(table) == f" that keep each '{name}' together"


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("age", VISITS),
        ("patient_age", VISITS),
        ("diagnosis_id", VISITS),
        ("patient", VISITS % 2),
        ("patient_id", np.arange(120)),
        ("plant", VISITS / 7),
        ("child_number", np.repeat(np.arange(6), [38, 30, 22, 15, 10, 5])),
    ],
)
def test_other_columns_name_no_subjects(name, values):
    assert with_roles(table_with(**{name: values})).groups is None


def test_subjects_are_not_looked_for_when_turned_off_or_kept():
    table = table_with(patient_id=VISITS)
    assert with_roles(table, False).groups is with_roles(table, keep=["patient_id"]).groups is None
    assert with_roles(table, ignore=["patient_id"]).groups is not None


@pytest.mark.parametrize("copied", [60, 8])
def test_copies_share_a_group_though_each_has_a_number_of_its_own(copied):
    originals = np.random.default_rng(0).permutation([*range(60), *range(copied)])
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(60, 4)).round(1)[originals])
    frame = frame.add_prefix("v").assign(line=np.arange(len(frame)))
    table = with_roles(as_table(frame, originals % 2))
    assert is_partition(table.groups, originals)
    assert table.notices[-1].startswith(f"{copied} of the {60 + copied} rows are copies")


@pytest.mark.parametrize(("rows", "columns"), [(500, 3), (500, 8), (500, 12), (3000, 16)])
def test_rows_that_are_equal_by_chance_are_no_copies(rows, columns):
    cells = np.random.default_rng(0).integers(2, size=(rows, columns + 1))
    assert with_roles(as_table(cells[:, 1:], cells[:, 0])).groups is None


def test_a_table_of_few_possible_rows_that_is_there_twice_has_copies():
    cells = np.tile(np.random.default_rng(0).integers(2, size=(100, 5)), (2, 1))
    groups = with_roles(as_table(cells[:, 1:], cells[:, 0])).groups
    assert set(np.bincount(groups)) == {2}


@pytest.mark.parametrize("name", ["mushroom", "car", "tic-tac-toe", "monks-2"])
def test_public_tables_of_categories_are_split_by_rows(data, name):
    assert with_roles(read_table(data / f"tables/{name}.csv")).groups is None


def test_rows_of_no_weight_are_left_out_and_the_roles_are_no_features():
    table = table_with(w=np.arange(120) % 3, day=pd.date_range("2020-01-01", periods=120))
    table = with_roles(table, order_by="day", weights="w")
    assert (len(table), set(table.weights)) == (80, {1, 2})
    assert (np.diff(table.order) > 0).all()
    assert choose_columns(table).ignored == ("w", "day")


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"group": "nobody"}, "no column 'nobody'"),
        ({"group": [1, 2]}, "each of the 120 rows"),
        ({"group": np.ones(120)}, "same group"),
        ({"order_by": "word"}, "must hold dates or numbers, but holds 'x'"),
        ({"order_by": "holed"}, "no value in row"),
        ({"order_by": np.ones(120)}, "none comes later"),
        ({"weights": "a"}, "must be from 0"),
        ({"weights": np.zeros(120)}, "Every weight is zero"),
    ],
)
def test_bad_roles_are_named(roles, message):
    with pytest.raises(InputError, match=message):
        with_roles(table_with(word=["x", "y"] * 60, holed=[np.nan, *range(119)]), **roles)
