"""The lazy result of `typical_testors`, `minimal_keys` and `minimal_hitting_sets`."""

import warnings
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from parsimon.deadline import Deadline, working_time
from parsimon.errors import InputError, check_number
from parsimon.io.families import write_family
from parsimon.jit.bits import Words
from parsimon.storage.atomic import PathLike
from parsimon.storage.partial import kept_beside
from parsimon.testors.matrix.basic_matrix import BasicMatrix
from parsimon.testors.options import SearchOptions
from parsimon.testors.running.checkpoint import Checkpoint
from parsimon.testors.running.jobs import trivial_parts
from parsimon.testors.running.outputs import write_sets
from parsimon.testors.running.run import Run, Wanted, owning_files
from parsimon.testors.running.set_text import named_sets
from parsimon.testors.running.workers import thread_count
from parsimon.testors.sampling.drawing import MOST_DRAWS, draw_sets
from parsimon.testors.sampling.estimator import Estimator
from parsimon.testors.summary import Summary, SummaryEstimate, core_of
from parsimon.wording import option

_SECONDS_OF_AN_ESTIMATE, _MOST_SECONDS = 4.0, 30.0
"""Planned, and allowed to the passes of a very deep tree, which overrun their plan."""
_SECONDS_FOR_A_WHOLE_MATRIX = 5.0
"""After a search that made do with a part of it."""


class Source(Protocol):
    """Where the rows to hit come from: a table or a family of sets."""

    @property
    def names(self) -> Sequence[Hashable]: ...

    @property
    def notices(self) -> tuple[str, ...]: ...

    @property
    def part_of_search(self) -> bool:
        """Whether the time to make the matrix counts in `search_seconds`."""

    def matrix(
        self, options: SearchOptions, checkpoint: Checkpoint | None = None, may_skip: bool = False
    ) -> BasicMatrix:
        """With `may_skip` only the sets are wanted, so it may leave them to a direct search."""


class MinimalSets:
    """All typical testors, or minimal hitting sets. Nothing is searched until it is asked for.

    Iterating gives tuples of names in column order. No set is stored, so each pass searches anew.
    """

    def __init__(self, source: Source, options: SearchOptions) -> None:
        self._source, self.options = source, options
        self._matrix: BasicMatrix | None = None
        self._whole: BasicMatrix | None = None
        """One that is right for all the sets, and not only for the first `limit`."""
        self._estimator: Estimator | None = None
        self._owes_weights, self.seed = False, 0
        self._latest: Summary | None = None
        self._settled: Wanted | None = None
        self.written_to: PathLike | None = None

    def __iter__(self) -> Iterator[tuple[Hashable, ...]]:
        for bundles in self.bundles():
            yield from named_sets(bundles, self._source.names)
        if not self.complete and self._latest and self._latest.count != self.options.limit:
            warnings.warn("The time limit ended the search: some sets are missing.", stacklevel=2)

    def __repr__(self) -> str:
        if self._latest is None:
            return f"<minimal sets of {len(self._source.names)} items, not yet searched>"
        return (
            f"<{'' if self._latest.complete else 'at least '}{self._latest.count:,} minimal sets>"
        )

    def bundles(self) -> Iterator[Words]:
        """The sets in the search's own packed form (see `problem`). For use within parsimon."""
        return self._search(Wanted(bundles=True))

    def count(self) -> int:
        """How many sets there are. Warns if a limit made that a lower bound."""
        summary = self.result(Wanted())
        if not summary.complete:
            warnings.warn("A limit ended the search: the count is partial.", stacklevel=2)
        return summary.count

    def summary(self, *, details: bool = True) -> Summary:
        """The count and, with `details`, the sizes, the core, the weights and the shortest sets."""
        return self.result(Wanted(details))

    def write(self, path: PathLike, *, details: bool = True) -> Summary:
        """Write one set a line, tab-separated and quoted by CSV rules. "-" is standard output."""
        summary = self.result(Wanted(details, file=path))
        for notice in kept_beside(path, self.written_to or path):
            warnings.warn(notice, stacklevel=2)
        return summary

    def write_parts(self, folder: PathLike, *, details: bool = True) -> Summary:
        """Let the workers write the sets, as files part-000000.txt and on in a shared folder."""
        return self.result(Wanted(details, folder=folder))

    def write_matrix(self, path: PathLike) -> str:
        """Write the basic matrix as lines of column numbers. Returns the file of their names."""
        matrix = self._source.matrix(replace(self.options, limit=None, max_size=None))
        self._matrix = self._whole = _finished(matrix)
        write_family(path, matrix.rows, matrix.columns)
        write_sets(names := f"{path}.names", ([name] for name in self._source.names))
        return names

    def estimate(
        self, *, time_limit: float | None = None, random_state: int | None = 0
    ) -> SummaryEstimate:
        """The count, the sizes and the weights, with 95% intervals, from a sample of the search.

        It takes a few seconds, or is sharper for a `time_limit`, by default the search's own.
        """
        limit = self.options.time_limit if time_limit is None else time_limit
        options, deadline = replace(self.options, time_limit=limit), Deadline(limit)
        seed = _checked_seed(random_state)
        rows = _finished(self._whole_matrix(options)).rows
        self._estimator = Estimator(rows, self._source.names, options)
        if limit is None:  # a fixed amount, so that a seed repeats it on any number of cores
            self._estimator.run(_SECONDS_OF_AN_ESTIMATE, 1, seed, Deadline(_MOST_SECONDS))
        else:
            self._estimator.run(limit, thread_count(options.n_jobs), seed, deadline)
        if (estimate := self._estimator.result()) is None:
            raise InputError("The time limit ended before the estimate was made. Raise it.")
        return estimate

    def quick_estimate(self, seconds: float, deadline: Deadline) -> SummaryEstimate | None:
        """For a search that is long or cut short. None if the matrix is not to be had quickly."""
        limit = min(_SECONDS_FOR_A_WHOLE_MATRIX, max(deadline.left, 0))
        options = replace(self.options, time_limit=limit, progress=None, client=None)
        if not self._estimator and (matrix := self._whole_matrix(options)).is_built:
            self._estimator = Estimator(matrix.rows, self._source.names, options)
            self._estimator.run(seconds, 1, self.seed, deadline)
        return self._estimator.result() if self._estimator else None

    def sample(self, n: int, *, random_state: int | None = None) -> list[tuple[Hashable, ...]]:
        """`n` different sets, as good as uniform, in random order. All, if there are no more."""
        check_number(option("n", flag="--sample"), n, 1, MOST_DRAWS, whole=True)
        seed, deadline = _checked_seed(random_state), Deadline(self.options.time_limit)
        rows, names = _finished(self._whole_matrix(self.options)).rows, self._source.names
        sets = draw_sets(rows, int(n), self.options, seed, deadline)
        return [tuple(names[column] for column in each) for each in sets]

    def _whole_matrix(self, options: SearchOptions) -> BasicMatrix:
        matrix = self._whole or self._source.matrix(replace(options, limit=None))
        if matrix.is_built:
            self._matrix, self._whole = self._matrix or matrix, matrix
        return matrix

    @property
    def complete(self) -> bool:
        """Whether the latest search found every set. With a limit and none yet, this counts."""
        if self._latest is not None:
            return self._latest.complete
        unlimited = self.options.limit is None and self.options.time_limit is None
        return unlimited or self.result(Wanted()).complete

    @property
    def so_far(self) -> Summary:
        """What the latest search found, even if Ctrl-C ended it.

        The first sets are not typical of all, so they tell neither the core nor the weights.
        """
        summary, limit = self._latest or Summary(0, complete=False), self.options.time_limit
        if summary.complete:
            return summary
        if self._owes_weights:
            self._owes_weights = False
            if limit is None or not self._settled or summary.count == self.options.limit:
                self.quick_estimate(1.0, Deadline(_SECONDS_FOR_A_WHOLE_MATRIX))
            else:
                seconds = min(max(limit / 5, 0.1), 2.0)
                self.quick_estimate(seconds, Deadline(seconds))
        estimate = self._estimator.result(summary.count) if self._estimator else None
        core = (
            core_of(whole.rows, self._source.names, self.options.margin)
            if (whole := self._whole)
            else None
        )
        weights = estimate.weights if estimate else {}
        return replace(summary, core=core, weights=weights, estimate=estimate)

    @property
    def basic_matrix(self) -> BasicMatrix:
        if self._matrix is None:
            self._matrix = self._source.matrix(self.options, may_skip=True)
        return self._matrix

    @property
    def has_matrix(self) -> bool:
        return self._matrix is not None

    @property
    def notices(self) -> tuple[str, ...]:
        """What was done to the data, and which pairs were left out."""
        return self._source.notices + self.basic_matrix.notices

    def result(self, wanted: Wanted) -> Summary:
        """Search, unless that is done already. For use within parsimon."""
        known = self._settled is not None and self._settled.details >= wanted.details
        # With a checkpoint, asking again goes on from where a time limit stopped.
        if wanted.sets or not known or (self.options.checkpoint and not self.complete):
            for _ in self._search(wanted):
                pass
        return self.so_far

    def _search(self, wanted: Wanted) -> Iterator[Words]:
        options, names, run = self.options, self._source.names, None
        started, deadline = working_time(), Deadline(options.time_limit)
        try:
            with owning_files(names, options, wanted) as checkpoint:
                trivial_parts()
                if checkpoint or self._matrix is None or not self._matrix.complete:
                    self._matrix = self._source.matrix(options, checkpoint, may_skip=True)
                started = started if self._source.part_of_search else working_time()
                if self._matrix.complete:
                    if self._matrix.is_built and self._matrix.tasks is None:
                        self._whole = self._matrix
                    options = replace(options, margin=min(options.margin, len(names) + 1))
                    run = Run(self._matrix, names, options, wanted, checkpoint)
                    yield from run.steps(deadline)
        except KeyboardInterrupt:
            self._record(run, started, wanted, settled=False)
            raise
        self._record(run, started, wanted, settled=True)

    def _record(self, run: Run | None, started: float, wanted: Wanted, *, settled: bool) -> None:
        summary = run.summary() if run else Summary(0, complete=False)
        self._latest = replace(summary, search_seconds=working_time() - started)
        self._settled = wanted if settled else None
        self.written_to = run.written_to if run else None
        self._owes_weights = wanted.details and run is not None


def _finished(matrix: BasicMatrix) -> BasicMatrix:
    if not matrix.complete:
        raise InputError("The time limit ended before the basic matrix was built. Raise it.")
    if matrix.direct:
        raise InputError(
            f"With {option('separate')} there is no basic matrix to write, estimate or sample from."
        )
    return matrix


def _checked_seed(seed: int | None) -> int | None:
    if seed is not None:
        check_number(option("random_state"), seed, 0, whole=True)
    return None if seed is None else int(seed)
