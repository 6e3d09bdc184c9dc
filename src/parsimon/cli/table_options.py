"""The options of every command that reads a table."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parsimon.cli.groups import takes
from parsimon.errors import InputError

if TYPE_CHECKING:
    from parsimon.data.encoded import EncodedTable
    from parsimon.data.table import Table

TableArgument = Annotated[
    str,
    typer.Argument(
        metavar="TABLE",
        help="A CSV, TSV, Excel, Parquet, ARFF, KEEL, Orange, LIBSVM, Stata, SPSS or SAS file, "
        "- (standard input) or sklearn:wine.",
    ),
]
Task = Annotated[
    str | None,
    takes("classification|regression", "By default, a target of many numbers is a number."),
]
Ignore = Annotated[list[str] | None, takes("NAME", "Set this column aside. Repeatable.")]
Keep = Annotated[
    list[str] | None,
    takes("NAME", "Use this column though it looks like an identifier. Repeatable."),
]


@dataclass(frozen=True)
class ReadOptions:
    """How a file becomes a table."""

    target: Annotated[str | None, takes("NAME", "The target. By default the last column.")] = None
    sheet: Annotated[str | None, takes("NAME", "The sheet of a workbook, by name or number.")] = (
        None
    )
    no_header: Annotated[
        bool, typer.Option("--no-header", help="The first row is data; columns are x0, x1, ...")
    ] = False
    header_row: Annotated[int | None, takes("ROW", "The row that names the columns, from 1.")] = (
        None
    )
    skip_row: Annotated[list[int] | None, takes("ROW", "Leave out this row. Repeatable.")] = None
    delimiter: Annotated[
        str | None,
        takes("CHAR", "The character between cells, or tab or space."),
    ] = None
    decimal: Annotated[str | None, takes(".|,", "The decimal mark.")] = None
    encoding: Annotated[str | None, takes("NAME", "The encoding of the text, such as cp1252.")] = (
        None
    )
    na: Annotated[
        list[str] | None,
        takes("TEXT", "What marks a missing cell, in place of the usual. Repeatable."),
    ] = None
    categorical: Annotated[
        list[str] | None,
        takes("NAME", "Read this column as categories. Repeatable."),
    ] = None
    numeric: Annotated[
        list[str] | None,
        takes("NAME", "Read this column as numbers. Repeatable."),
    ] = None
    merge_spellings: Annotated[
        bool,
        typer.Option("--merge-spellings", help="Merge categories that differ in case or spaces."),
    ] = False

    def read(self, source: str) -> "Table":
        from parsimon.io.reading import read_table

        return read_table(source, **self.keywords())

    def keywords(self) -> dict[str, Any]:
        """The keywords of `read_table` and `read_like`."""
        if self.no_header and self.header_row is not None:
            raise InputError("--no-header and --header-row contradict each other. Choose one.")
        return {
            "target": self.target,
            "header": False if self.no_header else self.header_row,
            "skip_rows": self.skip_row or (),
            "sheet": self.sheet,
            "delimiter": self.delimiter,
            "decimal": self.decimal,
            "encoding": self.encoding,
            "na": self.na or None,
            "categorical": self.categorical or (),
            "numeric": self.numeric or (),
            "merge_spellings": self.merge_spellings,
        }


@dataclass(frozen=True)
class EncodeOptions:
    """Which features are used, and when two of their cells differ."""

    strict: Annotated[
        bool,
        typer.Option("--strict", help="Use every column, exact equality, and missing as a value."),
    ] = False
    missing: Annotated[
        str | None,
        takes(
            "ignore|value|differs",
            "A missing cell separates nothing (the default), is a value, or differs from all.",
        ),
    ] = None
    bins: Annotated[
        list[str] | None,
        takes(
            "[NAME=]N",
            "N bins (5 by default), or cuts as in age=18,65 or age=18.0. Repeatable.",
        ),
    ] = None
    binning: Annotated[
        str, takes("quantile|supervised", "Cut bins evenly, or where the classes part.")
    ] = "quantile"
    tolerance: Annotated[
        list[str] | None,
        takes("[NAME=]T", "Numbers differ when over T apart. Repeatable."),
    ] = None
    ignore: Ignore = None
    keep: Keep = None

    def keywords(self) -> dict[str, Any]:
        """The keywords of `encode_table`."""
        return {
            "strict": self.strict,
            "missing": self.missing,
            "bins": _by_name("--bins", self.bins, _count_or_cuts, "5, age=3 or age=18,65"),
            "tolerance": _by_name("--tolerance", self.tolerance, float, "0.5 or age=2"),
            "ignore": tuple(self.ignore or ()),
            "keep": tuple(self.keep or ()),
        } | ({} if self.binning == "quantile" else {"binning": self.binning})


def table_keys(encoded: "EncodedTable") -> dict[str, Any]:
    """What every command that encodes a table says of it in JSON."""
    return {
        "target": encoded.target,
        "ignored": list(encoded.ignored),
        "bins": encoded.bins,
        "notices": list(encoded.notices),
    }


def _by_name(option: str, given: list[str] | None, parse: Any, examples: str) -> Any:
    """Each NAME=VALUE under its name, and a bare VALUE under None; or that value, if alone."""
    values: dict[str | None, Any] = {}
    for each in given or ():
        name, equals, value = each.rpartition("=")
        try:
            values[name if equals else None] = parse(value)
        except ValueError:
            raise InputError(f"{option} takes values such as {examples}; got {each!r}.") from None
    return values if values.keys() - {None} else values.get(None)


def _count_or_cuts(text: str) -> int | list[float]:
    if text.strip().isdecimal():
        return int(text)
    return [float(cut) for cut in text.removesuffix(",").split(",")]
