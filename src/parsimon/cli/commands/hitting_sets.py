"""`parsimon hitting-sets`."""

from typing import Annotated

import typer

from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.groups import JsonFlag
from parsimon.cli.search_options import SearchFlags


def hitting_sets(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="One set a line; - for standard input.")
    ],
    flags: SearchFlags,
    cluster: ClusterOptions,
    matrix: Annotated[
        bool, typer.Option("--matrix", help="The file is a 0/1 matrix, with one set a row.")
    ] = False,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The encoding of the text, such as cp1252.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Find every minimal set of items that meets each set of a family."""
    from parsimon.cli.search_text import Words
    from parsimon.cli.searching import search_and_print
    from parsimon.io.families import read_family
    from parsimon.io.formats.sources import source_name
    from parsimon.testors.matrix.sources import FamilySource
    from parsimon.wording import counted

    flags.check(file, as_json)
    family = read_family(file, matrix=matrix, encoding=encoding)
    source = FamilySource(family.rows, family.items, family.notices)
    heading = f"{source_name(file)}: {counted(len(family.rows), 'set')}"
    words = Words("minimal hitting set", "item", heading)
    search_and_print(source, flags, cluster, words, {}, as_json)
