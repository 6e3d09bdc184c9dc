"""The model file of `XCSClassifier`.

Kernels do not check their indices, so whatever is read here is checked before it reaches them.
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from parsimon.errors import InputError
from parsimon.estimators.xcs_rows import Memory
from parsimon.jit.bits import Words, words_for
from parsimon.learning.lists.model import Model, Noise, RuleSet
from parsimon.learning.lists.schema import Scale, Schema
from parsimon.storage.atomic import PathLike
from parsimon.storage.documents import Format, load_document, save_document
from parsimon.tables.frames import cell_text
from parsimon.tables.table import MISSING, Column, NominalColumn, NumericColumn, Table
from parsimon.wording import as_names
from parsimon.xcs.conditions import level_count
from parsimon.xcs.learner import Snapshot
from parsimon.xcs.population import RULE
from parsimon.xcs.settings import MAX_POPULATION, MAX_TRIALS

if TYPE_CHECKING:
    from parsimon.estimators.xcs_classifier import XCSClassifier

_FORMAT = Format("model", 1)
_LABEL = str | int | float
_RULE_FIELDS = RULE.names or ()


def write_model(path: PathLike, estimator: "XCSClassifier", with_rows: bool) -> None:
    model, memory, classes = estimator._model, estimator._memory, estimator.classes_
    if not all(isinstance(_plain(label), _LABEL) for label in classes.tolist()):
        raise InputError("Only a model whose classes are text, numbers or booleans can be saved.")
    rows = memory.table if with_rows else memory.table.take(slice(0))
    assert rows.target is not None
    content = {
        "text": [rule.text for rule in estimator.rules_] if model.ordered else [],
        "target": rows.target.name,
        "classes": {"labels": classes, "dtype": classes.dtype.str},
        "parameters": _parameters(estimator),
        "seed": estimator._seed,
        "complete": estimator.complete_,
        "history": estimator.history_,
        "named": hasattr(estimator, "feature_names_in_"),
        "columns": [column.name for column in estimator._columns],
        "scales": [asdict(scale) for scale in model.schema.scales],
        "ordered": model.ordered,
        "supervised": model.supervised,
        "class_weights": model.class_weights,
        "priors": model.priors,
        "noise": model.noise._asdict(),
        "rules": {
            "rejected": _hexadecimal(model.rule_set.bits),
            "labels": model.rule_set.labels,
            "counts": model.rule_set.counts,
        },
        "population": {
            "trials": model.population.trials,
            "rejected": _hexadecimal(model.population.bits),
            **{name: model.population.rules[name] for name in _RULE_FIELDS},
        },
        "memory": {
            "seen": memory.seen,
            "labels": rows.classes.codes,
            "cells": [_cells(column) for column in rows.features],
        },
    }
    save_document(path, _FORMAT, _plain(content))


def read_model(path: PathLike, make: Callable[..., "XCSClassifier"]) -> "XCSClassifier":
    _, content = load_document(path, _FORMAT)
    try:
        return _estimator(content, make)
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{path} is damaged: {cause}.") from error


def _plain(value: Any) -> Any:
    """`value` without NumPy's types."""
    if isinstance(value, np.ndarray | np.generic):
        plain = value.tolist()
        return list(map(_plain, plain)) if value.dtype == object else plain
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _parameters(estimator: "XCSClassifier") -> dict[str, Any]:
    parameters = estimator.get_params()
    if isinstance(estimator.class_weight, Mapping):
        parameters["class_weight"] = list(estimator.class_weight.items())
    if isinstance(estimator.random_state, np.random.RandomState):
        parameters["random_state"] = None
    return parameters | {"ignore": as_names(estimator.ignore), "keep": as_names(estimator.keep)}


def _hexadecimal(conditions: Words) -> list[str]:
    """Each condition as a number whose bit i is set if it rejects level i."""
    return [f"{int.from_bytes(each.astype('<u8').tobytes(), 'little'):x}" for each in ~conditions]


def _cells(column: Column) -> Any:
    if isinstance(column, NominalColumn):
        return column.codes
    return np.where(column.known, column.values, np.array(None)).tolist()


def _estimator(content: dict[str, Any], make: Callable[..., "XCSClassifier"]) -> "XCSClassifier":
    parameters = content["parameters"]
    if isinstance(parameters["class_weight"], list):
        parameters["class_weight"] = dict(parameters["class_weight"])
    estimator = make(**parameters | {name: tuple(parameters[name]) for name in ("ignore", "keep")})
    labels = content["classes"]["labels"]
    _require(len(labels) > 1 and all(isinstance(each, _LABEL) for each in labels), "classes")
    classes = np.array(labels, content["classes"]["dtype"])
    model = _model(content, len(classes))
    memory = _memory(content, model.schema, classes)
    used = {column.name: column for column in memory.table.take(slice(0)).features}
    names = as_names(content["columns"])
    _require(tuple(name for name in names if name in used) == model.schema.names, "columns")
    columns = tuple(used.get(name) or NumericColumn(name, np.empty(0)) for name in names)
    estimator._remember_columns(Table(columns, None, np.arange(0), ""), named=content["named"])
    estimator.classes_, estimator._model, estimator._memory = classes, model, memory
    estimator.rules_ = model.rules(classes.tolist())
    estimator._seed = int(_array(content, "seed", (), 0, 2**32, np.int64))
    estimator.complete_, estimator.history_ = bool(content["complete"]), list(content["history"])
    return estimator


def _model(content: dict[str, Any], classes: int) -> Model:
    schema = Schema(tuple(map(_scale, content["scales"])))
    listed = content["rules"]
    bits = _conditions(listed["rejected"], schema)
    rule_set = RuleSet(
        bits,
        _array(listed, "labels", (len(bits),), 0, classes - 1, np.int64),
        _array(listed, "counts", (len(bits), classes), 0, MAX_TRIALS, np.int64),
    )
    population = _population(content["population"], schema, classes)
    if content["ordered"]:
        _require(not (~bits[-1]).any(), "rules")
    else:
        _require(np.array_equal(bits, population.bits), "rules")
    return Model(
        schema,
        population,
        rule_set,
        bool(content["ordered"]),
        bool(content["supervised"]),
        _array(content, "class_weights", (classes,), 0, 1e300),
        _array(content, "priors", (classes,), 1e-300, 1),
        Noise(float(_array(content["noise"], "error", (), 0, 1)), int(content["noise"]["rows"])),
    )


def _scale(stored: dict[str, Any]) -> Scale:
    cuts = _array(stored, "cuts", (len(stored["cuts"]),), -np.inf, np.inf)
    _require((cuts[:-1] < cuts[1:]).all(), "cuts")
    categories = None if stored["categories"] is None else tuple(map(str, stored["categories"]))
    return Scale(str(stored["name"]), bool(stored["has_gaps"]), categories, tuple(cuts.tolist()))


def _conditions(texts: list[str], schema: Schema) -> Words:
    levels = level_count(schema.features)
    rejected, words = [int(text, 16) for text in texts], words_for(levels)
    _require(all(each >> levels == 0 for each in rejected), "conditions")
    octets = b"".join(each.to_bytes(8 * words, "little") for each in rejected)
    return ~np.frombuffer(octets, "<u8").astype(np.uint64).reshape(len(texts), words)


def _population(stored: dict[str, Any], schema: Schema, classes: int) -> Snapshot:
    bits = _conditions(stored["rejected"], schema)
    ranges = {
        "action": (0, classes - 1),
        "numerosity": (1, MAX_POPULATION),
        "niche_size": (0.5, 1e9),
    }
    rules = np.zeros(len(bits), RULE)
    for name in _RULE_FIELDS:
        rules[name] = _array(stored, name, rules.shape, *ranges.get(name, (0, MAX_TRIALS)))
    _require(rules["numerosity"].sum() <= MAX_POPULATION, "numerosity")
    return Snapshot(rules, bits, int(_array(stored, "trials", (), 0, MAX_TRIALS)))


def _memory(content: dict[str, Any], schema: Schema, classes: NDArray[Any]) -> Memory:
    stored = content["memory"]
    shape = (len(stored["labels"]),)
    labels = _array(stored, "labels", shape, 0, len(classes) - 1, np.int32)
    columns: list[Column] = []
    for scale, cells in zip(schema.scales, stored["cells"], strict=True):
        if scale.categories is None:
            columns.append(NumericColumn(scale.name, np.array(cells, np.float64).reshape(shape)))
        else:
            last = len(scale.categories) - 1
            codes = _array({"cells": cells}, "cells", shape, MISSING, last, np.int32)
            columns.append(NominalColumn(scale.name, codes, scale.categories))
    target = NominalColumn(str(content["target"]), labels, tuple(map(cell_text, classes)))
    table = Table(tuple(columns), target, np.arange(len(labels)), "the model")
    return Memory(table, int(_array(stored, "seen", (), len(labels), MAX_TRIALS)))


def _array(
    stored: dict[str, Any],
    key: str,
    shape: tuple[int, ...],
    low: float,
    high: float,
    dtype: Any = np.float64,
) -> NDArray[Any]:
    values = np.array(stored[key], dtype).reshape(shape)
    _require(((low <= values) & (values <= high)).all(), key)
    return values


def _require(holds: Any, key: str) -> None:
    if not holds:
        raise ValueError(f"the values of {key!r} are impossible")
