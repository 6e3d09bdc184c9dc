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
    from parsimon.io.learnt.new_rows import read_like

    labels = replace(model.target.as_categories(), name=reading.target or model.target.name)
    keywords: dict[str, Any] = reading.keywords() | {"target": None}
    names = None if model.named else model.names
    return read_like(source, model.reads, labels=labels, by_position=names, **keywords)
