"""One run of a search: from a matrix to a summary, with its limits, output and checkpoint."""

import time
from collections.abc import Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from parsimon.errors import InputError
from parsimon.jit.bits import Words
from parsimon.storage.atomic import PathLike, check_output
from parsimon.tables.writing import is_for_spreadsheets
from parsimon.testors.options import SearchOptions
from parsimon.testors.parts import make_parts, plan_parts, plan_whole
from parsimon.testors.running import outputs
from parsimon.testors.running.checkpoint import Checkpoint
from parsimon.testors.running.gauge import Gauge
from parsimon.testors.running.jobs import JobSpec, Outcome, compile_job
from parsimon.testors.running.scheduling import Scheduler, Written, first_state
from parsimon.testors.running.set_text import cells_of, first_sets
from parsimon.testors.running.workers import start_workers
from parsimon.testors.summary import Summary, summarise
from parsimon.testors.tally import Tally, tally_bundles

# A crash loses at most a quarter of a run, and at most half a minute.
_SHARE_BETWEEN_SAVES = 0.25
_SECONDS_BETWEEN_SAVES = 0.2, 30.0


@dataclass(frozen=True)
class Wanted:
    """What a run is to give beside the count."""

    details: bool = False
    bundles: bool = False
    file: PathLike | None = None
    folder: PathLike | None = None

    @property
    def sets(self) -> bool:
        return self.bundles or self.file is not None or self.folder is not None


class Run:
    def __init__(
        self, rows: Words, names: Sequence[Hashable], options: SearchOptions, wanted: Wanted
    ) -> None:
        _check_combination(options, wanted)
        self._names, self._options, self._wanted = names, options, wanted
        self._checkpoint = _checkpoint(rows, names, options, wanted)
        # Parts multiply out counts. They would not speed up a list, or the published methods.
        self._whole = wanted.sets or options.limit is not None
        plan, state = None, None
        if self._checkpoint and self._checkpoint.path.exists():
            plan, state = self._checkpoint.load()
        elif self._whole or options.method != "auto":
            plan = plan_whole(len(names))
        plan = plan or plan_parts(rows, options.margin)
        self._parts = make_parts(rows, plan, options.max_size, options.margin)
        self._resumed = state is not None
        self._scheduler = Scheduler(state or first_state(self._parts))
        self._details = wanted.details or (options.max_size is not None and len(plan) > 1)

    def summary(self) -> Summary:
        state, max_size = self._scheduler.state, self._options.max_size
        return summarise(self._parts, state.tallies, self._names, max_size, state.complete)

    def steps(self, deadline: float) -> Iterator[Words]:
        """Search, and yield the bundles if they are wanted. Ctrl-C leaves all files in order."""
        interruption = None
        with self._open_output() as output:
            self._save(output)
            try:
                yield from self._search(output, deadline)
            except KeyboardInterrupt as error:
                interruption = error
            self._save(output)
        if interruption:
            raise interruption

    def _search(self, output: outputs.Output | None, deadline: float) -> Iterator[Words]:
        options, spec = self._options, self._spec()
        compiling = time.monotonic()
        if options.client is None:
            compile_job(spec)
        started = saved = time.monotonic()
        deadline += started - compiling
        gauge = Gauge(spec, options, deadline)
        with start_workers(options.n_jobs, options.client) as workers:
            for finished in self._scheduler.outcomes(spec, workers):
                bundles = self._accept(*finished, output) if finished else None
                if bundles is not None and self._wanted.bundles:
                    yield bundles
                now = time.monotonic()
                if now > deadline:
                    break
                gauge.show(self._scheduler.state)
                if now - saved > np.clip(
                    _SHARE_BETWEEN_SAVES * (now - started), *_SECONDS_BETWEEN_SAVES
                ):
                    self._save(output)
                    saved = time.monotonic()

    def _spec(self) -> JobSpec:
        folder = self._wanted.folder
        return JobSpec(
            parts=self._parts,
            method=self._options.method,
            detailed=self._details,
            keep=min(self._options.limit or 2**62, 2**62) if self._whole else 0,
            folder=None if folder is None else (Path(folder).resolve(), cells_of(self._names)),
        )

    def _accept(self, key: int, outcome: Outcome, output: outputs.Output | None) -> Words | None:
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
        def accepted() -> Written:
            return self._scheduler.state.written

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
            self._checkpoint.save(self._parts, self._scheduler.state)


def _check_combination(options: SearchOptions, wanted: Wanted) -> None:
    if wanted.folder is not None and options.limit is not None:
        raise InputError("--out-parts cannot stop at exactly --limit sets. Use --out.")
    if wanted.bundles and options.checkpoint is not None:
        raise InputError("A checkpoint cannot know what became of iterated sets. Use write().")
    check_output(options.checkpoint, [wanted.file])


def _checkpoint(
    rows: Words, names: Sequence[Hashable], options: SearchOptions, wanted: Wanted
) -> Checkpoint | None:
    if options.checkpoint is None:
        return None
    decisive = {
        "--max-size": options.max_size,
        "--limit": options.limit,
        "--method": options.method,
        "--margin": options.margin,
        "--count": None if wanted.details else "given",
        "--out": None if wanted.file is None else "given",
        "--out-parts": None if wanted.folder is None else "given",
    }
    return Checkpoint(options.checkpoint, rows, names, decisive)
