"""The lazy result of `typical_testors`, `minimal_keys` and `minimal_hitting_sets`."""

import warnings
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from parsimon.deadline import Deadline, working_time
from parsimon.errors import InputError
from parsimon.jit.bits import Words
from parsimon.storage.atomic import PathLike
from parsimon.storage.partial import kept_beside
from parsimon.testors.estimate import Estimate, estimate_search
from parsimon.testors.matrix.basic_matrix import BasicMatrix, trusted_tasks
from parsimon.testors.options import SearchOptions
from parsimon.testors.parts import make_parts, plan_parts
from parsimon.testors.running.checkpoint import Checkpoint
from parsimon.testors.running.jobs import trivial_parts
from parsimon.testors.running.run import Run, Wanted, owning_files
from parsimon.testors.running.set_text import named_sets
from parsimon.testors.summary import Summary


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
        self, options: SearchOptions, checkpoint: Checkpoint | None = None
    ) -> BasicMatrix: ...


class MinimalSets:
    """All typical testors, or minimal hitting sets. Nothing is searched until it is asked for.

    Iterating gives tuples of names in column order. No set is stored, so each pass searches anew.
    """

    def __init__(self, source: Source, options: SearchOptions) -> None:
        self._source, self._options = source, options
        self._matrix: BasicMatrix | None = None
        self._latest: Summary | None = None
        self._settled: Wanted | None = None
        self.written_to: PathLike | None = None

    def __iter__(self) -> Iterator[tuple[Hashable, ...]]:
        for bundles in self.bundles():
            yield from named_sets(bundles, self._source.names)
        if not self.complete and self.so_far.count != self._options.limit:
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

    def estimate(self) -> Estimate:
        """Sample the default search's tree for a few seconds."""
        options = replace(self._options, limit=None)
        if self._matrix is None or trusted_tasks(self._matrix) is not None:
            self._matrix = self._source.matrix(options)
        matrix = self._matrix
        if not matrix.complete:
            raise InputError("The time limit ended before the basic matrix was built. Raise it.")
        margin = min(options.margin, matrix.columns + 1)
        parts = make_parts(matrix.rows, plan_parts(matrix.rows, margin), options.max_size, margin)
        return estimate_search(parts, self._source.names, options.max_size)

    @property
    def complete(self) -> bool:
        """Whether the latest search found every set. With a limit and none yet, this counts."""
        if self._latest is not None:
            return self._latest.complete
        unlimited = self._options.limit is None and self._options.time_limit is None
        return unlimited or self.result(Wanted()).complete

    @property
    def so_far(self) -> Summary:
        """What the latest search found, even if Ctrl-C ended it."""
        return self._latest or self._nothing()

    @property
    def basic_matrix(self) -> BasicMatrix:
        if self._matrix is None:
            self._matrix = self._source.matrix(self._options)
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
        if wanted.sets or not known or (self._options.checkpoint and not self.complete):
            for _ in self._search(wanted):
                pass
        return self.so_far

    def _search(self, wanted: Wanted) -> Iterator[Words]:
        options, names, run = self._options, self._source.names, None
        started, deadline = working_time(), Deadline(options.time_limit)
        try:
            with owning_files(names, options, wanted) as checkpoint:
                trivial_parts()
                if checkpoint or self._matrix is None or not self._matrix.complete:
                    self._matrix = self._source.matrix(options, checkpoint)
                started = started if self._source.part_of_search else working_time()
                if self._matrix.complete:
                    options = replace(options, margin=min(options.margin, len(names) + 1))
                    run = Run(self._matrix, names, options, wanted, checkpoint)
                    yield from run.steps(deadline)
        except KeyboardInterrupt:
            self._record(run, started, None)
            raise
        self._record(run, started, wanted)

    def _record(self, run: Run | None, started: float, settled: Wanted | None) -> None:
        summary = run.summary() if run else self._nothing()
        self._latest = replace(summary, search_seconds=working_time() - started)
        self._settled, self.written_to = settled, run and run.written_to

    def _nothing(self) -> Summary:
        return Summary(0, complete=False, weights=dict.fromkeys(self._source.names, 0.0))
