"""The steps of the report, the most needed first, each with its own share of the time."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from parsimon.data.table import Table
from parsimon.deadline import Deadline, Progress, no_progress
from parsimon.evaluation.model_scores import Evaluation, evaluate_model
from parsimon.evaluation.splitting import Fold
from parsimon.evaluation.validation import cross_validate, decline_notices
from parsimon.learners.leaks import Leak, find_leaks
from parsimon.models.model import Model
from parsimon.models.sharing import without_cells
from parsimon.report.study.alternatives import Alternative, try_alternatives
from parsimon.report.study.baselines import (
    Baseline,
    with_all_features,
    with_no_feature,
    with_random_features,
)
from parsimon.report.study.fitting import Answer, FoldFit, fit_fold
from parsimon.report.study.request import Request
from parsimon.report.study.stability import Stability, measure_stability
from parsimon.testors.running.workers import thread_count
from parsimon.wording import counted


class _Stage(NamedTuple):
    name: str
    share: float
    """The most that it may take of the time left."""
    done: float
    """About how far the work has come when it starts."""

    def start(self, deadline: Deadline, progress: Progress) -> Deadline:
        progress(self.done, self.name)
        return deadline.share(self.share)


_FIRST_FOLD = _Stage("choosing features and a model", 0.65, 0.0)
_OTHER_FOLDS = _Stage("testing on held-out rows", 0.85, 0.1)
_DOUBTS = _Stage("looking for leaks and for change over time", 0.5, 0.45)
_ALL_FEATURES = _Stage("trying all features", 0.6, 0.5)
_RANDOM_FEATURES = _Stage("trying random features", 0.4, 0.6)
_ALTERNATIVES = _Stage("trying replacements", 0.3, 0.75)
_STABILITY = _Stage("choosing again on halves of the rows", 0.9, 0.8)
_MARGIN = 1.2
"""A later fold may take so many times as long as the first."""


@dataclass
class Study:
    """All that the report shows. What Ctrl-C kept from being measured keeps its default."""

    answer: Answer
    leaks: list[Leak] = field(default_factory=list)
    decline: list[str] = field(default_factory=list)
    """A notice, if the latest rows score clearly worse."""
    all_features: Baseline | None = None
    random_features: Baseline | None = None
    alternatives: list[Alternative] = field(default_factory=list)
    stability: Stability = field(default_factory=Stability)
    test: Evaluation | None = None
    """On the user's own hold-out rows."""
    out_of_time: list[str] = field(default_factory=list)
    """What was being done, each time that a step's share ran out."""
    interrupted: bool = False

    @property
    def no_feature(self) -> Baseline:
        return with_no_feature(self.answer)

    @property
    def model(self) -> Model:
        """The model to hand over. One that learnt from a fold alone is partial."""
        model = self.answer.model
        return model if self.answer.is_cross_validated else replace(model, complete=False)

    @property
    def better_than_random(self) -> bool | None:
        """Whether random sets fall short of the whole interval. None if there was no choice."""
        answer, measure = self.answer, self.answer.request.deciding_measure
        own = measure.merit(answer.scores)
        random = self.random_features and self.random_features.mean(measure)
        if not own or random is None or len(answer.features) == len(answer.request.allowed):
            return None
        return measure.sign * random < own.low

    @property
    def doubts(self) -> list[str]:
        """Why the figures may not hold."""
        return [*(leak.notice(self.model.target.name) for leak in self.leaks), *self.decline]

    @property
    def notices(self) -> list[str]:
        answer = self.answer
        notices = [*answer.request.table.notices, *answer.model.notices, *answer.found.remarks]
        return list(dict.fromkeys([*notices, *(self.test.notices if self.test else ())]))

    @property
    def shared_notices(self) -> list[str]:
        """For the page and JSON, which others will see: none that quotes a cell."""
        table = self.answer.request.table
        classes = getattr(table.target, "categories", ())
        return without_cells(self.notices, (*table.names, self.model.target.name), classes)

    @property
    def partial(self) -> list[str]:
        """What rests on a sample, or was cut short."""
        return list(self._reasons())

    def _reasons(self) -> Iterator[str]:
        answer = self.answer
        if not answer.is_cross_validated:
            train, test = answer.source.fold
            yield (
                f"There was no time to cross-validate. The features and the model come from "
                f"{counted(len(train), 'row')}, and were tested on the other {len(test):,}."
            )
        yield from answer.found.notices
        if len(answer.source.fold.train) > (most := answer.request.most_rows):
            yield f"The model learnt from a sample of {most:,} rows."
        yield from (f"Time ran out while {step}." for step in self.out_of_time)
        if self.interrupted:
            yield "The run was interrupted, so its last steps are missing."


def study_table(
    request: Request,
    *,
    test: Table | None = None,
    n_jobs: int | None = None,
    progress: Progress = no_progress,
) -> Study:
    """The first fold gives a whole answer. From then on, Ctrl-C keeps what is done."""
    workers = 1 if n_jobs is None else thread_count(n_jobs)
    deadline = Deadline(request.seconds)
    first = fit_fold(request, request.folds[0], _FIRST_FOLD.start(deadline, progress), final=True)
    study = Study(Answer(request, first, [first]))
    if first.found.complete and not first.complete:
        study.out_of_time.append("learning the models")
    try:
        needed = _MARGIN * (request.seconds - deadline.left) * -(-len(request.folds) // workers)
        if first.complete and needed < _OTHER_FOLDS.share * deadline.left:
            share = _OTHER_FOLDS.start(deadline, progress)
            study.answer = _cross_validated(request, first, n_jobs, share) or study.answer
        _doubt(study, _DOUBTS.start(deadline, progress))
        _compare(study, n_jobs, deadline, progress)
        _vary(study, n_jobs, deadline, progress)
    except KeyboardInterrupt:
        study.interrupted = True
    if test is not None:
        study.test = evaluate_model(study.answer.model, test)
    return study


def _cross_validated(
    request: Request, first: FoldFit, n_jobs: int | None, deadline: Deadline
) -> Answer | None:
    """From all the rows. None if any fold was cut short, and so would stand for another method."""
    everything = Fold(np.arange(len(request.table)), np.arange(0))

    def fit(fold: Fold, _share: Deadline) -> FoldFit:
        return fit_fold(request, fold, deadline, final=not len(fold.test))

    fits = list(cross_validate(fit, [everything, *request.folds[1:]], deadline, n_jobs=n_jobs))
    if sum(each.complete for each in fits) < len(request.folds):
        return None
    return Answer(request, fits[0], [first, *fits[1:]])


def _doubt(study: Study, deadline: Deadline) -> None:
    answer, request = study.answer, study.answer.request
    study.leaks = find_leaks(request.table.select(request.allowed), answer.features, deadline)
    again = answer.learner(answer.model.kind, answer.features)
    study.decline = decline_notices(
        again, request.table, answer.scores, request.named_decision, deadline
    )
    if deadline.passed:
        study.out_of_time.append(_DOUBTS.name)


def _compare(study: Study, n_jobs: int | None, deadline: Deadline, progress: Progress) -> None:
    answer, late = study.answer, study.out_of_time
    study.all_features = with_all_features(answer, n_jobs, _ALL_FEATURES.start(deadline, progress))
    if not study.all_features.complete:
        late.append(f"{_ALL_FEATURES.name}, which may do better than is shown")
    share = _RANDOM_FEATURES.start(deadline, progress)
    study.random_features = with_random_features(answer, n_jobs, share)
    if not study.random_features.complete:
        late.append(_RANDOM_FEATURES.name)


def _vary(study: Study, n_jobs: int | None, deadline: Deadline, progress: Progress) -> None:
    answer, late = study.answer, study.out_of_time
    share = _ALTERNATIVES.start(deadline, progress)
    study.alternatives = try_alternatives(answer, n_jobs, share)
    if share.passed:
        late.append(_ALTERNATIVES.name)
    share = _STABILITY.start(deadline, progress)
    study.stability = measure_stability(answer.request, len(answer.features), n_jobs, share)
    if not study.stability.complete:
        late.append(f"{_STABILITY.name}, after {counted(study.stability.resamples, 'resample')}")
