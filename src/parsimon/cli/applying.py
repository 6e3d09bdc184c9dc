"""What the commands that use a saved model share."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parsimon.cli.table_options import ReadOptions

if TYPE_CHECKING:
    from parsimon.io.learnt.new_rows import NewRows
    from parsimon.models.model import Model

ModelArgument = Annotated[
    Path, typer.Argument(metavar="MODEL", help="A file from `rules`, `scorecard` or `report`.")
]


def model_notices(model: "Model") -> list[str]:
    return [] if model.complete else ["The model is partial: its learning was cut short."]


def read_for(model: "Model", source: str, reading: ReadOptions) -> "NewRows":
    """The columns that the model reads, and the target if the file has it.

    The target is left as text, so that a cell that cannot be scored stops no prediction.
    """
    from parsimon.data.table import NominalColumn
    from parsimon.io.learnt.new_rows import read_like

    labels = replace(model.target.as_categories(), name=reading.target or model.target.name)
    if model.named:
        keywords: dict[str, Any] = reading.keywords() | {"target": None}
        return read_like(source, model.reads, labels=labels, **keywords)
    # It learnt from an array, so columns go by position unless they are called x0, x1, ...
    nominal = [column.name for column in model.columns if isinstance(column, NominalColumn)]
    table = reading.read(source, labelled=False, target=None, prefer_categorical=nominal)
    if {column.name for column in model.reads} <= set(table.names):
        return read_like(table, model.reads, labels=labels)
    target = next((each for each in table.features if each.name == labels.name), None)
    features = tuple(each for each in table.features if each is not target)
    table = replace(table, features=features, target=target)
    return read_like(table, model.reads, labels=labels, by_position=model.names)
