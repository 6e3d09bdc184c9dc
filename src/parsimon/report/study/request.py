"""What a report is asked, checked before any work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from parsimon.data.encoded import EncodedTable
from parsimon.data.table import NumericColumn, Table
from parsimon.deadline import Deadline
from parsimon.errors import InputError, check_number
from parsimon.evaluation.measures import (
    ACCURACY,
    AUC,
    BALANCED_ACCURACY,
    COST,
    LOG_LOSS,
    R2,
    Measure,
)
from parsimon.evaluation.splitting import Fold
from parsimon.evaluation.validation import TestedFold, Validation, checked_folds
from parsimon.feature_selection.settings import SelectionSettings
from parsimon.io.learnt.new_rows import read_like
from parsimon.learners.scorecard.settings import CardSettings
from parsimon.models.decisions import Decision
from parsimon.testors.selection.terms import Terms
from parsimon.wording import listed, option, quoted

USUAL_SECONDS = 60.0
"""The time limit at which searches and samples have the selector's default size."""

_FOLDS, _MOST_ROWS = 5, 300_000
_SCORINGS = {
    "accuracy": ACCURACY,
    "balanced_accuracy": BALANCED_ACCURACY,
    "roc_auc": AUC,
    "neg_log_loss": LOG_LOSS,
    "r2": R2,
}


@dataclass(frozen=True, eq=False)
class Request:
    table: Table
    """Its target is a number, or has only classes that occur."""
    settings: SelectionSettings
    """Settled on `table`."""
    encoded: EncodedTable
    """For counting the pairs of rows that a set separates."""
    decision: Decision | None
    """None for a number."""
    folds: list[Fold]
    seconds: float
    """What these checks have left of the time limit."""
    card: Mapping[str, Any]
    """The keywords that give a scorecard its form. With any, the model is one."""

    @classmethod
    def checked(
        cls,
        table: Table,
        settings: SelectionSettings,
        *,
        roles: Mapping[str, Any] | None = None,
        seconds: float = USUAL_SECONDS,
        card: Mapping[str, Any] | None = None,
        **deciding: Any,
    ) -> Self:
        """`roles` holds keywords of `with_roles`, and `deciding` those of `Decision.checked`."""
        check_number(option("time_limit"), seconds, 0, above=True)
        deadline, table = Deadline(seconds), settings.with_roles(table, **(roles or {}))
        card = {name: value for name, value in (card or {}).items() if value is not None}
        decision = _decision(table, deciding, card)
        settings = replace(settings, effort=_effort(seconds))
        encoded, folds = settings.encode(table), checked_folds(table, _FOLDS, settings.seed)
        table = replace(table, notices=(*table.notices, *settings.columns(table).notices))
        if settings.scoring is None and _is_lopsided(table, decision):
            settings = replace(settings, scoring="balanced_accuracy")
        seconds = max(deadline.left, seconds / 2)
        request = cls(table, settings.settled(table), encoded, decision, folds, seconds, card)
        if not request.allowed:
            raise InputError(f"{option('forbid')} leaves no feature to choose from. Allow more.")
        return request

    @cached_property
    def terms(self) -> Terms:
        return self.settings.terms(self.table, self.encoded)

    @cached_property
    def allowed(self) -> tuple[str, ...]:
        """The features that a set may hold."""
        return self.terms.names_of(sorted([*self.terms.required, *self.terms.free]))

    @property
    def most_rows(self) -> int:
        """That a model learns from."""
        return round(_MOST_ROWS * self.settings.effort)

    @property
    def is_lopsided(self) -> bool:
        return _is_lopsided(self.table, self.decision)

    @property
    def measure(self) -> str:
        """In words, what sets of features are compared by."""
        measure = _SCORINGS.get(self.settings.scoring)
        return measure.name if measure else "score"

    @property
    def deciding_measure(self) -> Measure:
        """What models are compared by. Where a class is rare, how they rank says most."""
        if self.decision is None:
            return R2
        if self.decision.min_recall is not None:
            return AUC
        if self.decision.error_costs:
            return COST
        asked = _SCORINGS.get(self.settings.scoring)
        if asked in (None, BALANCED_ACCURACY) and self.is_lopsided:
            return AUC
        return asked or ACCURACY

    def card_keywords(self, features: Sequence[str]) -> dict[str, Any]:
        """Those of a scorecard that reads no other `features`."""
        keywords, required = dict(self.card), self.terms.names_of(self.terms.required)
        for key in keywords.keys() & {"monotone", "special"}:
            keywords[key] = {name: each for name, each in keywords[key].items() if name in features}
        return keywords | {"require": tuple(name for name in required if name in features)}

    def pooled(self, folds: Sequence[TestedFold]) -> Validation:
        return Validation.pooled(self.table, folds, self.named_decision)

    def read_test_rows(self, source: Any, **reading: Any) -> Table:
        """The user's own hold-out rows, read as the table was. They need every allowed feature."""
        like = self.table.take(slice(0)).select(self.allowed)
        assert like.target is not None
        rows = read_like(source, like.features, labels=like.target, **reading).table
        if rows.target is None or not rows.target.known.any():
            raise InputError(
                f"There is no {quoted(like.target.name)} in {rows.source}, to score the model by."
            )
        if self.decision and rows.classes.codes[rows.target.known].min() >= len(self._classes):
            raise InputError(
                f"No label of {rows.source} is one of {listed(self._classes)}. Spell them alike."
            )
        return rows

    @property
    def _classes(self) -> tuple[str, ...]:
        return self.table.classes.categories

    @cached_property
    def named_decision(self) -> Decision | None:
        """With the default positive class named, so that it is the same on any of the rows."""
        if self.decision is None:
            return None
        code = self.decision.positive_code(self._classes, _sizes(self.table))
        return replace(self.decision, positive=None if code is None else self._classes[code])


def _effort(seconds: float) -> float:
    """Past the usual limit it grows more slowly than the time, so that more steps can finish."""
    times = seconds / USUAL_SECONDS
    return min(max(min(times, times**0.5), 0.1), 10)


def _decision(table: Table, deciding: dict[str, Any], card: dict[str, Any]) -> Decision | None:
    if isinstance(table.target, NumericColumn):
        if given := [name for name, value in (deciding | card).items() if value is not None]:
            raise InputError(
                f"{option(given[0])} needs classes, but {quoted(table.target.name)} is taken as a "
                f"number. {option('task', 'classification')} takes classes."
            )
        return None
    classes = table.classes.categories
    if 2 * len(classes) > len(table) > 20:
        raise InputError(
            f"The target {quoted(table.classes.name)} of {table.source} has {len(classes):,} "
            f"values in {len(table):,} rows, so few rows share a class. Name a column of classes "
            f"with {option('target')}."
        )
    CardSettings.checked(table, **card)
    return Decision.checked(classes, _sizes(table), **deciding)


def _is_lopsided(table: Table, decision: Decision | None) -> bool:
    """Whether accuracy says little: one class matters more, or most rows are of one class."""
    if decision is None:
        return False
    sizes = _sizes(table)
    return decision != Decision() or bool(3 * sizes.max() > 2 * sizes.sum())


def _sizes(table: Table) -> Any:
    return np.bincount(table.classes.codes, table.weights, len(table.classes.categories))
