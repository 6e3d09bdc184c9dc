"""How often each interval that is labelled 95% holds the true figure.

python -m benchmarks.intervals [SIMULATIONS]
"""

import sys
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr, ndtri

from parsimon.evaluation.intervals import Estimate
from parsimon.evaluation.scores import score, score_numbers
from parsimon.models.decisions import Decision

Case = Callable[[Generator], tuple[Estimate | None, float]]
"""Draws test rows, and gives their estimate and the true figure."""

_TWO = ("a", "b")


def auc(
    random: Generator, positives: int, negatives: int, area: float, spread: float = 1, size: int = 1
) -> tuple[Estimate | None, float]:
    """Normal scores, the positives' `spread` times as wide. Groups of `size` share half of it."""
    true = np.repeat([1, 0], [positives, negatives])
    groups, noise = np.arange(len(true)) // size, random.normal(size=(2, len(true)))
    noise = (noise[0] + noise[1][groups]) / np.sqrt(2)
    given = ndtr(np.where(true, spread * noise + ndtri(area) * np.hypot(1, spread), noise) / 5)
    shares = np.column_stack([1 - given, given])
    return score(true, true, _TWO, groups if size > 1 else None, shares, Decision("b")).auc, area


def balanced(random: Generator, sizes: list[int], recalls: list[float]) -> tuple[Estimate, float]:
    true = np.repeat(np.arange(len(sizes)), sizes)
    predicted = (true + (random.random(len(true)) > np.array(recalls)[true])) % len(sizes)
    found = score(true, predicted, tuple(map(str, range(len(sizes)))))
    return found.balanced_accuracy, float(np.mean(recalls))


def grouped(random: Generator, sizes: list[int], accuracy: float) -> tuple[Estimate, float]:
    """Each group has an accuracy of its own."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    own = random.beta(5 * accuracy, 5 * (1 - accuracy), len(sizes))[groups]
    true = random.integers(2, size=len(groups))
    return score(true, true ^ (random.random(len(true)) > own), _TWO, groups).accuracy, accuracy


def weighted(random: Generator, rows: int, accuracy: float) -> tuple[Estimate, float]:
    true, weights = random.integers(2, size=rows), random.lognormal(size=rows)
    found = score(true, true ^ (random.random(rows) > accuracy), _TWO, weights=weights)
    return found.accuracy, accuracy


def cost(random: Generator, rows: int, error: float) -> tuple[Estimate, float]:
    """A tenth of the rows cost ten times as much to miss."""
    true = (random.random(rows) < 0.1).astype(int)
    predicted, decision = true ^ (random.random(rows) < error), Decision(error_costs={"b": 10})
    return score(true, predicted, _TWO, decision=decision).cost, 1.9 * error


def log_loss(random: Generator, rows: int, sure: float) -> tuple[Estimate | None, float]:
    true, shares = (random.random(rows) > sure).astype(int), np.array([sure, 1 - sure])
    found = score(true, 0 * true, _TWO, None, np.tile(shares, (rows, 1)))
    return found.log_loss, float(-shares @ np.log(shares))


def number(
    random: Generator, figure: str, rows: int, size: int = 1
) -> tuple[Estimate | None, float]:
    """Errors have Laplace's long tails. Those of a group of `size` are the same."""
    groups, predicted = np.arange(rows) // size, random.normal(0, 2, rows)
    true = predicted + random.laplace(size=rows)[groups]
    found = score_numbers(true, predicted, groups if size > 1 else None)
    return getattr(found, figure), {"mae": 1, "rmse": 2**0.5, "r2": 2 / 3}[figure]


def _case(draw: Callable[..., tuple[Estimate | None, float]], *arguments: object) -> Case:
    return lambda random: draw(random, *arguments)


CASES = {
    "AUC 0.97, 10 positives and 200 negatives": _case(auc, 10, 200, 0.97),
    "AUC 0.97, the same with positives twice as spread": _case(auc, 10, 200, 0.97, 2),
    "AUC 0.99, 50 and 50": _case(auc, 50, 50, 0.99),
    "AUC 0.9, 4 and 4": _case(auc, 4, 4, 0.9),
    "AUC 0.75, 15 and 300": _case(auc, 15, 300, 0.75),
    "AUC 0.8, 300 and 700": _case(auc, 300, 700, 0.8),
    "AUC 0.85, 20 groups of 10": _case(auc, 60, 140, 0.85, 1, 10),
    "Balanced accuracy, five classes of 200 at 0.98, one of 15 at 0.5": _case(
        balanced, [200] * 5 + [15], [0.98] * 5 + [0.5]
    ),
    "Balanced accuracy, 500 at 0.95 and 8 at 0.8": _case(balanced, [500, 8], [0.95, 0.8]),
    "Balanced accuracy, 20 classes of 5 at 0.9": _case(balanced, [5] * 20, [0.9] * 20),
    "Accuracy 0.8, 3 groups of 50": _case(grouped, [50] * 3, 0.8),
    "Accuracy 0.8, 5 groups of 50": _case(grouped, [50] * 5, 0.8),
    "Accuracy 0.8, 10 groups of 50": _case(grouped, [50] * 10, 0.8),
    "Accuracy 0.9, 30 groups of 1 to 59": _case(grouped, list(range(1, 60, 2)), 0.9),
    "Accuracy 0.97, 30 groups of 20": _case(grouped, [20] * 30, 0.97),
    "Accuracy 0.99, 15 rows": _case(grouped, [1] * 15, 0.99),
    "Accuracy 0.9, 200 weighted rows": _case(weighted, 200, 0.9),
    "Cost, 3% errors in 100 rows": _case(cost, 100, 0.03),
    "Log loss, 40 rows that are 97% sure": _case(log_loss, 40, 0.97),
    "Mean absolute error, 20 rows": _case(number, "mae", 20),
    "Mean absolute error, 10 groups of 10": _case(number, "mae", 100, 10),
    "Root mean squared error, 50 rows": _case(number, "rmse", 50),
    "R², 50 rows": _case(number, "r2", 50),
    "R², 1,000 rows": _case(number, "r2", 1000),
}


def simulate(case: Case, times: int) -> tuple[float, float, float]:
    """The share of the intervals that cover, and their median and least width."""
    random, covered, widths = np.random.default_rng(0), 0, []
    for _ in range(times):
        found, truth = case(random)
        assert found is not None
        covered += found.low <= truth <= found.high
        widths.append(found.high - found.low)
    return covered / times, float(np.median(widths)), min(widths)


def main(times: int = 2000) -> None:
    print("| Case | Covers | Median width |\n|---|--:|--:|")
    for name, case in CASES.items():
        covers, width, _ = simulate(case, times)
        print(f"| {name} | {covers:.1%} | {width:.3f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
