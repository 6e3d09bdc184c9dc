"""Scores as lines, the same for `evaluate` and for `--cv`."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from parsimon.cli.terminal import aligned
from parsimon.models.display import amount
from parsimon.wording import percent, quoted

if TYPE_CHECKING:
    from parsimon.evaluation.intervals import Estimate
    from parsimon.evaluation.scores import NumberScores, Scores

_CLASSES_IN_A_MATRIX = 12
_Figure = tuple[str, "Estimate | None", Callable[[float], str]]


def score_lines(scores: "Scores | NumberScores") -> Iterator[str]:
    from parsimon.evaluation.scores import Scores

    if isinstance(scores, Scores):
        yield from _figure_lines(_class_figures(scores))
        yield ""
        yield from _class_lines(scores)
    else:
        errors = ("mean absolute error", scores.mae), ("root mean squared error", scores.rmse)
        figures: list[_Figure] = [(name, each, amount) for name, each in errors]
        yield from _figure_lines([("R²", scores.r2, _three_places), *figures])


def interval_text(estimate: "Estimate", show: Callable[[float], str]) -> str:
    return f"{show(estimate.low)} to {show(estimate.high)}"


def _three_places(number: float) -> str:
    return f"{number:.3f}"


def _class_figures(scores: "Scores") -> list[_Figure]:
    """With a positive class, what concerns it comes first."""
    figures: list[_Figure] = []
    if (positive := scores.positive) is not None:
        figures += [
            (f"recall of {quoted(positive)}", scores.recalls.get(positive), percent),
            ("specificity", scores.specificities.get(positive), percent),
            ("precision", scores.precisions.get(positive), percent),
        ]
    if abs(scores.cost.value + scores.accuracy.value - 1) > 1e-9:
        figures.append(("cost of errors, a row", scores.cost, _three_places))
    return [
        *figures,
        ("accuracy", scores.accuracy, percent),
        ("balanced accuracy", scores.balanced_accuracy, percent),
        ("AUC", scores.auc, _three_places),
        ("log loss", scores.log_loss, _three_places),
    ]


def _figure_lines(figures: list[_Figure]) -> list[str]:
    rows = [
        (name, show(each.value), interval_text(each, show)) for name, each, show in figures if each
    ]
    return aligned([("", "", "95% interval"), *rows], "<><")


def _class_lines(scores: "Scores") -> list[str]:
    """For each true class, how its rows were predicted; with many classes, only its figures."""
    shown = scores.classes if len(scores.classes) <= _CLASSES_IN_A_MATRIX else ()
    rows = [("true class", *(f"as {name}" for name in shown), "recall", "specificity", "precision")]
    for name, counts in zip(scores.classes, scores.confusion.tolist(), strict=True):
        by_class = scores.recalls, scores.specificities, scores.precisions
        shares = (percent(each[name].value) if name in each else "" for each in by_class)
        rows.append((name, *(f"{count:,}" for count in counts[: len(shown)]), *shares))
    return aligned(rows, "<" + ">" * (len(shown) + 3))
