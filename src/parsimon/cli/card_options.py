"""The options that give a scorecard its form."""

from dataclasses import dataclass
from typing import Annotated, Any

from parsimon.cli.groups import takes
from parsimon.errors import InputError


@dataclass(frozen=True)
class CardOptions:
    max_terms: Annotated[
        int | None,
        takes("N", "A card's most terms. Of two classes, by default 20, 35 bins or 8 items."),
    ] = None
    style: Annotated[
        str | None, takes("terms|binned", "binned gives a card with one table of bins a column.")
    ] = None
    max_points: Annotated[
        int | None, takes("N", "A bedside score: yes-or-no items of at most N points, such as 5.")
    ] = None
    scale: Annotated[
        str | None,
        takes("POINTS:ODDS:DOUBLE", "600:50:20 is 600 points at 50 to 1; 20 more double that."),
    ] = None
    monotone: Annotated[
        list[str] | None,
        takes("NAME=up|down|free", "How the risk may move as this column rises. Repeatable."),
    ] = None
    special: Annotated[
        list[str] | None, takes("NAME=VALUE", "Score this code, such as -999, apart. Repeatable.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Those of `ScorecardClassifier` that were given."""
        special: dict[str, list[str]] = {}
        for name, code in _pairs(self.special, "--special", "NAME=VALUE, such as income=-999"):
            special.setdefault(name, []).append(code)
        monotone = dict(_pairs(self.monotone, "--monotone", "NAME=up, NAME=down or NAME=free"))
        given = vars(self) | {"monotone": monotone or None, "special": special or None}
        return {name: value for name, value in given.items() if value is not None}


def _pairs(texts: list[str] | None, flag: str, form: str) -> list[tuple[str, str]]:
    if wrong := [text for text in texts or () if "=" not in text]:
        raise InputError(f"{flag} takes {form}; got {wrong[0]!r}.")
    return [text.rpartition("=")[::2] for text in texts or ()]
