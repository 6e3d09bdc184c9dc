"""The report as one page that needs no other file, no script and no network."""

from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from parsimon import __version__
from parsimon.analysis.study.steps import Study
from parsimon.report.curve_plots import accuracy_plot, separation_plot
from parsimon.storage.atomic import PathLike, atomic_write
from parsimon.tables.table import MISSING
from parsimon.wording import cost_text, counted, percent, whole_percent

_MOST_POINTS = 10
_MOST_FEATURES = 10
_MOST_CLASSES = 12
_MOST_MIX_UPS = 12


def write_report(path: PathLike, study: Study, classifier: str) -> None:
    """`classifier` is how the page names the classifier of the study's recipe."""
    templates = Environment(
        loader=PackageLoader("parsimon.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        percent=percent, whole_percent=whole_percent, cost=cost_text, counted=counted
    )
    page = templates.get_template("report.html").render(
        study=study,
        evidence=study.evidence,
        held_out=study.evidence.selected,
        chosen=study.recommendation.chosen,
        source=Path(study.table.source).name,
        target=study.encoded.target,
        in_use=len(study.encoded.features),
        fold_sizes=[len(features) for features in study.evidence.chosen],
        classifier=classifier,
        version=__version__,
        recipe=study.recommendation.recipe,
        **_curve(study),
        **_features(study),
        **_mistakes(study),
    )
    with atomic_write(path) as file:
        file.write(page.lstrip().encode(errors="backslashreplace"))


def _curve(study: Study) -> dict[str, Any]:
    found, priced = study.recommendation, study.recommendation.recipe.costs is not None
    plots = [separation_plot, accuracy_plot] if found.validated else [separation_plot]
    chosen, points = found.curve.index(found.chosen), len(found.curve)
    first = max(0, min(chosen - _MOST_POINTS // 2, points - _MOST_POINTS))
    return {
        "priced": priced,
        "plots": [Markup(plot(found, priced)) for plot in plots],
        "shown_points": range(first, min(points, first + _MOST_POINTS)),
    }


def _features(study: Study) -> dict[str, Any]:
    chosen, bins = study.recommendation.chosen.features, study.encoded.bins
    stability, weights = study.stability, study.weights.weights if study.weights.complete else {}
    ranked = sorted(
        study.encoded.names,
        key=lambda name: (stability.chosen.get(name, 0), weights.get(name, 0)),
        reverse=True,
    )
    return {
        "ranked_features": [
            name for rank, name in enumerate(ranked) if rank < _MOST_FEATURES or name in chosen
        ],
        "missing_cells": sum(int((each.codes == MISSING).sum()) for each in study.encoded.features),
        "luckiest_decoy": max(stability.shuffled.values(), default=0),
        "ranges": {name: bins[name] for name in chosen if bins.get(name)},
    }


def _mistakes(study: Study) -> dict[str, Any]:
    """The confusion matrix, or its largest mistakes if it is too large to read."""
    classes, counts = study.evidence.classes, study.evidence.selected.confusion
    if len(classes) <= _MOST_CLASSES:
        return {"confusion": list(zip(classes, counts.tolist(), strict=True))}
    mistakes = [
        (classes[true], classes[said], counts[true, said])
        for true, said in np.argwhere(counts)
        if true != said
    ]
    mistakes.sort(key=lambda mistake: -mistake[2])
    return {"confusion": None, "mix_ups": mistakes[:_MOST_MIX_UPS]}
