"""The one text of a score: each figure's name and digits, for the terminal and the page alike."""

from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from parsimon.models.display import Grid, amount
from parsimon.wording import percent, quoted

if TYPE_CHECKING:
    from parsimon.evaluation.intervals import Estimate
    from parsimon.evaluation.scores import NumberScores, Scores

_CLASSES_IN_A_MATRIX = 12


def _three_places(number: float) -> str:
    return f"{number:z.3f}"


class Measure(NamedTuple):
    name: str
    meaning: str
    """The words that follow the figure in a sentence."""
    of: Callable[[Any], "Estimate | None"]
    """Takes scores."""
    show: Callable[[float], str] = _three_places
    sign: int = 1
    """-1 if less is better."""

    def text(self, scores: Any) -> str:
        return self.show(each.value) if (each := self.of(scores)) else ""

    def interval(self, scores: Any) -> str:
        return interval_text(each, self.show) if (each := self.of(scores)) else ""

    def merit(self, scores: Any) -> "Estimate | None":
        """The figure, turned so that higher is better."""
        return (each := self.of(scores)) and each.mapped(lambda value: self.sign * value)


ACCURACY = Measure("accuracy", "right on held-out rows", attrgetter("accuracy"), percent)
BALANCED_ACCURACY = Measure(
    "balanced accuracy",
    "of each class is recognised, on average",
    attrgetter("balanced_accuracy"),
    percent,
)
AUC = Measure("AUC", "is the AUC, where guessing gets 0.5", attrgetter("auc"))
LOG_LOSS = Measure("log loss", "is the log loss", attrgetter("log_loss"), sign=-1)
COST = Measure("cost of errors", "is the cost of errors, a row", attrgetter("cost"), sign=-1)
R2 = Measure("R²", "of the variance is explained (R²)", attrgetter("r2"))
MAE = Measure("mean absolute error", "is the mean error", attrgetter("mae"), amount, -1)
RMSE = Measure("root mean squared error", "is the usual error", attrgetter("rmse"), amount, -1)


def class_measures(label: str) -> tuple[Measure, Measure, Measure]:
    """The recall, the specificity and the precision of one class."""

    def measure(name: str, meaning: str, field: str) -> Measure:
        return Measure(name, meaning, lambda scores: getattr(scores, field).get(label), percent)

    return (
        measure(f"recall of {quoted(label)}", f"of {quoted(label)} is found (recall)", "recalls"),
        measure("specificity", "of the others are cleared (specificity)", "specificities"),
        measure("precision", "of those flagged are right (precision)", "precisions"),
    )


def interval_text(estimate: "Estimate", show: Callable[[float], str]) -> str:
    return f"{show(estimate.low)} to {show(estimate.high)}"


def score_grids(scores: "Scores | NumberScores") -> list[Grid]:
    """Every figure with its interval; and for classes, how the rows of each were predicted."""
    if not hasattr(scores, "classes"):
        return [_figures(scores, [R2, MAE, RMSE])]
    own: Any = scores
    measures = [] if own.positive is None else list(class_measures(own.positive))
    measures += [COST] * (abs(own.cost.value + own.accuracy.value - 1) > 1e-9)
    return [_figures(own, [*measures, ACCURACY, BALANCED_ACCURACY, AUC, LOG_LOSS]), _classes(own)]


def change_text(change: float, measure: str) -> str:
    """A difference in the measure of that name: of a share in points, and otherwise as it is."""
    if measure.endswith(("accuracy", "specificity")):
        return f"{100 * change:+z.1f} points".replace("-", "−")
    return f"{change:+z.3f}".replace("-", "−")


def _figures(scores: Any, measures: list[Measure]) -> Grid:
    rows = [(each.name, each.text(scores), each.interval(scores)) for each in measures]
    return Grid("", ("", "", "95% interval"), [row for row in rows if row[1]], "<><")


def _classes(scores: "Scores") -> Grid:
    """With many classes, only their figures."""
    shown = scores.classes if len(scores.classes) <= _CLASSES_IN_A_MATRIX else ()
    header = ("true class", *(f"as {name}" for name in shown), "recall", "specificity", "precision")
    rows = []
    for name, counts in zip(scores.classes, scores.confusion.tolist(), strict=True):
        shares = (each.text(scores) for each in class_measures(name))
        rows.append((name, *(f"{count:,}" for count in counts[: len(shown)]), *shares))
    return Grid("", header, rows, "<" + ">" * (len(shown) + 3))
