"""Find the functional dependencies for `keys --dependencies`, and print them."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext, redirect_stdout
from typing import Any

import typer

from parsimon.cli.progress import progress_bar
from parsimon.cli.search_options import SearchFlags
from parsimon.cli.search_text import of_partial
from parsimon.cli.terminal import INTERRUPTED, aligned, print_json, print_lines, print_notices
from parsimon.data.encoded import EncodedTable
from parsimon.storage.partial import kept_beside
from parsimon.testors.dependencies import Dependencies, Dependency
from parsimon.testors.options import SearchOptions
from parsimon.testors.running.outputs import write_sets
from parsimon.wording import counted


def print_dependencies(
    table: EncodedTable, flags: SearchFlags, heading: str, keys: dict[str, Any], as_json: bool
) -> None:
    print_notices(table.notices)
    interrupted, notices = False, list[str]()
    in_json = as_json and not flags.count and flags.out is None

    def search() -> Iterator[Dependency]:
        nonlocal interrupted
        try:
            yield from found.search(listed=in_json or flags.out is not None)
        except KeyboardInterrupt:
            interrupted = True

    with progress_bar("Working") as show:
        found = Dependencies(table, SearchOptions(**flags.keywords(), progress=show))
        if flags.out is not None:
            sets = ((*each.determinants, each.dependent) for each in search())
            written = write_sets(flags.out, sets, lambda: found.complete)
            notices += kept_beside(flags.out, written)
            keys = keys | ({} if written == "-" else {"out": str(written)})
        else:
            listed = [{"from": each.determinants, "to": each.dependent} for each in search()]
            keys = keys | ({"dependencies": listed} if in_json else {})
    print_notices(notices)
    if as_json:
        totals = {"count": found.found, "complete": found.complete}
        print_json(totals | keys | {"notices": [*table.notices, *notices]})
    else:
        lines = [heading, "", *_lines(found, flags, interrupted)]
        with redirect_stdout(sys.stderr) if flags.out == "-" else nullcontext():
            print_lines(lines + (["", f"Written to {keys['out']}"] if "out" in keys else []))
    if interrupted:
        raise typer.Exit(INTERRUPTED)


def _lines(found: Dependencies, flags: SearchFlags, interrupted: bool) -> Iterator[str]:
    bound = f" on up to {counted(flags.max_size, 'column')}" if flags.max_size else ""
    yield f"{found.found:,} minimal dependenc{'y' if found.found == 1 else 'ies'}{bound}"
    if not found.complete:
        yield of_partial(found.found, flags, interrupted)
    if flags.count:
        return
    rows = [
        (
            name,
            f"{summary.count:,}{'+' * (not summary.complete)}",
            ", ".join(map(str, summary.shortest_found[0])) or "nothing: it is constant",
        )
        for name, summary in found.by_column.items()
        if summary.count
    ]
    if rows:
        yield ""
        yield from aligned([("column", "sets", "the shortest that determines it"), *rows], "<><")
    if free := [name for name, each in found.by_column.items() if each.complete and not each.count]:
        yield ""
        yield f"No dependency{bound}: {', '.join(free)}"
