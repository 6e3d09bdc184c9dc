"""The options that say what a set of features costs and may hold."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer


@dataclass(frozen=True)
class TermOptions:
    costs: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A table of features and their costs. By default each costs 1."
        ),
    ] = None
    default_cost: Annotated[
        float | None,
        typer.Option(metavar="COST", help="The cost of each feature that --costs does not list."),
    ] = None
    require: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Every set holds this feature. Repeatable."),
    ] = None
    forbid: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="No set holds this feature. Repeatable."),
    ] = None

    @property
    def priced(self) -> bool:
        return self.costs is not None or self.default_cost is not None

    def keywords(self) -> dict[str, Any]:
        from parsimon.io.costs import read_costs

        return {
            "costs": None if self.costs is None else read_costs(self.costs),
            "default_cost": self.default_cost,
            "require": tuple(self.require or ()),
            "forbid": tuple(self.forbid or ()),
        }
