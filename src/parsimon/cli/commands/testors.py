"""`parsimon testors`."""

from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.groups import JsonFlag
from parsimon.cli.search_options import SearchFlags
from parsimon.cli.table_options import EncodeOptions, ReadOptions, TableArgument, table_keys


def testors(
    table: TableArgument,
    flags: SearchFlags,
    encoding_options: EncodeOptions,
    reading: ReadOptions,
    cluster: ClusterOptions,
    as_json: JsonFlag = False,
) -> None:
    """Find every minimal set of features that tells the classes apart."""
    from parsimon.cli.search_text import Words
    from parsimon.cli.searching import search_and_print
    from parsimon.tables.encoding import encode_table
    from parsimon.testors.matrix.sources import TableSource

    flags.check(table, as_json)
    read = reading.read(table)
    encoded = encode_table(read, **encoding_options.keywords())
    shape = f"{len(encoded.labels):,} rows, {len(encoded.classes):,} classes"
    heading = f"{read.source}: {shape} in {encoded.target!r}"
    words = Words("typical testor", "feature", heading)
    search_and_print(TableSource(encoded), flags, cluster, words, table_keys(encoded), as_json)
