import pytest

from parsimon.deadline import Deadline
from parsimon.evaluation.validation import cross_validate


def test_folds_share_the_time_and_stop_when_it_is_up():
    seconds = cross_validate(lambda fold, deadline: deadline.left, "abcd", Deadline(1200))
    assert list(seconds) == pytest.approx([300, 400, 600, 1200], abs=30)
    late = cross_validate(lambda fold, deadline: fold, "abcd", Deadline(0), at_least=2)
    assert list(late) == ["a", "b"]
