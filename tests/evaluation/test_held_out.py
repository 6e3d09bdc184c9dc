import numpy as np
import pytest

from parsimon.data.table import NominalColumn, NumericColumn, Table
from parsimon.deadline import Deadline
from parsimon.evaluation.held_out import HeldOut, cross_validate
from parsimon.evaluation.splitting import folds_of

LABELS = np.arange(40, dtype=np.int32) % 2
TABLE = Table(
    (NumericColumn("x", np.arange(40.0)),), NominalColumn("y", LABELS, ("a", "b")), LABELS, "t"
)


def unseen_values(train, test, deadline):
    assert set(train.features[0].values).isdisjoint(test.features[0].values)
    return test.features[0].values


def test_predictions_are_gathered_in_the_order_of_their_rows():
    found = cross_validate(unseen_values, TABLE, folds_of(TABLE, 4, seed=0))
    assert found.complete
    assert found.gathered().tolist() == found.rows.tolist()
    assert sorted(found.rows) == list(range(40))


def test_folds_share_the_time_and_stop_when_it_is_up():
    folds = folds_of(TABLE, 4, seed=0)
    seconds = HeldOut(folds).run(lambda fold, deadline: deadline.left, Deadline(1200)).results
    assert seconds == pytest.approx([300, 400, 600, 1200], abs=30)
    late = HeldOut(folds).run(lambda fold, deadline: fold.test, Deadline(0), at_least=2)
    assert (len(late.folds), late.complete) == (2, False)
