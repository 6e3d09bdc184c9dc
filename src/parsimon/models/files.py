"""The model file: versioned JSON that holds a model and, if asked, what it needs to learn on."""

from typing import NamedTuple

from parsimon.errors import InputError
from parsimon.models.json_data import JsonDict, json_data, naming_damage
from parsimon.models.migrations import migrated
from parsimon.models.model import Model
from parsimon.models.regression.rule_set import RegressionRules
from parsimon.models.rules.population import VotingRules
from parsimon.models.rules.rule_list import RuleList
from parsimon.models.scorecard.card import Scorecard
from parsimon.models.sharing import shareable
from parsimon.storage.atomic import PathLike
from parsimon.storage.documents import Format, load_document, save_document

FORMAT = Format("model", 3)
AGENT = "agent"
"""The one key in the file of an `XCSAgent`."""

_CLASSES: tuple[type[Model], ...] = (RuleList, VotingRules, Scorecard, RegressionRules)


class StoredModel(NamedTuple):
    model: Model
    learning: JsonDict | None
    """The state of its learner, unchecked: predicting does not need it."""


def save_model(model: Model, path: PathLike, *, rows: bool = False) -> None:
    """With `rows`, the file also holds its learner's state, and so some training rows."""
    learning = model.learning.to_dict(True) if rows and model.learning else None
    content = {
        "model": (model if learning else shareable(model)).to_dict(),
        "learning": json_data(learning),
    }
    save_document(path, FORMAT, content, complete=model.complete)


def read_model(path: PathLike) -> StoredModel:
    return stored_model(path, *load_document(path, FORMAT))


def stored_model(path: PathLike, version: int, content: JsonDict) -> StoredModel:
    if AGENT in content:
        raise InputError(f"{path} holds an agent, not a model of a table. Open it with load_model.")
    with naming_damage(path):
        content = migrated(content, version)
        kind = content["model"]["kind"]
        for model_class in _CLASSES:
            if model_class.kind == kind:
                return StoredModel(model_class.from_dict(content["model"]), content["learning"])
    raise InputError(f"{path} holds a kind of model, {kind!r}, that is newer. Upgrade parsimon.")
