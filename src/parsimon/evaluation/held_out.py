"""The one held-out evaluation: learn on some rows and predict the others, fold by fold."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Table
from parsimon.deadline import NEVER, Deadline, Progress, no_progress
from parsimon.evaluation.splitting import Fold, Rows

Result = TypeVar("Result")


class HeldOut(Generic[Result]):
    """What a task gave on each fold. Results arrive one by one, so Ctrl-C keeps those done."""

    def __init__(self, folds: Sequence[Fold]) -> None:
        self.planned = list(folds)
        self.results: list[Result] = []

    @property
    def folds(self) -> list[Fold]:
        """Those that have a result."""
        return self.planned[: len(self.results)]

    @property
    def complete(self) -> bool:
        return len(self.results) == len(self.planned)

    @property
    def rows(self) -> Rows:
        """The rows that were tested, in the order of `gathered`."""
        return np.concatenate([fold.test for fold in self.folds])

    def gathered(self, part: Callable[[Result], Any] = np.asarray) -> NDArray[Any]:
        """The predictions for `rows`. `part` takes them from a result that holds more."""
        return np.concatenate([part(result) for result in self.results])

    def run(
        self,
        task: Callable[[Fold, Deadline], Result],
        deadline: Deadline = NEVER,
        *,
        at_least: int = 1,
        n_jobs: int | None = None,
        progress: Progress = no_progress,
    ) -> Self:
        """Run `at_least` folds, and more while time lasts. Each gets its share of the time left."""
        count, (workers, run_all) = len(self.planned), _runner(task, n_jobs)
        calls = (
            (fold, deadline.share(1 / -((started - count) // workers)))
            for started, fold in enumerate(deadline.while_time_lasts(self.planned, at_least))
        )
        progress(0.0, "")
        for result in run_all(calls):
            self.results.append(result)
            progress(len(self.results) / count, f"fold {len(self.results)} of {count}")
        return self


def cross_validate(
    learn_and_predict: Callable[[Table, Table, Deadline], Result],
    table: Table,
    folds: Sequence[Fold],
    deadline: Deadline = NEVER,
    **options: Any,
) -> HeldOut[Result]:
    """Call `learn_and_predict(train, test, deadline)` on each fold, as `HeldOut.run` does."""
    return HeldOut[Result](folds).run(
        partial(_on_tables, learn_and_predict, table), deadline, **options
    )


def _on_tables(
    learn_and_predict: Callable[[Table, Table, Deadline], Result],
    table: Table,
    fold: Fold,
    deadline: Deadline,
) -> Result:
    return learn_and_predict(table.take(fold.train), table.take(fold.test), deadline)


def _runner(
    task: Callable[..., Result], n_jobs: int | None
) -> tuple[int, Callable[[Iterable[tuple[Any, ...]]], Iterator[Result]]]:
    """How many calls of `task` run at once, and what runs them, drawing each as it is needed."""
    if n_jobs in (None, 1) and "joblib" not in sys.modules:  # so no cluster has been chosen
        return 1, lambda calls: (task(*call) for call in calls)
    from joblib import Parallel, delayed, effective_n_jobs

    parallel = Parallel(n_jobs, return_as="generator", pre_dispatch="n_jobs", batch_size=1)
    return effective_n_jobs(n_jobs), lambda calls: parallel(delayed(task)(*call) for call in calls)
