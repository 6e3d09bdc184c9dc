"""`parsimon scorecard`: a short sum of whole points that predicts a class."""

from dataclasses import replace
from typing import Annotated

from parsimon.cli.card_options import CardOptions
from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.decision_options import DecisionOptions
from parsimon.cli.fitting import FitOptions, fit_model, print_fit
from parsimon.cli.groups import JsonFlag, takes
from parsimon.cli.selection_options import TermOptions
from parsimon.cli.table_options import ReadOptions, TableArgument


def scorecard(
    table: TableArgument,
    seed: Annotated[int, takes("N", "Fixes the folds of --cv, --select and --min-recall.")] = 0,
    *,
    form: CardOptions,
    fitting: FitOptions,
    deciding: DecisionOptions,
    terms: TermOptions,
    reading: ReadOptions,
    cluster: ClusterOptions,
    json: JsonFlag = False,
) -> None:
    """Learn a scorecard: a short sum of whole points, and the probability of each total."""
    from parsimon.learners.classes import with_sorted_classes
    from parsimon.learners.scorecard.training import learn_scorecard
    from parsimon.models.scorecard.card import Scorecard

    fitting.check(table, replace(terms, require=None))  # the card itself heeds that
    parameters = fitting.keywords(seed) | deciding.keywords() | form.keywords()
    parameters["require"] = tuple(terms.require or ()) or None
    rows = with_sorted_classes(reading.read(table))
    fit = fit_model(learn_scorecard, parameters, rows, fitting, terms, cluster)
    card = fit.model
    assert isinstance(card, Scorecard)
    classes = card.target.categories
    fit.keys |= {
        "base_points": card.base_points,
        "classes": classes,
        "positive": None if card.positive is None else classes[card.positive],
        "cutoff": card.cutoff_total,
        "points_to_double": card.scale.to_double,
        "style": card.style,
        "points_for": classes[card.scored[0]] if card.is_binary else None,
        "risks": card.risks(),
    }
    print_fit(fit, json)
