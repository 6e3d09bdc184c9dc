from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pytest

from parsimon.deadline import Deadline
from parsimon.evaluation.thresholds import with_min_recall
from parsimon.models.decisions import Decision
from parsimon.models.model import Interrupted
from tests.evaluation.tables import table_of


@dataclass(frozen=True)
class Neighbours:
    """A model that flatters its own rows: the share of positives among the 15 nearest."""

    table: Any
    decision: Decision
    complete: bool = True
    notices: tuple = ()

    @property
    def target(self):
        return self.table.target

    def strength(self, rows, code):
        distances = abs(rows.features[0].values[:, None] - self.table.features[0].values)
        return (self.table.classes.codes[np.argpartition(distances, 15)[:, :15]] == code).mean(1)


def learn(table, deadline=None):
    return Neighbours(table, Decision("1", min_recall=0.8))


def drawn(random, rows=400, skill=1.5):
    labels = random.random(rows) < 0.3
    return table_of(labels, [random.normal(size=rows) + skill * labels])


def test_the_recall_holds_on_new_rows():
    random, recalls = np.random.default_rng(0), []
    for _ in range(15):
        table, new = drawn(random), drawn(random, 1000)
        model = with_min_recall(learn(table), learn, table, 0)
        called = model.strength(new, 1) >= model.decision.threshold
        recalls.append(called[new.classes.codes == 1].mean())
    assert 0.8 <= np.mean(recalls) <= 0.86


def test_inner_folds_follow_the_table():
    table = replace(drawn(np.random.default_rng(0)), groups=np.arange(400) // 4)

    def checking(train, deadline):
        assert set(np.bincount(train.groups)) == {0, 4}
        return learn(train)

    assert with_min_recall(learn(table), checking, table, 0).complete


def test_calling_every_row_positive_gets_a_notice():
    table = drawn(np.random.default_rng(0), skill=0)
    model = replace(learn(table), decision=Decision("1", min_recall=1.0))
    assert "every row" in with_min_recall(model, learn, table, 0).notices[0]


def test_a_threshold_without_its_folds_is_partial():
    table = drawn(np.random.default_rng(0))
    late = with_min_recall(learn(table), learn, table, 0, Deadline(0))
    assert (late.complete, late.decision.threshold > 0) == (False, True)

    def stopped(train, deadline):
        raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        with_min_recall(learn(table), stopped, table, 0)
    assert not stop.value.model.complete
