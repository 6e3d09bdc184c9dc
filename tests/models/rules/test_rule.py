"""Thresholds, and rules in the user's words."""

from dataclasses import replace

import numpy as np
import pytest

from parsimon.data.bin_mapper import BinMapper, Bins
from parsimon.io.frames import as_table
from parsimon.jit.bits import pack
from parsimon.learners.rule_list.encoding import Encoding
from parsimon.models.conditions import Interval, Membership
from parsimon.models.rules.rule import Rule
from parsimon.xcs.learner import Snapshot
from parsimon.xcs.population import new_rules

LETTERS = tuple("abcdefgh")


@pytest.mark.parametrize(
    ("test", "text"),
    [
        (Interval("x", high=3.2), "x <= 3.2"),
        (Interval("x", low=3, missing=True), "(x > 3 or missing)"),
        (Interval("x", 1, 2.5), "1 < x <= 2.5"),
        (Interval("x"), "x is known"),
        (Interval("x", np.inf, -np.inf, True), "x is missing"),
        (Membership("x", ("a",), ("b",)), "x = a"),
        (Membership("x", ("a", "b"), ("c",)), "x in {a, b}"),
        (Membership("x", LETTERS, ("z",)), "x not in {z}"),
        (Membership("x", (), LETTERS, True), "x is missing"),
    ],
)
def test_wording(test, text):
    assert str(test) == text


def test_a_rule_prints_and_matches_new_rows():
    tests = (Membership("odor", ("almond", "anise"), ("foul",)), Interval("weight", high=3.2))
    rule = Rule(tests, "edible", 0.975, coverage=1200)
    assert rule.text == "IF odor in {almond, anise} AND weight <= 3.2 THEN edible"
    assert str(rule) == f"{rule.text}  (coverage 1,200, precision 97.5%)"
    rows = {"weight": [3.2, 3.3, None, 1, 1], "odor": ["anise", "anise", "anise", "foul", "new"]}
    assert rule.matches(rows).tolist() == [True, False, False, False, False]
    assert Rule((), "poisonous").matches(rows).all()


def test_a_condition_keeps_its_meaning_on_finer_bins():
    x, c = as_table({"x": [1, 2, 3], "c": ["a", "b", "z"]}).take(slice(0)).features
    old = BinMapper((Bins(x, False, (2.0,)), Bins(replace(c, categories=("b", "a")), False)))
    new = Encoding(BinMapper((Bins(x, False, (1.0, 2.0, 5.0)), Bins(c, False))))
    conditions = ~pack(~np.array([[0, 1, 0, 0, 1, 0], [1, 0, 0, 1, 1, 1]], bool))
    carried = new.carried_over(Snapshot(new_rules(2), conditions, 0), old)
    texts = [list(map(str, new.decoded(each))) for each in carried.bits]
    assert texts == [["x > 2", "c = a"], ["x <= 2"]]
