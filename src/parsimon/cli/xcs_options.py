"""The options that `rules` and `solve` share."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from parsimon.cli.groups import takes
from parsimon.errors import InputError


@dataclass(frozen=True)
class EvolutionOptions:
    seed: Annotated[int, typer.Option(metavar="N", help="Fixes the result.")] = 0
    trials: Annotated[int | None, takes("N", "The most trials. The default suits the task.")] = None
    population: Annotated[
        int | None, takes("N", "The most micro-classifiers. The default suits the task.")
    ] = None
    selection: Annotated[
        str, typer.Option(metavar="tournament|roulette", help="How parents are chosen.")
    ] = "tournament"
    tournament_size: Annotated[
        int | None, takes("S", "A fixed size, in place of 40% of the niche.")
    ] = None
    changes: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUE",
            help="Another setting of XCS, such as learning_rate=0.05. Repeatable.",
        ),
    ] = None

    def settings(self) -> dict[str, Any]:
        """The fields of `Settings` that were given, checked."""
        from parsimon.xcs.settings import Settings

        given = self.given()
        Settings().changed(**given)
        return given

    def given(self) -> dict[str, Any]:
        """The settings that were given, for a learner that has more of them to check."""
        if self.tournament_size is not None and self.selection == "roulette":
            raise InputError("--tournament-size cannot go with --selection roulette.")
        given = {
            "population_size": self.population,
            "selection": _values(self.selection),
            "tournament_size": self.tournament_size,
            **dict(map(_setting, self.changes or ())),
        }
        return {name: value for name, value in given.items() if value is not None}


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, such as learning_rate=0.05; got {text!r}.")
    return name.replace("-", "_"), _values(value)


def _values(text: str) -> Any:
    """One value, or a list of those between commas."""
    if "," in text:
        return [_values(each.strip()) for each in text.split(",")]
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return {"true": True, "false": False}.get(text.lower(), text)
