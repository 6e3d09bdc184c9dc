"""Minimal functional dependencies: the typical testors when each column in turn is the class."""

import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.encoded import EncodedTable, MissingRule
from parsimon.data.table import MISSING
from parsimon.deadline import Deadline, Progress
from parsimon.testors.matrix.basic_matrix import BasicMatrix, NothingDiffersError
from parsimon.testors.matrix.objects import feature_codes
from parsimon.testors.matrix.repeats import first_equal_rows
from parsimon.testors.matrix.sources import TableSource
from parsimon.testors.options import SearchOptions
from parsimon.testors.running.run import Run, Wanted
from parsimon.testors.running.set_text import named_sets
from parsimon.testors.summary import Summary

_OF_A_CONSTANT = Summary(1, True, by_size={0: 1}, shortest=((),), shortest_found=((),))


class Dependency(NamedTuple):
    """Rows that agree in the `determinants` agree in the `dependent`. A constant has none."""

    determinants: tuple[str, ...]
    dependent: str


def minimal_dependencies(
    table: Any,
    *,
    ignore: Iterable[str] = (),
    missing: MissingRule = "value",
    max_size: int | None = None,
    limit: int | None = None,
    time_limit: float | None = None,
    n_jobs: int | None = None,
    progress: Progress | None = None,
) -> "Dependencies":
    """For each column, all the sets of other columns that determine it with none to spare.

    The arguments are those of `minimal_keys`. `max_size` bounds the number of determinants.
    """
    from parsimon.io.reading import encode_exactly  # slow to load

    options = SearchOptions(max_size, limit, time_limit, n_jobs=n_jobs, progress=progress)
    return Dependencies(encode_exactly(table, ignore=ignore, missing=missing), options)


class Dependencies:
    """Iterating searches anew, and gives each `Dependency`, in the order of the dependents."""

    def __init__(self, table: EncodedTable, options: SearchOptions) -> None:
        self._table, self._options, self.notices = table, options, table.notices
        self.by_column: dict[str, Summary] = {}
        """What the latest search found, for each column that it reached."""
        self.complete = False
        """Whether the latest search found every dependency."""

    def __iter__(self) -> Iterator[Dependency]:
        yield from self.search(listed=True)
        if not self.complete and self.found != self._options.limit:
            warnings.warn("The time limit ended the search: some are missing.", stacklevel=2)

    def count(self) -> int:
        """How many there are. Warns if a limit made that a lower bound."""
        deque(self.search(listed=False), 0)
        if not self.complete:
            warnings.warn("A limit ended the search: the count is partial.", stacklevel=2)
        return self.found

    @property
    def found(self) -> int:
        return sum(summary.count for summary in self.by_column.values())

    def search(self, *, listed: bool) -> Iterator[Dependency]:
        """Fill `by_column`, and give the dependencies if `listed`. For use within parsimon."""
        self.by_column, self.complete = {}, False
        deadline, names = Deadline(self._options.time_limit), self._table.names
        cells = feature_codes(self._table)
        for at, name in enumerate(names):
            if deadline.passed or self.found == self._options.limit:
                return
            if (known := cells[at][self._known(cells[at])]).size == 0 or (known == known[0]).all():
                self.by_column[name] = _OF_A_CONSTANT
                yield from [Dependency((), name)] * listed
                continue
            options, others = self._options_at(at, deadline), names[:at] + names[at + 1 :]
            matrix = self._matrix_of(at, cells, options)
            if matrix is None or not matrix.complete:
                self.by_column[name] = Summary(0, complete=matrix is None)
                continue
            run = Run(matrix, others, options, Wanted(details=True, bundles=listed), None)
            try:
                for bundles in run.steps(deadline):
                    yield from (Dependency(each, name) for each in named_sets(bundles, others))  # type: ignore[arg-type]
            finally:
                self.by_column[name] = run.summary()
        self.complete = all(summary.complete for summary in self.by_column.values())

    def _known(self, codes: NDArray[np.int32]) -> NDArray[np.bool_] | slice:
        return codes != MISSING if self._table.missing == "ignore" else slice(None)

    def _options_at(self, at: int, deadline: Deadline) -> SearchOptions:
        options, names = self._options, self._table.names

        def progress(share: float, state: str) -> None:
            if options.progress:
                options.progress((at + share) / len(names), f"{names[at]}: {state}")

        return replace(
            options,
            limit=options.limit and options.limit - self.found,
            time_limit=deadline.as_limit(),
            progress=options.progress and progress,
        )

    def _matrix_of(
        self, at: int, cells: NDArray[np.int32], options: SearchOptions
    ) -> BasicMatrix | None:
        """None if two rows differ in this column alone, so that it depends on nothing."""
        table, rows = self._table, self._known(cells[at])
        labels = cells[at, rows] - cells[at, rows].min()
        if (labels[first_equal_rows(np.delete(cells[:, rows], at, axis=0))] != labels).any():
            return None
        others = table.features[:at] + table.features[at + 1 :]
        features = tuple(replace(each, codes=each.codes[rows]) for each in others)
        table = replace(
            table, features=features, labels=labels, row_numbers=table.row_numbers[rows]
        )
        with suppress(NothingDiffersError):
            matrix = TableSource(table).matrix(options, may_skip=True)
            return None if matrix.unseparated_pairs else matrix
        return None
