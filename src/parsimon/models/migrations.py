"""The content of an older model file, as today's version would hold it.

Each step takes JSON data and gives JSON data, so it does not depend on today's classes.
"""

from copy import deepcopy

import numpy as np

from parsimon.data.texts import cell_text
from parsimon.models.json_data import JsonDict, json_data, require, stored_array

_ADDED_IN_3: dict[str, JsonDict] = {
    "rule list": {"design_effect": 1.0},
    "voting rules": {},
    "scorecard": {
        "scale": {"total": 0, "odds": 1, "to_double": 20, "against": False},
        "style": "terms",
        "special": [],
        "everyone": None,
        "by total": [],
    },
    "regression rules": {"error ratios": []},
}
"""By kind of model, each key that version 2 lacks, with the value that keeps its meaning."""

_LEARNING_OF_1 = ("scales", "population", "memory", "seed", "history")


def migrated(content: JsonDict, version: int) -> JsonDict:
    """With the keys `model` and `learning`."""
    for step in (_from_version_1, _from_version_2)[version - 1 :]:
        content = step(content)
    return content


def _from_version_2(content: JsonDict) -> JsonDict:
    model = (
        {"dropped": [], "histograms": {}}
        | deepcopy(_ADDED_IN_3[content["model"]["kind"]])
        | content["model"]
    )
    model["columns"] = list(map(_column_of_2, model["columns"]))
    model["target"] = _column_of_2(model["target"])
    if model["kind"] == "scorecard":
        model["terms"] = [{"positives": 0} | term for term in model["terms"]]
    if model["kind"] == "rule list":
        weights = stored_array(model, "class_weights", (len(model["class_weights"]),), 0, 1e200)
        shares = stored_array(model, "shares", (len(model["conditions"]), len(weights)), 0, 1)
        risks = shares / np.where(weights > 0, weights, np.inf) + 1e-300
        model["risks"] = (risks / risks.sum(axis=1, keepdims=True)).tolist()
    return {"model": model, "learning": content["learning"]}


def _column_of_2(column: JsonDict) -> JsonDict:
    """Dates were the only scale, stray words were listed, and >200 was one of them."""
    spelling = dict(column.get("spelling", {}))
    if spelling.pop("date", False):
        spelling["scale"] = "date"
    spelling |= {"strays": bool(spelling.get("strays")), "literal": column["categories"] is None}
    return column | {"spelling": spelling}


def _from_version_1(content: JsonDict) -> JsonDict:
    """Its rules are bit sets over each column's categories or bins."""
    classes, scales, rules = content["classes"], content["scales"], content["rules"]
    texts = list(map(cell_text, np.array(classes["labels"], classes["dtype"])))
    shape = (len(rules["rejected"]), len(texts))
    counts = stored_array(rules, "counts", shape, 0, 1e12, np.int64)
    labels = stored_array(rules, "labels", shape[:1], 0, len(texts) - 1, np.int64)
    parameters = content["parameters"]
    if isinstance(parameters["class_weight"], list):
        parameters = parameters | {"class_weight": {"pairs": parameters["class_weight"]}}
    model = {
        "target": {"name": content["target"], "categories": texts},
        "columns": [{"name": each["name"], "categories": each["categories"]} for each in scales],
        "names": content["columns"],
        "named": content["named"],
        "complete": content["complete"],
        "edited": False,
        "parameters": parameters,
        "classes": classes,
        "decision": {"positive": None, "error_costs": {}, "min_recall": None, "threshold": None},
        "conditions": [_condition(each, scales) for each in rules["rejected"]],
        "labels": labels,
        "counts": counts,
    }
    model |= _rule_list(content, model) if content["ordered"] else _voting_rules(content)
    return {"model": json_data(model), "learning": {key: content[key] for key in _LEARNING_OF_1}}


def _rule_list(content: JsonDict, model: JsonDict) -> JsonDict:
    weights = stored_array(content, "class_weights", model["counts"].shape[1:], 0, 1e200)
    shares = model["counts"] * weights + 1 / len(weights)
    shares[np.arange(len(shares)), model["labels"]] *= 1 + 1e-9
    shares /= shares.sum(axis=1, keepdims=True)
    return {
        "kind": "rule list",
        "labels": shares.argmax(axis=1),
        "shares": shares,
        "class_weights": weights,
    }


def _voting_rules(content: JsonDict) -> JsonDict:
    population = content["population"]
    require(population["rejected"] == content["rules"]["rejected"], "rules")
    return {
        "kind": "voting rules",
        "fitness": population["fitness"],
        "predictions": population["prediction"],
        "supervised": content["supervised"],
        "priors": content["priors"],
    }


def _condition(text: str, scales: list[JsonDict]) -> list[JsonDict]:
    """`text` is a hexadecimal number with a bit for each bin, set if the rule rejects it."""
    rejected, tests = int(text, 16), []
    for scale in scales:
        categories = scale["categories"]
        bins = 1 + (len(scale["cuts"]) + 1 if categories is None else max(1, len(categories)))
        rejected, own = divmod(rejected, 1 << bins)
        if own:
            *accepted, missing = (not own >> at & 1 for at in range(bins))
            passing = _passing(np.flatnonzero(accepted).tolist(), scale)
            tests.append({"feature": scale["name"], "missing": missing, **passing})
    require(not rejected, "conditions")
    return tests


def _passing(bins: list[int], scale: JsonDict) -> JsonDict:
    if (categories := scale["categories"]) is not None:
        return {"categories": [categories[at] for at in bins if at < len(categories)]}
    if not bins:
        return {"above": 0.0, "at most": 0.0}
    edges = (-np.inf, *scale["cuts"], np.inf)
    return {"above": edges[bins[0]], "at most": edges[bins[-1] + 1]}
