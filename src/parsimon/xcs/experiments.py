"""Many seeds, for each of several values of a setting, and their mean curves."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import Progress, no_progress
from parsimon.errors import InputError, check_number, with_python_scalars
from parsimon.storage.atomic import PathLike, naming_write_errors
from parsimon.wording import option
from parsimon.xcs.checkpoints import go_with_checkpoint
from parsimon.xcs.runs import RunLimits, XCSRun
from parsimon.xcs.settings import value_text

MakeRun = Callable[[int | None, dict[str, Any]], XCSRun]
"""From a seed and the changes to the settings."""

SHARES = ("accuracy", "generality", "optimal")
"""The fields of a curve that lie from 0 to 1."""

_CONFIDENCE = 0.95
_LISTS = (list, tuple, range, np.ndarray)


class RunOutcome(NamedTuple):
    """What is kept of a run. `solve` with its seed makes the whole of it again."""

    seed: int
    solved_at: int | None
    trials: int
    seconds: float
    complete: bool
    curve: list[Any]


class Variant(NamedTuple):
    """The runs with one value for each setting that is compared."""

    values: dict[str, Any]
    runs: list[RunOutcome]

    def __str__(self) -> str:
        return f"{self.name or 'XCS'}: {self.solved} of {len(self.runs)} solved"

    @property
    def name(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.values.items())

    @property
    def solved(self) -> int:
        return sum(run.solved_at is not None for run in self.runs)

    @property
    def solved_at(self) -> float | None:
        """The median, or None unless most runs were solved."""
        times = [np.inf if run.solved_at is None else run.solved_at for run in self.runs]
        return float(np.median(times)) if 2 * self.solved > len(times) else None

    @property
    def curve(self) -> list[dict[str, float]]:
        """For each check that all runs made, each field's mean, `NAME_low` and `NAME_high`."""
        count, columns = min(len(run.curve) for run in self.runs), dict[str, Any]()
        for name, first in self.runs[0].curve[0]._asdict().items() if count else ():
            if first is not None:
                values = [[getattr(e, name) for e in run.curve[:count]] for run in self.runs]
                bounds = (0, 1) if name in SHARES else (-np.inf, np.inf)
                band = np.clip(mean_with_band(np.array(values)), *bounds).tolist()
                columns |= dict(zip((name, f"{name}_low", f"{name}_high"), band, strict=True))
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def mean_with_band(values: NDArray[Any]) -> NDArray[np.float64]:
    """The mean of the rows, and Student's 95% confidence band round it. One row has no width."""
    from scipy.special import stdtrit

    mean, count, margin = values.mean(axis=0), len(values), 0
    if count > 1:
        margin = stdtrit(count - 1, (1 + _CONFIDENCE) / 2) * values.std(axis=0, ddof=1) / count**0.5
    return np.array([mean, mean - margin, mean + margin])


def asks_for_several(runs: int | None, changes: dict[str, Any]) -> bool:
    return runs is not None or any(isinstance(each, _LISTS) for each in changes.values())


def check_jobs(n_jobs: int | None) -> None:
    if n_jobs not in (None, -1):
        check_number(option("n_jobs"), n_jobs, 1, 1024, whole=True)


class RunSet:
    """Each variant runs the same seeds, from `seed` or 0 upwards. It outlives Ctrl-C."""

    def __init__(
        self, make: MakeRun, changes: dict[str, Any], runs: int | None, seed: int | None
    ) -> None:
        check_number(option("runs"), runs := 1 if runs is None else runs, 1, 100_000, whole=True)
        lists = {name: each for name, each in changes.items() if isinstance(each, _LISTS)}
        rows = [dict(zip(lists, row, strict=True)) for row in product(*lists.values())]
        if not rows:
            raise InputError("A list of values to compare must not be empty.")
        self._changes = [with_python_scalars(changes | row) for row in rows]
        self._make, first = make, seed or 0
        self.problem = [make(first, each).problem for each in self._changes][-1]  # checks them all
        self._seeds = range(first, first + runs)
        self._variants = [
            Variant({name: _shown(each[name]) for name in lists}, []) for each in self._changes
        ]

    def __str__(self) -> str:
        return "\n".join(map(str, self.variants))

    @property
    def variants(self) -> list[Variant]:
        return [each for each in self._variants if each.runs]

    @property
    def complete(self) -> bool:
        finished = sum(run.complete for each in self._variants for run in each.runs)
        return finished == len(self._seeds) * len(self._variants)

    def rows(self) -> list[dict[str, Any]]:
        """A row for each check of each run, as for a data frame."""
        return [row for each in self.variants for row in tidy_rows(each)]

    def go(
        self,
        limits: RunLimits,
        folder: PathLike | None,
        n_jobs: int | None,
        progress: Progress = no_progress,
    ) -> None:
        """Runs go on once solved, so that all curves are as long. `folder` is for checkpoints."""
        from joblib import Parallel, delayed

        check_jobs(n_jobs)
        limits = replace(limits, stop_when_solved=False)
        # One trial here compiles what each worker would otherwise compile for itself.
        self._make(0, self._changes[0]).go(replace(limits, trials=1, condense=0))
        if folder is not None:
            with naming_write_errors(folder := Path(folder).absolute()):
                folder.mkdir(exist_ok=True)
        jobs = list(product(self._seeds, range(len(self._variants))))
        outcomes = Parallel(n_jobs=n_jobs or -1, return_as="generator", batch_size=1)(
            delayed(_outcome)(
                self._make,
                seed,
                self._changes[at],
                limits,
                folder and Path(folder, f"variant-{at + 1}-seed-{seed}.json"),
            )
            for seed, at in jobs
        )
        for done, outcome in enumerate(outcomes):
            self._variants[jobs[done][1]].runs.append(outcome)
            progress((done + 1) / len(jobs), f"{done + 1:,} of {len(jobs):,} runs")


def variants_of(found: RunSet | XCSRun) -> list[Variant]:
    return found.variants if isinstance(found, RunSet) else [Variant({}, [_outcome_of(found)])]


def _outcome_of(run: XCSRun) -> RunOutcome:
    return RunOutcome(*(getattr(run, name) for name in RunOutcome._fields))


def tidy_rows(variant: Variant) -> Iterator[dict[str, Any]]:
    for run in variant.runs:
        yield from (variant.values | {"seed": run.seed} | each._asdict() for each in run.curve)


def _outcome(
    make: MakeRun, seed: int, changes: dict[str, Any], limits: RunLimits, path: Path | None
) -> RunOutcome:
    run = make(seed, changes)
    go_with_checkpoint(run, path, limits)
    return _outcome_of(run)


def _shown(value: Any) -> Any:
    return value_text(value) if callable(value) else value
