"""The judges of a set of features that the command line can name."""

from typing import Any

from parsimon.errors import check_choice
from parsimon.wording import option

JUDGES = {
    "logistic": "logistic regression",
    "tree": "a decision tree",
    "forest": "a random forest of 30 trees",
    "svm": "a support vector machine with a Gaussian kernel",
}


def named_judge(name: str, seed: int, *, numeric: bool) -> Any:
    """An estimator of a class or a number; or None, for the selector's own linear judge."""
    check_choice(option("classifier"), name, JUDGES)
    if name == "logistic":
        return None
    from sklearn import ensemble, svm, tree
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.preprocessing import StandardScaler

    if numeric:
        return {
            "tree": tree.DecisionTreeRegressor(min_samples_leaf=5, random_state=seed),
            "forest": ensemble.RandomForestRegressor(30, random_state=seed),
            "svm": TransformedTargetRegressor(svm.SVR(), transformer=StandardScaler()),
        }[name]
    return {
        "tree": tree.DecisionTreeClassifier(random_state=seed),
        "forest": ensemble.RandomForestClassifier(30, random_state=seed),
        "svm": svm.SVC(),
    }[name]
