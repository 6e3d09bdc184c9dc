"""The whole way from a table to a model, and how well that way does on rows it has not seen."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from parsimon.data.table import Table
from parsimon.deadline import Deadline, Progress, no_progress
from parsimon.errors import InputError
from parsimon.evaluation.held_out import cross_validate
from parsimon.evaluation.scores import NumberScores, Scores, score, score_numbers
from parsimon.evaluation.splitting import folds_of, targets_of
from parsimon.models.decisions import Decision
from parsimon.models.interruption import Interrupted
from parsimon.models.model import ClassModel, Model


class Validation(NamedTuple):
    scores: Scores | NumberScores
    folds: int
    complete: bool
    """False if a time limit cut the learning short in some fold."""


@dataclass(frozen=True)
class Procedure:
    learner: Callable[..., Model]
    """One of `learning/`."""
    parameters: dict[str, Any]
    """Its keywords."""
    selector: Callable[[Table], tuple[str, ...]] | None = None
    """Gives the few features to learn from."""

    def fit(self, table: Table, progress: Progress = no_progress) -> Model:
        parameters = self.parameters
        if self.selector is not None:
            chosen = self.selector(table)
            if not chosen:
                raise InputError("The selection kept no feature. Learn from all, without --select.")
            ignore = tuple(name for name in table.names if name not in chosen)
            parameters = parameters | {"ignore": ignore, "keep": chosen}
        try:
            return replace(
                self.learner(table, progress=progress, **parameters), parameters=parameters
            )
        except Interrupted as interruption:
            raise Interrupted(replace(interruption.model, parameters=parameters)) from None

    def validate(
        self, table: Table, folds: int, decision: Decision | None, progress: Progress = no_progress
    ) -> Validation:
        """Repeat all of `fit` inside each fold. `decision` prices the errors of a class model."""
        seed = self.parameters.get("random_state", 0)
        if not (planned := folds_of(table, folds, seed)):
            raise InputError(f"There are too few rows in {table.source} to cross-validate.")
        held_out = cross_validate(self._predictions, table, planned, progress=progress)
        true, predicted = targets_of(table)[held_out.rows], held_out.gathered(lambda each: each[0])
        scores: Scores | NumberScores
        if decision is None:
            scores = score_numbers(true, predicted)
        else:
            shares = held_out.gathered(lambda each: each[1])
            scores = score(true, predicted, table.classes.categories, None, shares, decision)
        return Validation(scores, len(held_out.folds), all(each[2] for each in held_out.results))

    def _predictions(self, train: Table, test: Table, _deadline: Deadline) -> tuple[Any, Any, bool]:
        model = self.fit(train)
        test = model.conformed(test)
        shares = model.probabilities(test) if isinstance(model, ClassModel) else None
        return model.predict(test), shares, model.complete
