"""What the commands that use a saved model share."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from parsimon.cli.table_options import ReadOptions
from parsimon.errors import InputError

if TYPE_CHECKING:
    from parsimon.models.model import Model
    from parsimon.tables.table import Table

ModelArgument = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A file from `rules`, `scorecard` or `report`.")
]


class NewRows(NamedTuple):
    table: "Table"
    """The columns that the model reads, and the target if the file has it."""
    others: list[tuple[str, list[str]]]
    """The name and cells of each column that the model does not read."""


def model_notices(model: "Model") -> list[str]:
    return [] if model.complete else ["The model is partial: its learning was cut short."]


def read_for(model: "Model", source: str, reading: ReadOptions) -> NewRows:
    """Columns go by name; if the model learnt from an array, by position where they must."""
    nominal = [column.name for column in model.columns if hasattr(column, "categories")]
    table = reading.read(source, labelled=False, target=None, prefer_categorical=nominal)
    name, read = reading.target or model.target.name, {column.name for column in model.reads}
    target = next((each for each in table.features if each.name == name and name not in read), None)
    features = [each for each in table.features if each is not target]
    if not model.named and not read <= set(table.names):
        if len(features) != len(model.names):
            raise InputError(f"{table.source} has {len(features)} features.")
        features = [replace(each, name=n) for each, n in zip(features, model.names, strict=True)]
    others = [(each.name, each.texts()) for each in table.features if each.name not in read]
    return NewRows(replace(table, features=tuple(features), target=target), others)
