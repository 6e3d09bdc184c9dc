"""Run a search for `testors`, `keys` or `hitting-sets`, and print what it found."""

import sys
from contextlib import nullcontext, redirect_stdout
from dataclasses import asdict
from typing import Any

import typer

from parsimon.cli import search_text
from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.progress import progress_bar
from parsimon.cli.search_options import SearchFlags
from parsimon.cli.terminal import (
    INTERRUPTED,
    print_json,
    print_lines,
    print_notices,
)
from parsimon.storage.partial import kept_beside
from parsimon.testors.options import SearchOptions
from parsimon.testors.result import MinimalSets, Source
from parsimon.testors.running.run import Wanted
from parsimon.testors.summary import Summary


def search_and_print(
    source: Source,
    flags: SearchFlags,
    cluster: ClusterOptions,
    words: search_text.Words,
    keys: dict[str, Any],
    as_json: bool,
) -> None:
    """`keys` are what the command has to say in JSON about its input."""
    sys.set_int_max_str_digits(0)  # counts can have any length
    print_notices(source.notices)
    interrupted = False
    with cluster.connected() as client, progress_bar("Working") as show:
        found = MinimalSets(source, SearchOptions(**flags.keywords(), client=client, progress=show))
        if flags.estimate:
            estimate = found.estimate()
            result = {"estimate": asdict(estimate)}
            lines = search_text.of_estimate(estimate, words)
        else:
            try:
                summary = found.result(Wanted(not flags.count, False, flags.out, flags.out_parts))
            except KeyboardInterrupt:
                summary, interrupted = found.so_far, True
            result = _summary_keys(summary, flags)
            lines = search_text.of_summary(summary, flags, words, interrupted)
            if found.written_to not in (None, "-"):
                result["out"] = str(found.written_to)
                lines += ["", f"Written to {found.written_to}"]

    matrix = found.basic_matrix if found.has_matrix else None
    later_notices = matrix.notices if matrix else ()
    if flags.out and found.written_to:
        later_notices += tuple(kept_beside(flags.out, found.written_to))
    print_notices(later_notices)
    rows = len(matrix.rows) if matrix and matrix.complete else None
    if as_json:
        shape = {"basic_matrix": {"rows": rows, "columns": len(source.names)}}
        left_out = (
            {"pairs": matrix.unseparated_pairs, "rows": matrix.unseparated_rows} if matrix else None
        )
        notices = {"notices": [*source.notices, *later_notices]}
        print_json(result | shape | keys | notices | ({"unseparated": left_out} if keys else {}))
    else:
        with redirect_stdout(sys.stderr) if flags.out == "-" else nullcontext():
            print_lines([words.heading, search_text.of_matrix(rows, len(source.names)), "", *lines])
    if interrupted:
        raise typer.Exit(INTERRUPTED)


def _summary_keys(summary: Summary, flags: SearchFlags) -> dict[str, Any]:
    if flags.count:
        return {key: getattr(summary, key) for key in ("count", "complete", "search_seconds")}
    return asdict(summary)
