"""The options that say which rows go together, which come later, and how much each counts."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from parsimon.cli.groups import takes
from parsimon.errors import InputError


@dataclass(frozen=True)
class RoleOptions:
    group: Annotated[
        str | None, takes("NAME", "Hold out together the rows that share this column.")
    ] = None
    no_group: Annotated[
        bool, typer.Option("--no-group", help="Look for no column of subjects, and for no copies.")
    ] = False
    order_by: Annotated[
        str | None, takes("NAME", "Test only on rows that are later, by this column.")
    ] = None
    weights: Annotated[str | None, takes("NAME", "The column of how much each row counts.")] = None

    def roles(self) -> dict[str, Any]:
        """Keywords of `with_roles`."""
        if self.no_group and self.group is not None:
            raise InputError("--group and --no-group contradict each other. Choose one.")
        group = False if self.no_group else self.group
        return {"group": group, "order_by": self.order_by, "weights": self.weights}
