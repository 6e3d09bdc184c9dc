"""A table without a target, encoded so that two cells agree only if they are equal."""

from collections.abc import Iterable
from typing import Any, get_args

import numpy as np

from parsimon.data.columns import choose_columns
from parsimon.data.criteria import EQUALITY
from parsimon.data.encoded import EncodedTable, MissingRule
from parsimon.data.encoding import encode_columns
from parsimon.data.table import Table
from parsimon.errors import check_choice
from parsimon.io.assembly import assemble
from parsimon.io.raw import ReadSettings
from parsimon.io.reading import read_raw
from parsimon.wording import option


def encode_exactly(
    source: Any, *, ignore: Iterable[str] = (), missing: MissingRule = "value", **reading: Any
) -> EncodedTable:
    """Every column of a file, a frame or a `Table`, with each row as its own class.

    The result's `classes` and `target` are empty. `reading` holds keywords of `read_table`.
    """
    check_choice(option("missing"), missing, get_args(MissingRule))
    table = source
    if not isinstance(source, Table):
        reading.update(labelled=False, target=None, lossless=True)
        settings = ReadSettings(**reading)
        table = assemble(read_raw(source, settings), settings)
    table = Table(table.columns, None, table.row_numbers, table.source, table.notices)
    choice = choose_columns(table, ignore, strict=True)
    columns = table.select(choice.names).features if choice.ignored else table.features
    return EncodedTable(
        features=encode_columns(columns, [EQUALITY] * len(columns)),
        labels=np.arange(len(table), dtype=np.int32),
        classes=(),
        target="",
        row_numbers=table.row_numbers,
        missing=missing,
        ignored=choice.ignored,
        bins={},
        notices=table.notices,
    )
