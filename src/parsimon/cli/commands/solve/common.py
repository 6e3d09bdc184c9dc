"""What is said of a solution to any kind of problem."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from parsimon.cli.progress import duration
from parsimon.cli.terminal import aligned
from parsimon.wording import counted
from parsimon.xcs.listing import Classifier

_RULES_SHOWN = 8


def run_keys(solution: Any) -> dict[str, Any]:
    return {
        "problem": solution.problem,
        "solved_at": solution.solved_at,
        "trials": solution.trials,
        "seconds": solution.seconds,
        "settings": asdict(solution.settings),
        "curve": [point._asdict() for point in solution.curve],
    }


def speed_line(count: int, noun: str, seconds: float) -> str:
    rate = f", at {count / seconds:,.0f} a second" if seconds else ""
    return f"{counted(count, noun)} took {duration(seconds)}{rate}."


def population_lines(population: list[Classifier], actions: Sequence[str] = ()) -> Iterator[str]:
    """`actions` names them, in place of their numbers."""
    if not population:
        return
    yield ""
    yield f"The population has {counted(len(population), 'rule')}. Those with the most copies:"
    rows = [
        (
            each.condition,
            actions[each.action] if actions else str(each.action),
            f"{each.prediction:.2f}",
            f"{each.error:.3f}",
            f"{each.numerosity:,}",
        )
        for each in population[:_RULES_SHOWN]
    ]
    yield from aligned([("condition", "action", "prediction", "error", "copies"), *rows], "<>>>>")
