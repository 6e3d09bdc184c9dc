"""What a report is asked, checked before any work."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from parsimon.data.columns import feature_names
from parsimon.data.encoded import EncodedTable
from parsimon.data.table import NumericColumn, Table
from parsimon.deadline import Deadline
from parsimon.errors import InputError, check_number
from parsimon.evaluation.scores import NumberScores, Scores, score, score_numbers
from parsimon.evaluation.splitting import (
    Fold,
    Groups,
    Rows,
    group_codes,
    groups_of,
    make_folds,
    targets_of,
)
from parsimon.feature_selection.settings import SelectionSettings
from parsimon.io.learnt.new_rows import read_like
from parsimon.models.decisions import Decision
from parsimon.testors.selection.terms import Terms
from parsimon.wording import as_names, listed, option, quoted

USUAL_SECONDS = 60.0
"""The time limit at which searches and samples have the selector's default size."""

_FOLDS, _MOST_ROWS = 5, 300_000
_SCORINGS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "roc_auc": "AUC",
    "neg_log_loss": "log loss",
    "r2": "R²",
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
    group: str | None
    groups: Groups
    folds: list[Fold]
    seconds: float
    """What these checks have left of the time limit."""

    @classmethod
    def checked(
        cls,
        table: Table,
        settings: SelectionSettings,
        *,
        group: str | None = None,
        seconds: float = USUAL_SECONDS,
        **deciding: Any,
    ) -> Self:
        """`group` names the column of subjects. `deciding` holds keywords of `Decision.checked`."""
        check_number(option("time_limit"), seconds, 0, above=True)
        deadline = Deadline(seconds)
        decision, groups = _decision(table, deciding), _groups(table, group)
        ignore = (*as_names(settings.encoding.get("ignore", ())), *[group] * (group is not None))
        encoding = {**settings.encoding, "ignore": ignore}
        settings = replace(settings, encoding=encoding, effort=_effort(seconds))
        folds = make_folds(targets_of(table), groups, _FOLDS, settings.seed)
        encoded = settings.encode(table)
        table = replace(table, notices=(*table.notices, *settings.columns(table).notices))
        if settings.scoring is None and _is_lopsided(table, decision):
            settings = replace(settings, scoring="balanced_accuracy")
        settings = settings.settled(table)
        request = cls(
            table,
            settings,
            encoded,
            decision,
            group,
            groups,
            folds,
            max(deadline.left, seconds / 2),
        )
        if not request.allowed:
            raise InputError(f"{option('forbid')} leaves no feature to choose from. Allow more.")
        if not folds:
            units = "rows" if groups is None else "groups"
            needed = f"two classes with two or more {units} each" if decision else f"more {units}"
            raise InputError(f"No rows of {table.source} can be held out: that takes {needed}.")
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
        return _SCORINGS.get(self.settings.scoring, "score")

    def scores(self, rows: Rows, predicted: Any, probabilities: Any) -> Scores | NumberScores:
        true, groups = targets_of(self.table)[rows], groups_of(self.groups, rows)
        if self.named_decision is None:
            return score_numbers(true, predicted, groups)
        classes = self.table.classes.categories
        return score(true, predicted, classes, groups, probabilities, self.named_decision)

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
        code = self.decision.positive_code(self._classes, np.bincount(self.table.classes.codes))
        return replace(self.decision, positive=None if code is None else self._classes[code])


def _effort(seconds: float) -> float:
    """Past the usual limit it grows more slowly than the time, so that more steps can finish."""
    times = seconds / USUAL_SECONDS
    return min(max(min(times, times**0.5), 0.1), 10)


def _decision(table: Table, deciding: dict[str, Any]) -> Decision | None:
    if isinstance(table.target, NumericColumn):
        if given := [name for name, value in deciding.items() if value is not None]:
            raise InputError(
                f"{option(given[0])} needs classes, but {quoted(table.target.name)} is taken as a "
                f"number. {option('task', 'classification')} takes classes."
            )
        return None
    classes, sizes = table.classes.categories, np.bincount(table.classes.codes)
    if 2 * len(classes) > len(table) > 20:
        raise InputError(
            f"The target {quoted(table.classes.name)} of {table.source} has {len(classes):,} "
            f"values in {len(table):,} rows, so few rows share a class. Name a column of classes "
            f"with {option('target')}."
        )
    return Decision.checked(classes, sizes, **deciding)


def _is_lopsided(table: Table, decision: Decision | None) -> bool:
    """Whether accuracy says little: one class matters more, or most rows are of one class."""
    if decision is None:
        return False
    most = np.bincount(table.classes.codes).max()
    return decision != Decision() or bool(3 * most > 2 * len(table))


def _groups(table: Table, group: str | None) -> Groups:
    if group is None:
        return None
    [column] = table.select(feature_names(group, table, option("group"))).features
    return group_codes([text or None for text in column.texts()], len(table))
