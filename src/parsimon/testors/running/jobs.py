"""A job: a bounded piece of work on some tasks, which hands back what it did not finish.

A job changes nothing that another can see until its outcome is accepted, so a job that is lost,
abandoned or run twice does no harm.
"""

import os
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from secrets import token_hex
from typing import NamedTuple

import numpy as np

from parsimon.deadline import warming_up
from parsimon.jit.bits import Words
from parsimon.storage.atomic import naming_write_errors
from parsimon.testors.matrix.absorption import absorb
from parsimon.testors.parts import Part, make_parts, plan_parts
from parsimon.testors.problem import BUNDLES, SETS, make_found, whole_task
from parsimon.testors.published.walk import walk_published
from parsimon.testors.running.set_text import Cells, lines_of
from parsimon.testors.search.direct import DirectTable, walk_table
from parsimon.testors.search.walk import walk
from parsimon.testors.tally import Tally, tally_bundles

METHODS = ("auto", "br", "lex", "ct-ext")
DRAFT_PREFIX = "_draft-"

_WORDS_TALLIED_AT_ONCE = 1 << 16
_MERGED_WORDS_TALLIED_AT_ONCE = 1 << 11
_MOST_WORDS_KEPT = 1 << 19
_WORK_OF_A_KEPT_BUNDLE = 64


class JobSpec(NamedTuple):
    """What every job of a search needs."""

    parts: Sequence[Part]
    method: str = "auto"
    detailed: bool = False
    """Tally by size and column, rather than only count."""
    keep: int = 0
    """Hand back the bundles themselves, stopping at about this many."""
    folder: tuple[Path, Cells] | None = None
    """Write the kept sets to a draft in this folder, rather than hand them back."""
    direct: DirectTable | None = None
    """Search this in place of the one part's matrix."""


class JobOutcome(NamedTuple):
    left: Words
    tally: Tally
    work: int
    bundles: Words | None = None
    draft: str | None = None


def run_job(spec: JobSpec, index: int, tasks: Words, budget: int) -> JobOutcome:
    """Work on the `tasks` of part `index` for about `budget` units."""
    problem, _, copies = spec.parts[index]
    search = walk if spec.method == "auto" else partial(walk_published, spec.method)
    search = partial(walk_table, spec.direct) if spec.direct else search
    merged, words = copies.max() > 1, problem.rows.shape[1]
    if spec.keep:
        room = min(spec.keep, budget // _WORK_OF_A_KEPT_BUNDLE, _MOST_WORDS_KEPT // words)
    else:
        room = (_MERGED_WORDS_TALLIED_AT_ONCE if merged else _WORDS_TALLIED_AT_ONCE) // words
    detailed = spec.detailed or merged
    found = make_found(problem, max(1, room) if spec.keep or detailed else 0)

    tally, work = Tally(), 0
    while True:
        found.totals[:] = 0
        tasks, spent = search(problem, tasks, found, budget - work)
        bundles = found.bundles[: found.totals[BUNDLES]]
        counted = Tally(int(found.totals[SETS])), 0
        new, adding = tally_bundles(bundles, copies) if detailed else counted
        tally, work = tally + new, work + spent + adding
        if spec.keep or work >= budget or not len(tasks):
            break
    if spec.folder:
        return JobOutcome(tasks, tally, work, draft=_write_draft(bundles, *spec.folder))
    return JobOutcome(tasks, tally, work, bundles if spec.keep else None)


@warming_up()
@cache
def trivial_parts() -> list[Part]:
    """Take a matrix of one cell through every step before a search, to compile those steps."""
    rows = absorb(np.ones((1, 1), np.uint64))
    return make_parts(rows, plan_parts(rows, 1), None, 1)


def compile_job(spec: JobSpec) -> None:
    """Run a trivial job in this thread: in a worker, compilation would not hear Ctrl-C."""
    _compile(spec.method, spec.detailed or any(part.copies.max() > 1 for part in spec.parts))


@cache
@warming_up()
def _compile(method: str, detailed: bool) -> None:
    parts = trivial_parts()
    run_job(JobSpec(parts, method, detailed), 0, whole_task(parts[0].problem), 1)


def _write_draft(bundles: Words, folder: Path, cells: Cells) -> str | None:
    if not len(bundles):
        return None
    name = f"{DRAFT_PREFIX}{token_hex(12)}"
    with naming_write_errors(folder), (folder / name).open("xb") as file:
        file.writelines(lines_of(bundles, cells))
        file.flush()
        os.fsync(file.fileno())
    return name
