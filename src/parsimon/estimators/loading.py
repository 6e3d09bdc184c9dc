"""A stored model as a fitted estimator."""

from typing import Any

import parsimon
from parsimon.models.files import read_model
from parsimon.models.plain import naming_damage
from parsimon.storage.atomic import PathLike

_ESTIMATORS = {
    "rule list": "XCSClassifier",
    "voting rules": "XCSClassifier",
    "scorecard": "ScorecardClassifier",
    "regression rules": "XCSRegressor",
}


def load_model(path: PathLike) -> Any:
    """Read what `save` or a command wrote. The file is plain data, and no code in it runs."""
    model, learning = read_model(path)
    with naming_damage(path):
        return getattr(parsimon, _ESTIMATORS[model.kind])._holding(model, learning)
