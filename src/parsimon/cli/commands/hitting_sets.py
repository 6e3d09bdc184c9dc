"""`parsimon hitting-sets`."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.groups import JsonFlag, refuse_others, takes
from parsimon.cli.progress import progress_bar
from parsimon.cli.search_options import SearchFlags
from parsimon.cli.selection_options import INTERRUPTED_NOTICE, best_keys, heading
from parsimon.cli.terminal import INTERRUPTED, aligned, print_json, print_lines, print_notices
from parsimon.errors import InputError
from parsimon.wording import cost_text, counted

if TYPE_CHECKING:
    from parsimon.io.families import Family


@dataclass(frozen=True)
class _SmallestOptions:
    smallest: Annotated[
        bool, typer.Option("--smallest", help="Find only the smallest or cheapest, and prove it.")
    ] = False
    top: Annotated[int | None, takes("K", "With --smallest: how many sets to give.")] = None
    costs: Annotated[
        Path | None, takes("FILE", "With --smallest: a table of items and their costs.")
    ] = None
    default_cost: Annotated[
        float | None, takes("COST", "The cost of each item that --costs does not list.")
    ] = None


def hitting_sets(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="One set a line; - for standard input.")
    ],
    best: _SmallestOptions,
    flags: SearchFlags,
    cluster: ClusterOptions,
    format: Annotated[
        str | None,
        takes("lines|matrix|pace|or-library", "By default lines, or PACE's if it has that header."),
    ] = None,
    matrix: Annotated[
        bool, typer.Option("--matrix", help="The file is a 0/1 matrix, with one set a row.")
    ] = False,
    encoding: Annotated[
        str | None, takes("NAME", "The encoding of the text, such as cp1252.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Find every minimal set of items that meets each set of a family, or the smallest."""
    from parsimon.cli.search_text import Nouns
    from parsimon.cli.searching import search_and_print
    from parsimon.io.families import read_family
    from parsimon.io.formats.sources import source_name
    from parsimon.testors.matrix.sources import FamilySource

    flags.check(file, as_json)
    if best.smallest:
        refuse_others("--smallest", flags, ("time_limit", "jobs"), cluster)
    elif best != _SmallestOptions():
        raise InputError("--top, --costs and --default-cost need --smallest.")
    if matrix and format not in (None, "matrix"):
        raise InputError("--matrix and --format name two formats. Choose one.")
    family = read_family(file, format="matrix" if matrix else format, encoding=encoding)
    sets = counted(len(family.rows), "set")
    if best.smallest:
        _print_smallest(
            family, best, flags.time_limit, f"the {sets} of {source_name(file)}", as_json
        )
        return
    source = FamilySource(family.rows, family.items, family.notices)
    nouns = Nouns("minimal hitting set", "item", f"{source_name(file)}: {sets}")
    search_and_print(source, flags, cluster, nouns, {}, as_json)


def _print_smallest(
    family: "Family", options: _SmallestOptions, time_limit: float | None, sets: str, as_json: bool
) -> None:
    from parsimon.testors.selection.api import Search, deadline_after

    costs, top = family.costs, 1 if options.top is None else options.top
    if options.costs is not None:
        from parsimon.io.costs import read_costs  # slow to load

        costs = read_costs(options.costs)
    search = Search.of_family(family, top, costs, options.default_cost, deadline_after(time_limit))
    interrupted = False
    with progress_bar("Searching") as progress:
        try:
            found = search.run(progress)
        except KeyboardInterrupt:
            found, interrupted = search.result(), True
    notices = [*found.notices, *[INTERRUPTED_NOTICE] * interrupted]
    print_notices(notices)
    if as_json:
        print_json(best_keys(found) | {"notices": notices})
    else:
        priced = costs is not None or options.default_cost is not None
        rows = [("size", "cost", "items")] + [
            (str(len(each.features)), cost_text(each.cost), ", ".join(each.features))
            for each in found.best
        ]
        print_lines(heading(found, ("meet", sets), top, priced, "item"))
        print_lines(aligned(rows, ">><") if priced else aligned([row[::2] for row in rows], "><"))
    if interrupted:
        raise typer.Exit(INTERRUPTED)
