"""The report as one page that needs no other file, no script and no network."""

from collections import Counter
from math import isnan
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from parsimon import __version__
from parsimon.evaluation.measures import change_text
from parsimon.evaluation.roles import split_words
from parsimon.evaluation.scores import NumberScores, Scores
from parsimon.feature_selection.choosing import Step
from parsimon.models.model import Model
from parsimon.models.scorecard.card import Scorecard
from parsimon.report.card_plots import card_figure
from parsimon.report.figures import figure_svg
from parsimon.report.score_plots import curve_figure, score_figure
from parsimon.report.study.fitting import TIE, Answer
from parsimon.report.study.steps import Study
from parsimon.report.text import compared_sets, failure, leading_measures, random_remarks
from parsimon.storage.atomic import PathLike, atomic_write
from parsimon.storage.partial import PARTIAL_MARK
from parsimon.wording import cost_text, counted, percent, printable, whole_percent

_MOST_FEATURES = 10
_MOST_CLASSES = 12
_MOST_MIX_UPS = 12


def write_page(path: PathLike, page: str) -> None:
    with atomic_write(path) as file:
        file.write(page.encode())


def render_page(study: Study, evaluator: str | None = None) -> str:
    """`evaluator` is what the page calls the estimator that scored the sets, if one was given."""
    answer, template = study.answer, _templates().get_template("report.html")
    request, scores, target = answer.request, answer.scores, answer.model.target.name
    return template.render(
        study=study,
        answer=answer,
        request=request,
        settings=request.settings,
        scores=scores,
        source=Path(request.table.source).name,
        target=target,
        in_use=len(request.terms.names),
        prices=dict(zip(request.terms.names, map(float, request.terms.costs), strict=True)),
        failure=failure(study),
        measures=leading_measures(request),
        compared=compared_sets(study),
        tie=TIE,
        fold_sizes=[len(fit.features) for fit in answer.fits],
        fold_kinds=Counter(fit.model.kind for fit in answer.fits),
        split=split_words(request.table),
        cautions=[*study.doubts, *random_remarks(study)],
        leaks={leak.column for leak in study.leaks},
        evaluator=evaluator or answer.found.evaluator,
        scoring=request.measure,
        score_plots=Markup(figure_svg(score_figure(scores, target, confusion=False))),
        card_plot=_card_plot(answer.model),
        version=__version__,
        partial_mark=PARTIAL_MARK,
        **_curve(answer),
        **_stable_features(study),
        **_mistakes(scores),
    ).lstrip()


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("parsimon.report"),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        percent=percent,
        whole_percent=whole_percent,
        cost=cost_text,
        counted=counted,
        change=change_text,
        sentence_case=lambda text: text[:1].upper() + text[1:],
    )
    return templates


def _card_plot(model: Model) -> Markup | None:
    if isinstance(model, Scorecard) and model.binning_tables():
        return Markup(figure_svg(card_figure(model)))
    return None


def _curve(answer: Answer) -> dict[str, Any]:
    """Of several sets at one cost, a larger is shown only if it does clearly better."""
    request, steps = answer.request, list[Step]()
    for step in answer.curve:
        is_new = not steps or step.cost > steps[-1].cost or step.score > steps[-1].score + TIE
        if is_new or step.features == answer.features:
            steps.append(step)
    chosen = [step.features for step in steps].index(answer.features)
    is_drawn = len(steps) > 1 and not isnan(steps[chosen].score)
    figure = is_drawn and curve_figure(steps, chosen, request.measure, request.settings.priced)
    plot = figure and Markup(figure_svg(figure))
    return {"steps": steps, "chosen_step": steps[chosen], "curve_plot": plot}


def _stable_features(study: Study) -> dict[str, Any]:
    chosen, shares = study.answer.features, study.stability.chosen
    ranked = sorted(shares, key=shares.__getitem__, reverse=True)
    often = [name for name in ranked[:_MOST_FEATURES] if shares[name]]
    return {
        "ranked_features": [name for name in ranked if name in often or name in chosen],
        "luckiest_decoy": max(study.stability.shuffled.values(), default=0),
    }


def _mistakes(scores: Scores | NumberScores) -> dict[str, Any]:
    """The confusion matrix; or if it is too large to read, its largest mistakes."""
    if isinstance(scores, NumberScores):
        return {}
    classes, counts = scores.classes, scores.confusion
    if len(classes) <= _MOST_CLASSES:
        return {"confusion": list(zip(classes, counts.tolist(), strict=True))}
    mistakes = [
        (classes[true], classes[said], counts[true, said])
        for true, said in np.argwhere(counts)
        if true != said
    ]
    mistakes.sort(key=lambda mistake: -mistake[2])
    return {"confusion": None, "mix_ups": mistakes[:_MOST_MIX_UPS]}
