"""A stored model as a fitted estimator, or a stored agent."""

from typing import Any

import parsimon
from parsimon.models.files import AGENT, FORMAT, stored_model
from parsimon.models.json_data import JsonDict, naming_damage
from parsimon.models.model import Model
from parsimon.storage.atomic import PathLike
from parsimon.storage.documents import load_document

_ESTIMATORS = {
    "rule list": "XCSClassifier",
    "voting rules": "XCSClassifier",
    "scorecard": "ScorecardClassifier",
    "regression rules": "XCSRegressor",
}


def load_model(path: PathLike) -> Any:
    """Read what `save` or a command wrote. The file is plain data, and no code in it runs."""
    version, content = load_document(path, FORMAT)
    if AGENT in content:
        with naming_damage(path):
            return parsimon.XCSAgent._from_dict(content[AGENT])
    model, learning = stored_model(path, version, content)
    with naming_damage(path):
        return estimator_holding(model, learning)


def estimator_holding(model: Model, learning: JsonDict | None = None) -> Any:
    return getattr(parsimon, _ESTIMATORS[model.kind])._holding(model, learning)
