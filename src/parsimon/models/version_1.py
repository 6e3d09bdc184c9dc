"""Model files of version 1, whose rules are bit sets over each column's categories or bins."""

import math
from typing import Any

import numpy as np

from parsimon.data.table import Column, NominalColumn, NumericColumn
from parsimon.data.texts import cell_text
from parsimon.models.conditions import AnyTest, Condition, Interval, membership
from parsimon.models.plain import Plain, require, stored_array
from parsimon.models.population import VotingRules
from parsimon.models.rule_list import RuleList, Shrinkage
from parsimon.models.rules import RuleModel

_LEARNING = ("scales", "population", "memory", "noise", "seed", "history")


def migrated(content: Plain) -> tuple[RuleModel, Plain]:
    """The model, with the probabilities and precisions that it had, and its learner's state."""
    labels = np.array(content["classes"]["labels"], content["classes"]["dtype"])
    texts, listed = tuple(map(cell_text, labels)), content["rules"]
    columns = tuple(map(_column, content["scales"]))
    conditions = tuple(_condition(each, content["scales"], columns) for each in listed["rejected"])
    shape = (len(conditions), len(texts))
    counts = stored_array(listed, "counts", shape, 0, 1e12, np.int64)
    codes = stored_array(listed, "labels", shape[:1], 0, len(texts) - 1, np.int64)
    fields = {
        "columns": columns,
        "target": NominalColumn(str(content["target"]), np.empty(0, np.int32), texts),
        "names": tuple(content["columns"]),
        "named": content["named"],
        "complete": content["complete"],
        "parameters": _parameters(content["parameters"]),
        "given_classes": labels,
        "conditions": conditions,
        "labels": codes,
        "counts": counts,
        "precisions": counts[np.arange(len(codes)), codes] / np.maximum(counts.sum(axis=1), 1),
    }
    model = (_rule_list if content["ordered"] else _voting_rules)(content, fields)
    checked = type(model).from_plain(model.to_plain())
    return checked, {key: content[key] for key in _LEARNING}


def _rule_list(content: Plain, fields: Plain) -> RuleModel:
    counts, codes = fields["counts"], fields["labels"]
    weights = stored_array(content, "class_weights", counts.shape[1:], 0, 1e200)
    shares = counts * weights + 1 / len(weights)
    shares[np.arange(len(shares)), codes] *= 1 + 1e-9
    shares /= shares.sum(axis=1, keepdims=True)
    fields["labels"] = shares.argmax(axis=1)
    return RuleList(**fields, shares=shares, class_weights=weights, shrinkage=Shrinkage())


def _voting_rules(content: Plain, fields: Plain) -> RuleModel:
    population = content["population"]
    require(population["rejected"] == content["rules"]["rejected"], "rules")
    return VotingRules(
        **fields,
        fitness=population["fitness"],
        predictions=population["prediction"],
        supervised=content["supervised"],
        priors=content["priors"],
    )


def _parameters(stored: Plain) -> Plain:
    weights = stored["class_weight"]
    return stored | {"class_weight": dict(weights) if isinstance(weights, list) else weights}


def _column(scale: Plain) -> Column:
    if scale["categories"] is None:
        return NumericColumn(str(scale["name"]), np.empty(0))
    categories = tuple(map(str, scale["categories"]))
    return NominalColumn(str(scale["name"]), np.empty(0, np.int32), categories)


def _condition(text: str, scales: list[Plain], columns: tuple[Column, ...]) -> Condition:
    """`text` is a hexadecimal number with a bit for each level, set if the rule rejects it."""
    rejected, tests = int(text, 16), []
    for scale, column in zip(scales, columns, strict=True):
        nominal = isinstance(column, NominalColumn)
        levels = 1 + (max(1, len(scale["categories"])) if nominal else len(scale["cuts"]) + 1)
        rejected, own = divmod(rejected, 1 << levels)
        if own:
            tests.append(_test([not own >> at & 1 for at in range(levels)], scale, column))
    require(not rejected, "conditions")
    return tuple(tests)


def _test(accepted: list[bool], scale: Plain, column: Any) -> AnyTest:
    """The last level is that of a missing value."""
    places, missing = np.flatnonzero(accepted[:-1]).tolist(), accepted[-1]
    if isinstance(column, NominalColumn):
        named = [column.categories[at] for at in places if at < len(column.categories)]
        return membership(column, named, missing)
    if not places:
        return Interval(column.name, math.inf, -math.inf, missing)
    edges = (-math.inf, *scale["cuts"], math.inf)
    return Interval(column.name, edges[places[0]], edges[places[-1] + 1], missing)
