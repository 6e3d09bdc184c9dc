"""`parsimon keys`."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.groups import JsonFlag, refuse_others, takes
from parsimon.cli.search_options import SearchFlags
from parsimon.cli.table_options import Ignore, ReadOptions, TableArgument, table_keys
from parsimon.errors import InputError
from parsimon.wording import counted

_WITH_DEPENDENCIES = ("count", "out", "max_size", "limit", "time_limit", "jobs")


@dataclass(frozen=True)
class _ReadOptions(ReadOptions):
    target: Annotated[str | None, typer.Option(hidden=True)] = None
    """Taken only so that its refusal can say why."""


def keys(
    table: TableArgument,
    flags: SearchFlags,
    reading: _ReadOptions,
    cluster: ClusterOptions,
    ignore: Ignore = None,
    missing: Annotated[
        str,
        takes(
            "value|differs|ignore",
            "A missing cell is a value (the default), differs from all, or separates nothing.",
        ),
    ] = "value",
    separate: Annotated[
        float, takes("SHARE", "Tell apart only this share of the pairs of rows, such as 0.999.")
    ] = 1.0,
    dependencies: Annotated[
        bool, typer.Option("--dependencies", help="Find what determines each column, not the keys.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Find every minimal set of columns that identifies a row."""
    from parsimon.cli.dependencies import print_dependencies
    from parsimon.cli.search_text import Nouns
    from parsimon.cli.searching import search_and_print
    from parsimon.io.formats.sources import source_name
    from parsimon.io.reading import encode_exactly
    from parsimon.testors.keys import KeySource

    if reading.target is not None:
        raise InputError("Keys have no class column, so --target does not apply. See --ignore.")
    flags.check(table, as_json)
    if dependencies:
        refuse_others("--dependencies", flags, _WITH_DEPENDENCIES, cluster)
        if separate != 1:
            raise InputError("--dependencies does not go with --separate.")
    keywords: dict[str, Any] = reading.keywords() | {"ignore": ignore or (), "missing": missing}
    encoded = encode_exactly(table, **keywords)
    heading = f"{source_name(table)}: {counted(len(encoded.labels), 'row')}"
    described = table_keys(encoded) | {"target": None}
    if dependencies:
        print_dependencies(encoded, flags, heading, described, as_json)
        return
    source = KeySource(encoded, separate)
    if separate < 1:
        heading += f"; a key tells apart {100 * separate:.12g}% of the pairs that differ, or more"
    nouns = Nouns("approximate key" if separate < 1 else "minimal key", "column", heading)
    search_and_print(source, flags, cluster, nouns, described, as_json)
