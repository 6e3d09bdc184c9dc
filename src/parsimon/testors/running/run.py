"""One run of a search: from a matrix to a summary, with its limits, output and checkpoint."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from parsimon.deadline import Deadline
from parsimon.errors import InputError
from parsimon.io.writing import is_for_spreadsheets
from parsimon.jit.bits import Words, pack
from parsimon.storage.atomic import PathLike, check_output, may_be_owned, owning
from parsimon.testors.matrix.basic_matrix import BasicMatrix
from parsimon.testors.options import SearchOptions
from parsimon.testors.parts import make_parts, plan_parts, plan_whole
from parsimon.testors.running import outputs
from parsimon.testors.running.checkpoint import Checkpoint
from parsimon.testors.running.cluster import ClusterError
from parsimon.testors.running.gauge import Gauge
from parsimon.testors.running.jobs import JobOutcome, JobSpec, compile_job
from parsimon.testors.running.scheduling import Scheduler, State, first_state
from parsimon.testors.running.set_text import cells_of, first_sets
from parsimon.testors.running.workers import start_workers
from parsimon.testors.summary import Summary, summarise
from parsimon.testors.tally import Tally, tally_bundles
from parsimon.wording import option


@dataclass(frozen=True)
class Wanted:
    """What a run is to give beside the count."""

    details: bool = False
    bundles: bool = False
    file: PathLike | None = None
    folder: PathLike | None = None
    when_long: Callable[[], None] | None = None
    """Called once if the search shows progress, and has more than ten minutes to go."""

    @property
    def sets(self) -> bool:
        return self.bundles or self.file is not None or self.folder is not None


class Run:
    def __init__(
        self,
        matrix: BasicMatrix,
        names: Sequence[Hashable],
        options: SearchOptions,
        wanted: Wanted,
        checkpoint: Checkpoint | None,
    ) -> None:
        self._names, self._options, self._wanted = names, options, wanted
        self._checkpoint, self._direct, rows = checkpoint, matrix.direct, matrix.rows
        if matrix.direct:  # all that its search needs of a matrix is the columns
            rows = pack(np.ones((1, len(names)), np.bool_))
        # Parts multiply out counts. They would not speed up a list, or the published methods.
        self._whole = wanted.sets or options.limit is not None
        plan, state = None, None
        if checkpoint and (stored := checkpoint.open_search(rows)):
            plan, state = stored
        elif self._whole or options.method != "auto" or matrix.direct:
            plan = plan_whole(len(names))
        plan = plan or plan_parts(rows, options.margin)
        self._parts = make_parts(rows, plan, options.max_size, options.margin)
        self.written_to: PathLike | None = None
        self._resumed = state is not None
        self._scheduler = Scheduler(state or first_state(self._parts, matrix.tasks))
        self._details = wanted.details or (options.max_size is not None and len(plan) > 1)

    def summary(self) -> Summary:
        state, max_size = self._scheduler.state, self._options.max_size
        return summarise(self._parts, state.tallies, self._names, max_size, state.complete)

    def steps(self, deadline: Deadline) -> Iterator[Words]:
        """Search, and yield the bundles if they are wanted. Ctrl-C leaves all files in order."""
        interruption = None
        with self._open_output() as output:
            self._save(output)
            try:
                yield from self._search(output, deadline)
            except KeyboardInterrupt as error:
                interruption = error
            except ClusterError:
                self._save(output)
                raise
            self._save(output)
        self.written_to = output.path if output else None
        if interruption:
            raise interruption

    def _search(self, output: outputs.Output | None, deadline: Deadline) -> Iterator[Words]:
        options, spec = self._options, self._spec()
        if options.client is None:
            compile_job(spec)
        gauge = Gauge(spec, options, deadline, self._wanted.when_long)
        with start_workers(options.n_jobs, options.client) as workers:
            for finished in self._scheduler.outcomes(spec, workers):
                bundles = self._accept(*finished, output) if finished else None
                if bundles is not None and self._wanted.bundles:
                    yield bundles
                if deadline.passed:
                    break
                gauge.show(self._scheduler.state)
                if self._checkpoint and self._checkpoint.is_due:
                    self._save(output)

    def _spec(self) -> JobSpec:
        folder = self._wanted.folder
        return JobSpec(
            parts=self._parts,
            method=self._options.method,
            detailed=self._details,
            keep=min(self._options.limit or 2**62, 2**62) if self._whole else 0,
            folder=None if folder is None else (Path(folder).resolve(), cells_of(self._names)),
            direct=self._direct,
        )

    def _accept(self, key: int, outcome: JobOutcome, output: outputs.Output | None) -> Words | None:
        state, limit = self._scheduler.state, self._options.limit
        room = None if limit is None else limit - state.tallies[0].count
        last = room is not None and outcome.tally.count >= room
        dropped = room is not None and outcome.tally.count > room
        if dropped:
            assert outcome.bundles is not None and room is not None
            bundles = first_sets(outcome.bundles, room)
            tally = (
                tally_bundles(bundles, self._parts[0].copies)[0] if self._details else Tally(room)
            )
            outcome = outcome._replace(bundles=bundles, tally=tally)
        written = output.add(outcome, state.written) if output else state.written
        self._scheduler.accept(key, outcome, written, last, dropped)
        return outcome.bundles

    def _open_output(self) -> AbstractContextManager[outputs.Output | None]:
        def accepted() -> State:
            return self._scheduler.state

        if self._wanted.folder is not None:
            return outputs.open_folder(Path(self._wanted.folder), accepted, self._resumed)
        if self._wanted.file is None:
            return nullcontext()
        opener = outputs.open_resumable_file if self._checkpoint else outputs.open_file
        cells = cells_of(self._names, is_for_spreadsheets(self._wanted.file))
        return opener(self._wanted.file, cells, accepted)

    def _save(self, output: outputs.Output | None) -> None:
        if self._checkpoint:
            if output:
                output.sync()
            self._checkpoint.save_search(self._parts, self._scheduler.state)


@contextmanager
def owning_files(
    names: Sequence[Hashable], options: SearchOptions, wanted: Wanted
) -> Iterator[Checkpoint | None]:
    """Keep other runs from the checkpoint and the output, and open the checkpoint."""
    _check_combination(options, wanted)
    with ExitStack() as owned:
        for path in filter(None, (options.checkpoint, wanted.folder)):
            owned.enter_context(owning(path))
        if wanted.file is not None and options.checkpoint is not None:
            outputs.check_resumable(wanted.file)
        if wanted.file is not None and (options.checkpoint or may_be_owned(wanted.file)):
            owned.enter_context(owning(wanted.file))
        decisive = _decisive(options, wanted)
        yield Checkpoint(options.checkpoint, names, decisive) if options.checkpoint else None


def _check_combination(options: SearchOptions, wanted: Wanted) -> None:
    if wanted.folder is not None and options.limit is not None:
        raise InputError(
            f"{option('write_parts()', flag='--out-parts')} cannot stop at exactly "
            f"{option('limit')} sets. Use {option('write()', flag='--out')}."
        )
    if wanted.bundles and options.checkpoint is not None:
        raise InputError("A checkpoint cannot know what became of iterated sets. Use write().")
    check_output(options.checkpoint, [wanted.file])


def _decisive(options: SearchOptions, wanted: Wanted) -> dict[tuple[str, str], Any]:
    return {
        ("--max-size", "max_size"): options.max_size,
        ("--limit", "limit"): options.limit,
        ("--method", "method"): options.method,
        ("--margin", "margin"): options.margin,
        ("--count", "details=False"): None if wanted.details else "given",
        ("--out", "write()"): None if wanted.file is None else "given",
        ("--out-parts", "write_parts()"): None if wanted.folder is None else "given",
    }
