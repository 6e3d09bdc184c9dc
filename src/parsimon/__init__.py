"""The fewest features and the fewest rules that explain a labelled table."""

from importlib import import_module
from typing import Any

from parsimon.errors import InputError as InputError

__version__ = "0.1.0"

# Each name is imported on first use, so that `import parsimon` loads no heavy library.
_HOMES = {
    "read_table": "parsimon.tables.reading",
    "typical_testors": "parsimon.testors.api",
    "minimal_hitting_sets": "parsimon.testors.api",
    "fuzzy_testors": "parsimon.testors.fuzzy",
    "select_features": "parsimon.testors.selection.api",
    "solve": "parsimon.xcs.solving",
    "XCSClassifier": "parsimon.estimators.xcs_classifier",
    "load_model": "parsimon.estimators.xcs_classifier",
    "TypicalTestorSelector": "parsimon.estimators.selector",
    "VotingTestorClassifier": "parsimon.estimators.voting",
}


def __getattr__(name: str) -> Any:
    if name == "takeover":
        return import_module("parsimon.takeover")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'parsimon' has no attribute {name!r}")
