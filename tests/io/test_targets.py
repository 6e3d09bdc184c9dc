"""One rule tells a target that is a number from classes that are numbered."""

import numpy as np
import pandas as pd
import pytest

from parsimon import InputError, TypicalTestorSelector, read_table
from parsimon.data.table import NumericColumn
from parsimon.io.targets import check_classes, for_task
from tests.io.contents import notice

RANDOM = np.random.default_rng(0)


def drawn(values):
    """Each value has a share of its own."""
    return RANDOM.choice(values, 900, p=RANDOM.dirichlet(np.full(len(values), 2)))


NUMBERS = {
    "prices": RANDOM.integers(200, 400, 900) * 500,
    "ages": RANDOM.integers(18, 45, 900),
    "ages of pupils": RANDOM.integers(6, 18, 900),
    "counts": RANDOM.poisson(6, 900),
    "rare events": RANDOM.geometric(0.25, 900) - 1,
    "totals": RANDOM.binomial(40, 0.6, 900),
    "per cent": RANDOM.integers(0, 101, 900),
    "half stars": RANDOM.integers(1, 11, 900) / 2,
    "amounts": [f"${each}" for each in RANDOM.integers(1, 15, 900)],
    "stays": pd.to_timedelta(RANDOM.integers(1, 15, 900), "D"),
}
CLASSES = {
    "grades": RANDOM.binomial(8, 0.5, 900),
    "letters": RANDOM.integers(1, 27, 900),
    "diagnoses": drawn(range(1, 31)),
    "a design": np.arange(900) % 100,
    "statuses": drawn([200, 201, 204, 301, 302, 304, 400, 401, 403, 404, 500, 503]),
    "padded": [f"{each:05}" for each in RANDOM.integers(1000, 1060, 900)],
    "declared": pd.Categorical(RANDOM.integers(18, 45, 900)),
    "product code": RANDOM.integers(200, 260, 900) * 7,
}


@pytest.mark.parametrize("name", NUMBERS | CLASSES)
def test_a_number_is_told_from_numbered_classes(name):
    target = for_task(read_table({"x": np.ones(900), name: (NUMBERS | CLASSES)[name]})).target
    assert isinstance(target, NumericColumn) == (name in NUMBERS)


def test_a_doubtful_reading_names_the_option():
    letters, counts = (read_table({"y": y}) for y in (CLASSES["letters"], NUMBERS["counts"]))
    assert notice(for_task(letters), "taken as classes", "--task regression")
    assert notice(for_task(counts), "taken as a number", "--task classification")
    assert for_task(read_table({"y": CLASSES["grades"]})).notices == ()


def test_only_a_clear_number_is_refused_as_classes():
    check_classes(read_table({"y": NUMBERS["counts"]}), "rules")
    check_classes(read_table({"y": NUMBERS["prices"]}, categorical=["y"]), "rules")
    with pytest.raises(InputError, match=r"is continuous.*--categorical 'y'"):
        check_classes(read_table({"y": NUMBERS["prices"]}), "rules")


@pytest.mark.parametrize("name", ["ages", "letters", "declared"])
def test_the_selector_follows_the_same_rule(name):
    frame = pd.DataFrame({"x": np.ones(900), "y": (NUMBERS | CLASSES)[name]})
    for X, y in ((frame, "y"), (frame[["x"]], frame["y"]), (read_table(frame), None)):
        table, classes = TypicalTestorSelector()._table_for(None, X, y)
        assert (classes is None) == (name in NUMBERS)
        assert notice(table, "--task") == (name != "declared")
