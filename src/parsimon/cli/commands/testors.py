"""`parsimon testors`."""

from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.groups import JsonFlag
from parsimon.cli.search_options import SearchFlags, TargetTolerance
from parsimon.cli.table_options import EncodeOptions, ReadOptions, TableArgument, table_keys


def testors(
    table: TableArgument,
    flags: SearchFlags,
    encoding_options: EncodeOptions,
    reading: ReadOptions,
    cluster: ClusterOptions,
    target_tolerance: TargetTolerance = None,
    as_json: JsonFlag = False,
) -> None:
    """Find every minimal set of features that tells the classes apart."""
    from parsimon.cli.search_text import Nouns
    from parsimon.cli.searching import search_and_print
    from parsimon.testors.matrix.numeric_targets import encode_for_testors
    from parsimon.testors.matrix.sources import TableSource

    flags.check(table, as_json)
    read = reading.read(table)
    encoded = encode_for_testors(read, target_tolerance, **encoding_options.keywords())
    kinds = "classes" if target_tolerance is None else "values"
    shape = f"{len(encoded.labels):,} rows, {len(encoded.classes):,} {kinds}"
    heading = f"{read.source}: {shape} in {encoded.target!r}"
    nouns = Nouns("typical testor", "feature", heading)
    search_and_print(TableSource(encoded), flags, cluster, nouns, table_keys(encoded), as_json)
