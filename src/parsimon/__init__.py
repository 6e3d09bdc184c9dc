"""The fewest features and the fewest rules that explain a labelled table."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from parsimon.errors import InputError

if TYPE_CHECKING:
    from parsimon import takeover
    from parsimon.estimators.evaluating import evaluate
    from parsimon.estimators.loading import load_model
    from parsimon.estimators.reporting import make_report
    from parsimon.estimators.scorecard_classifier import ScorecardClassifier
    from parsimon.estimators.selector import TypicalTestorSelector
    from parsimon.estimators.voting import VotingTestorClassifier
    from parsimon.estimators.xcs_agent import XCSAgent
    from parsimon.estimators.xcs_classifier import XCSClassifier
    from parsimon.estimators.xcs_regressor import XCSRegressor
    from parsimon.io.reading import read_table
    from parsimon.testors.api import minimal_hitting_sets, typical_testors
    from parsimon.testors.dependencies import minimal_dependencies
    from parsimon.testors.fuzzy import fuzzy_testors
    from parsimon.testors.keys import minimal_keys
    from parsimon.testors.selection.api import select_features, smallest_hitting_sets
    from parsimon.xcs.solving import solve

__all__ = [
    "InputError",
    "ScorecardClassifier",
    "TypicalTestorSelector",
    "VotingTestorClassifier",
    "XCSAgent",
    "XCSClassifier",
    "XCSRegressor",
    "evaluate",
    "fuzzy_testors",
    "load_model",
    "make_report",
    "minimal_dependencies",
    "minimal_hitting_sets",
    "minimal_keys",
    "read_table",
    "select_features",
    "smallest_hitting_sets",
    "solve",
    "takeover",
    "typical_testors",
]

__version__ = "0.3.0"

# Each name is imported on first use, so that `import parsimon` loads no heavy library.
_HOMES = {
    "read_table": "parsimon.io.reading",
    "typical_testors": "parsimon.testors.api",
    "minimal_hitting_sets": "parsimon.testors.api",
    "fuzzy_testors": "parsimon.testors.fuzzy",
    "select_features": "parsimon.testors.selection.api",
    "smallest_hitting_sets": "parsimon.testors.selection.api",
    "solve": "parsimon.xcs.solving",
    "XCSClassifier": "parsimon.estimators.xcs_classifier",
    "load_model": "parsimon.estimators.loading",
    "TypicalTestorSelector": "parsimon.estimators.selector",
    "VotingTestorClassifier": "parsimon.estimators.voting",
    "minimal_dependencies": "parsimon.testors.dependencies",
    "minimal_keys": "parsimon.testors.keys",
    "evaluate": "parsimon.estimators.evaluating",
    "make_report": "parsimon.estimators.reporting",
    "ScorecardClassifier": "parsimon.estimators.scorecard_classifier",
    "XCSRegressor": "parsimon.estimators.xcs_regressor",
    "XCSAgent": "parsimon.estimators.xcs_agent",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def __getattr__(name: str) -> Any:
    if name == "takeover":
        return import_module("parsimon.takeover")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'parsimon' has no attribute {name!r}")
