import numpy as np
import pandas as pd
import pytest

from parsimon import read_table
from parsimon.deadline import NEVER
from parsimon.io.frames import as_table
from parsimon.io.targets import for_task
from parsimon.learners.leaks import Leak, find_leaks

RANDOM = np.random.default_rng(0)
AGE, NOISE = RANDOM.integers(50, 95, 300), RANDOM.normal(size=300)
DEAD = RANDOM.random(300) < 1 / (1 + np.exp((78 - AGE) / 7))


def leaks_in(table):
    return find_leaks(table, table.names, NEVER)


@pytest.mark.parametrize(
    ("column", "by_absence"),
    [
        (np.where(DEAD, RANDOM.choice(["heart", "lung"], 300), None), True),
        (np.where(DEAD, NOISE, np.nan), True),
        (np.where(DEAD, "morgue", RANDOM.choice(["home", "ward"], 300)), False),
        (DEAD * 6 + NOISE, False),
    ],
)
def test_a_column_that_follows_from_the_outcome_is_named(column, by_absence):
    table = as_table(pd.DataFrame({"age": AGE, "after": column}), DEAD)
    assert leaks_in(table) == [Leak("after", by_absence)]


def test_a_number_has_leaks_too():
    price = AGE + 10 * NOISE
    frame = pd.DataFrame({"age": AGE, "tax": price / 5})
    assert leaks_in(for_task(as_table(frame, price), "regression")) == [Leak("tax", False)]


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_an_easy_table_has_no_leak(name):
    assert leaks_in(read_table(f"sklearn:{name}")) == []


def test_the_odour_of_a_mushroom_is_no_leak(data):
    assert leaks_in(read_table(data / "tables/mushroom.csv")) == []
