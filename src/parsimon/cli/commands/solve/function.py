"""How the approximation of a function is shown."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from parsimon.cli.commands.solve.common import run_keys, speed_line
from parsimon.cli.terminal import aligned
from parsimon.wording import counted
from parsimon.xcs.functions.approximation import Box
from parsimon.xcs.functions.solver import FunctionSolution

_RULES_SHOWN = 8


def keys(solution: FunctionSolution) -> dict[str, Any]:
    return run_keys(solution) | {
        "settings": asdict(solution.settings) | asdict(solution.function_settings),
        "mae": solution.mae,
        "rules": len(solution.population),
    }


def lines(solution: FunctionSolution) -> Iterator[str]:
    yield f"Approximated {solution.problem} with a mean absolute error of {solution.mae:.2g}."
    yield speed_line(solution.trials, "trial", solution.seconds)
    if boxes := solution.population:
        yield ""
        yield f"The population has {counted(len(boxes), 'rule')}. Those with the most copies:"
        header = ("x", "y", "prediction", "error", "copies")
        yield from aligned([header, *map(_cells, boxes[:_RULES_SHOWN])], "<<<>>")


def figure(solution: FunctionSolution) -> Any:
    from parsimon.report.function_plots import function_figure

    return function_figure(solution)


def _cells(box: Box) -> tuple[str, ...]:
    terms = (
        f" {'-' if slope < 0 else '+'} {abs(slope):.3f} × {name}"
        for slope, name in zip(box.slopes, "xy", strict=True)
    )
    return (
        *(f"{low:5.2f} to {high:5.2f}" for low, high in box.bounds),
        f"{box.intercept:6.3f}{''.join(terms)}",
        f"{box.error:.4f}",
        f"{box.numerosity:,}",
    )
