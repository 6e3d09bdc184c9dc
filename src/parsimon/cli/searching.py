"""Run a search for `testors`, `keys` or `hitting-sets`, and print what it found."""

import sys
import warnings
from contextlib import nullcontext, redirect_stdout
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import typer

from parsimon.cli import search_text
from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.progress import progress_bar
from parsimon.cli.search_options import SearchFlags
from parsimon.cli.search_text import Nouns
from parsimon.cli.terminal import INTERRUPTED, placed, print_json, print_lines, print_notices
from parsimon.deadline import Deadline
from parsimon.storage.partial import kept_beside
from parsimon.testors.options import SearchOptions
from parsimon.testors.result import MinimalSets, Source
from parsimon.testors.running.outputs import write_sets
from parsimon.testors.running.run import Wanted
from parsimon.testors.summary import Summary, SummaryEstimate


@dataclass
class _Printed:
    keys: dict[str, Any]
    lines: list[str]
    notices: list[str] = field(default_factory=list)
    interrupted: bool = False
    weighed: Summary | SummaryEstimate | None = None


def search_and_print(
    source: Source,
    flags: SearchFlags,
    cluster: ClusterOptions,
    nouns: Nouns,
    keys: dict[str, Any],
    as_json: bool,
) -> None:
    """`keys` are what the command has to say in JSON about its input."""
    sys.set_int_max_str_digits(0)  # counts can have any length
    print_notices(source.notices)
    with cluster.connected() as client, progress_bar("Working") as show:
        found = MinimalSets(source, SearchOptions(**flags.keywords(), client=client, progress=show))
        deadline = Deadline(flags.time_limit)
        if flags.matrix_out:
            names = found.write_matrix(flags.matrix_out)
            print_notices([f"The basic matrix is in {flags.matrix_out}, and its names in {names}."])
            found.options = replace(found.options, time_limit=deadline.as_limit())
        answer = _estimate if flags.estimate else _search if flags.sample is None else _sample
        printed = answer(found, flags, nouns)

    matrix = found.basic_matrix if found.has_matrix else None
    notices = [*(matrix.notices if matrix else ()), *printed.notices]
    if flags.plot:
        notices += _plot(printed, flags, nouns)
    print_notices(notices)
    rows = len(matrix.rows) if matrix and matrix.is_built else None
    if as_json:
        result = printed.keys | {"basic_matrix": {"rows": rows, "columns": len(source.names)}}
        result |= keys | {"notices": [*source.notices, *notices]}
        left_out = matrix and {"pairs": matrix.unseparated_pairs, "rows": matrix.unseparated_rows}
        print_json(result | ({"unseparated": left_out} if keys else {}))
    else:
        shape = [] if matrix and matrix.direct else [search_text.of_matrix(rows, len(source.names))]
        heading = [nouns.heading, *shape, ""]
        written = ["", f"Written to {printed.keys['out']}"] if "out" in printed.keys else []
        with redirect_stdout(sys.stderr) if flags.out == "-" else nullcontext():
            print_lines([*heading, *printed.lines, *written])
    if printed.interrupted:
        raise typer.Exit(INTERRUPTED)


def _search(found: MinimalSets, flags: SearchFlags, nouns: Nouns) -> _Printed:
    def preview() -> None:
        if estimate := found.quick_estimate(3.0, Deadline(10)):
            lines = search_text.of_estimate(estimate, flags, nouns)
            with redirect_stdout(sys.stderr):
                print_lines(
                    ["This will take over ten minutes. Meanwhile, an estimate:", *lines, ""]
                )

    interrupted, found.seed = False, flags.seed
    try:
        summary = found.result(Wanted(not flags.count, False, flags.out, flags.out_parts, preview))
    except KeyboardInterrupt:
        interrupted = True
        try:
            summary = found.so_far
        except KeyboardInterrupt:  # a second one does without the estimate
            summary = found.so_far
    keys = asdict(summary)
    if flags.count:
        keys = {key: keys[key] for key in ("count", "complete", "search_seconds")}
    elif summary.complete:
        del keys["estimate"], keys["shortest_found"]
    else:
        keys["estimate"] = summary.estimate and _estimate_keys(summary.estimate)
    if found.written_to not in (None, "-"):
        keys["out"] = str(found.written_to)
    lines = search_text.of_summary(summary, flags, nouns, interrupted)
    notices = kept_beside(flags.out, found.written_to) if flags.out and found.written_to else []
    return _Printed(keys, lines, notices, interrupted, summary.estimate or summary)


def _estimate(found: MinimalSets, flags: SearchFlags, nouns: Nouns) -> _Printed:
    notices = []
    try:
        estimate = found.estimate(random_state=flags.seed)
    except KeyboardInterrupt:
        if (so_far := found.so_far.estimate) is None:
            raise
        estimate, notices = so_far, [f"Ctrl-C ended the sampling after {so_far.passes} passes."]
    lines = search_text.of_estimate(estimate, flags, nouns)
    return _Printed({"estimate": _estimate_keys(estimate)}, lines, notices, bool(notices), estimate)


def _estimate_keys(estimate: SummaryEstimate) -> dict[str, Any]:
    return asdict(estimate) | {"ranks": estimate.ranks}


def _sample(found: MinimalSets, flags: SearchFlags, nouns: Nouns) -> _Printed:
    assert flags.sample is not None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        sets = found.sample(flags.sample, random_state=flags.seed)
    keys: dict[str, Any] = {"sample": sets}
    notices = [str(each.message) for each in caught]
    complete = not notices
    if len(sets) < flags.sample and complete:
        notices.append(f"There are fewer than {flags.sample:,} sets, so these are all of them.")
    if flags.out is not None and (written := write_sets(flags.out, sets, lambda: complete)) != "-":
        keys["out"] = str(written)
        notices += kept_beside(flags.out, written)
    return _Printed(keys, search_text.of_sample(sets, flags, nouns), notices)


def _plot(printed: _Printed, flags: SearchFlags, nouns: Nouns) -> list[str]:
    """Returns its notices."""
    from parsimon.report.figures import save_figure  # slow to load
    from parsimon.report.weight_plot import weight_figure

    result = printed.weighed
    if flags.plot is None or result is None or not any(result.weights.values()):
        return [f"There are no weights to plot, so {flags.plot} is not written."]
    sampled = isinstance(result, SummaryEstimate) and not result.exact
    intervals = result.weight_intervals if isinstance(result, SummaryEstimate) and sampled else {}
    title = search_text.of_count(result.count, flags, nouns, exact=not sampled)
    complete = not printed.interrupted and (flags.estimate or not sampled)
    figure = weight_figure(result.weights, intervals, title, nouns.member)
    save_figure(figure, placed(flags.plot, complete), complete=complete)
    return []
