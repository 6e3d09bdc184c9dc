"""The model file: versioned JSON that holds a model, and what it needs to go on learning."""

from importlib import import_module
from typing import NamedTuple

from parsimon.errors import InputError
from parsimon.models.model import Model
from parsimon.models.plain import Plain, naming_damage, plain
from parsimon.models.version_1 import migrated
from parsimon.storage.atomic import PathLike
from parsimon.storage.documents import Format, load_document, save_document

FORMAT = Format("model", 2)
AGENT = "agent"
"""The one key in the file of an `XCSAgent`."""

_CLASSES = {
    "rule list": ("rule_list", "RuleList"),
    "voting rules": ("population", "VotingRules"),
    "scorecard": ("scorecard", "Scorecard"),
    "regression rules": ("regression", "RegressionRules"),
}


class StoredModel(NamedTuple):
    model: Model
    learning: Plain | None
    """The state of its learner, unchecked: predicting does not need it."""


def save_model(path: PathLike, model: Model, learning: Plain | None = None) -> None:
    save_document(path, FORMAT, {"model": model.to_plain(), "learning": plain(learning)})


def read_model(path: PathLike) -> StoredModel:
    return stored_model(path, *load_document(path, FORMAT))


def stored_model(path: PathLike, version: int, content: Plain) -> StoredModel:
    if AGENT in content:
        raise InputError(f"{path} holds an agent, not a model of a table. Open it with load_model.")
    with naming_damage(path):
        if version == 1:
            return StoredModel(*migrated(content))
        kind = content["model"]["kind"]
        if kind in _CLASSES:
            module, name = _CLASSES[kind]
            model_class = getattr(import_module(f"parsimon.models.{module}"), name)
            return StoredModel(model_class.from_plain(content["model"]), content["learning"])
    raise InputError(f"{path} holds a kind of model, {kind!r}, that is newer. Upgrade parsimon.")
