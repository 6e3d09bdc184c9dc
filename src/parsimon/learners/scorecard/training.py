"""From a table to a scorecard."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from parsimon.data.bin_mapper import BinMapper, without_rare_categories
from parsimon.data.columns import choose_columns
from parsimon.data.screening import MOST_COLUMNS, best_columns
from parsimon.data.table import Table
from parsimon.deadline import Deadline, Progress, no_progress
from parsimon.errors import InputError, check_number
from parsimon.evaluation.thresholds import with_min_recall
from parsimon.learners.linear import LogLoss
from parsimon.learners.rows import capped_rows, distinct_rows, row_counts
from parsimon.learners.scorecard.catalogue import Catalogue
from parsimon.learners.scorecard.grouping import card_terms
from parsimon.learners.scorecard.rounding import rounded
from parsimon.learners.scorecard.search import CardSearch
from parsimon.learners.scorecard.settings import CardSettings
from parsimon.models.conditions import equal_to
from parsimon.models.decisions import Decision
from parsimon.models.model import Interrupted, shape_of
from parsimon.models.scorecard.card import Scorecard
from parsimon.wording import as_names, listed, named, option

_MOST_SCORES, _FEWEST_KEPT = 200_000, 20_000
"""The search sees so many distinct rows times classes, and may always see the second number."""
_MOST_CELLS, _FEWEST_COLUMNS = 8_000_000, 400
_BINS = 32
"""With 14, five items lose 0.2 of AUC; 64 add nothing."""


def learn_scorecard(
    table: Table,
    *,
    positive: Any = None,
    error_cost: Mapping[Any, float] | None = None,
    min_recall: float | None = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    time_limit: float | None = None,
    random_state: int = 0,
    progress: Progress = no_progress,
    **form: Any,
) -> Scorecard:
    """The keywords are those of `ScorecardClassifier`. Ctrl-C raises `Interrupted`."""
    if time_limit is not None:
        check_number(option("time_limit"), time_limit, 0, above=True)
    deadline, settings = Deadline(time_limit), CardSettings.checked(table, **form)
    if both := [name for name in as_names(ignore) if name in settings.required]:
        raise InputError(f"Both {option('ignore')} and {option('require')} name {listed(both)}.")
    table, classes = replace(table, weights=row_counts(table)), table.classes.categories
    sizes = np.bincount(table.classes.codes, table.weights, len(classes))
    decision = Decision.checked(classes, sizes, positive, error_cost, min_recall)
    used, _, notices = choose_columns(table, ignore, (*as_names(keep), *settings.required))
    rows = without_rare_categories(replace(table.select(used), notices=(*table.notices, *notices)))
    shape = shape_of(rows, used)
    shape["names"] = table.names
    blank = Scorecard(
        **shape,
        notices=rows.notices,
        decision=decision,
        terms=(),
        base=np.zeros(len(classes), np.int64),
        positive=decision.positive_code(classes, sizes),
        scale=settings.scale,
        style=settings.style,
    )

    def learn(rows: Table, deadline: Deadline, progress: Progress = no_progress) -> Scorecard:
        return _learnt(blank, rows, settings, deadline, progress)

    if decision.min_recall is None:
        return learn(rows, deadline, progress)
    card = learn(rows, deadline.share(0.3), lambda share, state: progress(share / 6, state))
    return with_min_recall(
        card,
        learn,
        rows,
        random_state,
        deadline,
        lambda share, state: progress((1 + 5 * share) / 6, state),
    )


def _learnt(
    card: Scorecard, table: Table, settings: CardSettings, deadline: Deadline, progress: Progress
) -> Scorecard:
    """`card` has no term yet."""
    classes, sample = len(card.base), distinct_rows(table)
    labels = (sample.classes.codes ^ (card.is_binary and not card.positive)).astype(np.intp)
    everyone = LogLoss(labels, classes, sample.weights)
    rows = capped_rows(labels, max(_FEWEST_KEPT, _MOST_SCORES // classes))
    sample, loss = sample.take(rows), LogLoss(labels[rows], classes, everyone.weights[rows])
    early, searching = deadline.share(0.3), deadline.share(0.9)
    mapper = _binned(sample, loss, settings, early)
    complete, stands_for = not early.passed, everyone.sizes / np.maximum(loss.sizes, 1e-300)
    catalogue = Catalogue(mapper, sample, loss, stands_for, settings, deadline.share(0.4))
    search, interrupted = CardSearch(catalogue, loss, settings, searching), False
    try:
        search.run(progress)
    except KeyboardInterrupt:
        interrupted = True
    points = rounded(search.draft, catalogue, settings)
    special = tuple(
        equal_to(each.column, code)
        for each in catalogue.columns
        for code in settings.special.get(each.column.name, each.bins.specials)
    )
    complete &= catalogue.complete and not (searching.passed or interrupted)
    card = replace(card, scale=points.scale, special=special, complete=complete)
    card = card.with_terms(card_terms(points, catalogue, settings.style))
    found = BinMapper(tuple(at for at in mapper.bins if at.column.name not in settings.special))
    notices = [*card.notices, *found.notices(), *catalogue.notices, *search.notices]
    if absent := [name for name in settings.required if name not in set(card.features_read())]:
        notices.append(
            f"The required {named('column', absent)} could not be put on the card: too few rows "
            f"differ, a trend forbids it, or {option('max_terms')} leaves no room."
        )
    sizes = np.bincount(table.classes.codes, table.weights, classes)
    card = replace(card, notices=tuple(notices)).calibrated(table, sizes).counted_on(table)
    if interrupted:
        raise Interrupted(card)
    return card


def _binned(table: Table, loss: LogLoss, settings: CardSettings, deadline: Deadline) -> BinMapper:
    """The bins of the columns to search: of very many, those that say most on their own."""
    most = int(np.clip(_MOST_CELLS / len(table), _FEWEST_COLUMNS, MOST_COLUMNS))
    best, _ = best_columns(
        table.features, (loss.labels, loss.weights, loss.classes), most, deadline
    )
    kept, is_plain = (
        {*(column.name for column in best), *settings.required},
        settings.style != "terms",
    )
    bins = []
    for column in deadline.while_time_lasts([at for at in table.features if at.name in kept], 1):
        alone = replace(table, features=(column,))
        [own] = BinMapper.fit(alone, _BINS, supervised=not is_plain, specials=settings.special).bins
        bins.append(own.rounder() if is_plain else own)
    return BinMapper(tuple(bins))
