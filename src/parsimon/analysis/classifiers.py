"""The classifiers that the command line can name."""

from typing import Any

from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from parsimon.analysis.choosing.design import default_classifier
from parsimon.errors import check_choice


def named_classifier(name: str, seed: int) -> tuple[Any, str]:
    """A classifier, and what a sentence calls it."""
    classifiers = {
        "logistic": (default_classifier(), "logistic regression"),
        "tree": (DecisionTreeClassifier(random_state=seed), "a decision tree"),
        "forest": (RandomForestClassifier(30, random_state=seed), "a random forest of 30 trees"),
        "svm": (SVC(), "a support vector machine with a Gaussian kernel"),
    }
    check_choice("--classifier", name, classifiers)
    return classifiers[name]
