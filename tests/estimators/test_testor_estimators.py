import pytest
from sklearn.utils.estimator_checks import check_estimator

from parsimon import TypicalTestorSelector, VotingTestorClassifier


@pytest.mark.parametrize("estimator", [TypicalTestorSelector(cv=2), VotingTestorClassifier()])
def test_scikit_learns_checks_pass(estimator):
    check_estimator(estimator, on_skip=None)
