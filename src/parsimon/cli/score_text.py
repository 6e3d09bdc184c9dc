"""Scores as lines, the same for `evaluate` and for `--cv`."""

from typing import TYPE_CHECKING

from parsimon.cli.terminal import aligned
from parsimon.evaluation.measures import score_grids

if TYPE_CHECKING:
    from parsimon.evaluation.scores import NumberScores, Scores


def score_lines(scores: "Scores | NumberScores") -> list[str]:
    tables = (aligned([grid.header, *grid.rows], grid.alignment) for grid in score_grids(scores))
    return [line for table in tables for line in ("", *table)][1:]
