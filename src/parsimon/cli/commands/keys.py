"""`parsimon keys`."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.groups import JsonFlag, takes
from parsimon.cli.search_options import SearchFlags
from parsimon.cli.table_options import ReadOptions, TableArgument, table_keys
from parsimon.errors import InputError


@dataclass(frozen=True)
class _ReadOptions(ReadOptions):
    target: Annotated[str | None, typer.Option(hidden=True)] = None
    """Taken only so that its refusal can say why."""


def keys(
    table: TableArgument,
    flags: SearchFlags,
    reading: _ReadOptions,
    cluster: ClusterOptions,
    ignore: Annotated[list[str] | None, takes("NAME", "Set this column aside. Repeatable.")] = None,
    missing: Annotated[
        str,
        takes(
            "value|differs|ignore",
            "A missing cell is a value (the default), differs from all, or separates nothing.",
        ),
    ] = "value",
    as_json: JsonFlag = False,
) -> None:
    """Find every minimal set of columns that identifies a row."""
    from parsimon.cli.search_text import Nouns
    from parsimon.cli.searching import search_and_print
    from parsimon.io.formats.sources import source_name
    from parsimon.io.reading import encode_exactly
    from parsimon.testors.keys import KeySource
    from parsimon.wording import counted

    if reading.target is not None:
        raise InputError("Keys have no class column, so --target does not apply. See --ignore.")
    flags.check(table, as_json)
    keywords: dict[str, Any] = reading.keywords() | {"ignore": ignore or (), "missing": missing}
    encoded = encode_exactly(table, **keywords)
    nouns = Nouns(
        "minimal key", "column", f"{source_name(table)}: {counted(len(encoded.labels), 'row')}"
    )
    described = table_keys(encoded) | {"target": None}
    search_and_print(KeySource(encoded), flags, cluster, nouns, described, as_json)
