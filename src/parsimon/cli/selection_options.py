"""The options of a search for the cheapest sets, and the start of its answer."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from parsimon.cli.groups import takes
from parsimon.wording import cost_text, counted

if TYPE_CHECKING:
    from parsimon.testors.selection.api import Selection

INTERRUPTED_NOTICE = "Interrupted: this is what had been found."


@dataclass(frozen=True)
class TermOptions:
    costs: Annotated[
        Path | None, takes("FILE", "A table of features and their costs. By default each costs 1.")
    ] = None
    default_cost: Annotated[
        float | None, takes("COST", "The cost of each feature that --costs does not list.")
    ] = None
    require: Annotated[
        list[str] | None, takes("NAME", "Every set holds this feature. Repeatable.")
    ] = None
    forbid: Annotated[list[str] | None, takes("NAME", "No set holds this feature. Repeatable.")] = (
        None
    )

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


def best_keys(selection: "Selection") -> dict[str, Any]:
    return {
        "best": [asdict(each) for each in selection.best],
        "optimal": selection.optimal,
        "lower_bound": selection.lower_bound,
    }


def heading(
    selection: "Selection", goal: tuple[str, str], top: int, priced: bool, member: str
) -> Iterator[str]:
    """What the sets are, and what is proven. `goal` is the verb and the object of what they do."""
    found, best = len(selection.best), "cheapest" if priced else "smallest"
    sets, verb = (
        (f"{best} set", f"{goal[0]}s") if found == 1 else (f"{found:,} {best} sets", goal[0])
    )
    yield f"The {sets}{' found' * (not selection.optimal)} that {verb} {goal[1]}"
    if selection.optimal:
        yield "Proven optimal." + (" There is no other." if found < top else "")
        return
    bound = selection.lower_bound
    if bound >= selection.best[0].cost and selection.unseparated_pairs is not None:
        yield "The first is proven optimal. The list is not: it is the best found so far."
        return
    yield "Not proven optimal: the best found so far."
    if bound:
        least = f"costs {cost_text(bound)}" if priced else f"has {counted(int(bound), member)}"
        yield f"Every set {least} or more."
