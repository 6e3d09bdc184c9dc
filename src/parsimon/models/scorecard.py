"""A scorecard: a sum of whole points for each class, and a scale from totals to probabilities."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Column, NumericColumn, Table
from parsimon.models.conditions import Mask, condition_from_dict, condition_to_dict
from parsimon.models.decisions import Probabilities
from parsimon.models.display import Grid
from parsimon.models.json_data import JsonDict, require, stored_array
from parsimon.models.model import ClassModel
from parsimon.models.points import (
    POINTS_TO_DOUBLE,
    Totals,
    balanced_base,
    lead_of_share,
    leads,
    probabilities_of,
    share_of_lead,
)
from parsimon.models.terms import MOST_POINTS, Counter, Steps, Term, checked_term, points_text
from parsimon.wording import counted, percent, quoted

_SHOWN_TOTALS = (-130, -100, -80, -60, -40, -20, 0, 20, 40, 60, 80, 100, 130)
_SHOWN_GAPS = (0, 5, 10, 15, 20, 30, 40, 60, 80, 100, 130)
_MOST_CLASS_COLUMNS = 6


@dataclass(frozen=True, eq=False, kw_only=True)
class Scorecard(ClassModel):
    """Of two classes only the positive one gets points, and the other's total is 0.

    The decision's threshold is on the positive class's probability against its strongest rival,
    so that it is a number of points.
    """

    kind = "scorecard"
    noun = "term"

    terms: tuple[Term, ...]
    base: NDArray[np.int64]
    """Shape (classes,); the points that every row starts from."""
    positive: int | None
    """The code of the positive class, which two classes always have."""
    spreads: tuple[float, ...] = ()
    """For each term, how far its points lie from their mean on the training rows, on average."""

    @cached_property
    def parts(self) -> tuple[Term, ...]:
        labels = self.classes.tolist()
        classes = tuple(labels[::-1] if self._is_binary and self.positive == 0 else labels)
        return tuple(replace(term, classes=classes) for term in self.terms)

    @cached_property
    def points(self) -> NDArray[np.int64]:
        """Shape (terms, classes)."""
        points = np.zeros((len(self.terms), len(self.base)), np.int64)
        for row, term in zip(points, self.terms, strict=True):
            row[self._scored] = term.points
        return points

    @property
    def base_points(self) -> Any:
        """In the form of a term's `points`."""
        return int(self.base[self.positive]) if self._is_binary else tuple(self.base.tolist())

    @cached_property
    def cutoff(self) -> int | None:
        """The least lead with which the positive class is predicted, if one number says it."""
        if self.decision.threshold is not None:
            return math.ceil(lead_of_share(self.decision.threshold))
        if not self._is_binary:
            return None
        bar = self._handicaps[0] - self._handicaps[1]
        return math.floor(bar) + 1 if self.positive else math.ceil(-bar)

    def totals(self, rows: Table) -> Totals:
        times, totals = Counter(rows), np.tile(self.base[:, None], len(rows))
        for term, points in zip(self.terms, self.points, strict=True):
            totals[points != 0] += np.outer(points[points != 0], times(term))
        return np.ascontiguousarray(totals.T)

    def probabilities(self, rows: Table) -> Probabilities:
        return probabilities_of(self.totals(rows))

    def predict(self, rows: Table) -> NDArray[np.intp]:
        totals = self.totals(rows)
        worth = totals + self._handicaps
        if self.positive is not None and self.cutoff is not None:
            found = leads(totals, self.positive) >= self.cutoff
            worth[:, self.positive] = np.where(found, np.inf, -np.inf)
        return worth.argmax(axis=1)

    def features_read(self) -> Iterable[str]:
        return (name for term in self.terms for name in term.features)

    def acting_on(self, rows: Table) -> Iterator[Mask]:
        return (times > 0 for times in map(Counter(rows), self.terms))

    def reasons(self, rows: Table) -> list[tuple[Term, ...]]:
        """Their points, each so many `times`, add up with the base to the row's totals."""
        found: list[list[Term]] = [[] for _ in range(len(rows))]
        for term, times in zip(self.parts, map(Counter(rows), self.terms), strict=True):
            earned = {each: replace(term, times=int(each)) for each in np.unique(times).tolist()}
            for row, each in enumerate(times.tolist()):
                if each:
                    found[row].append(earned[each])
        return list(map(tuple, found))

    def importances(self) -> dict[str, float]:
        """Each term's spread is shared evenly among its columns."""
        totals = dict.fromkeys(self.features_read(), 0.0)
        for term, spread in zip(self.terms, self.spreads, strict=True):
            for name in term.features:
                totals[name] += (spread + 1e-12) / len(term.features)
        return {name: total / sum(totals.values()) for name, total in totals.items()}

    def counted_on(self, rows: Table, weights: NDArray[np.float64]) -> Self:
        """With the coverage and the spread of each term."""
        terms, spreads, shares = [], [], weights / weights.sum()
        counts = map(Counter(rows), self.terms)
        for term, points, times in zip(self.terms, self.points, counts, strict=True):
            terms.append(replace(term, coverage=round(float(weights @ (times > 0)))))
            spreads.append(float(np.ptp(points) * (shares @ np.abs(times - shares @ times))))
        return replace(self, terms=tuple(terms), spreads=tuple(spreads))

    def rebased(self, rows: Table, weights: NDArray[np.float64], sizes: NDArray[Any]) -> Self:
        """With the base at which each class's probabilities sum to its size on these rows."""
        base = balanced_base(self.totals(rows) - self.base, weights, sizes, self.base)
        level = base[1 - (self.positive or 0)] if self._is_binary else int(np.median(base))
        return replace(self, base=base - level)

    def edited(self, parts: Sequence[Any], rows: Table) -> Self:
        """The base moves to keep the mean probabilities, and a threshold to keep the recall."""
        terms = tuple(checked_term(part, self, self.target.categories) for part in parts)
        weights, before = np.ones(len(rows)), self.totals(rows)
        card = replace(self, terms=terms).counted_on(rows, weights)
        shift = np.round((before - card.totals(rows)).mean(axis=0)).astype(np.int64)
        card = replace(card, base=self.base + shift)
        card = card.rebased(rows, weights, probabilities_of(before).sum(axis=0))
        if self.decision.threshold is None or self.positive is None:
            return card
        positives = rows.take(rows.classes.codes == self.positive)
        found = np.count_nonzero(self.predict(positives) == self.positive)
        needed = np.sort(leads(card.totals(positives), self.positive))[::-1][:found]
        threshold = min([self.decision.threshold, *share_of_lead(needed[-1:] - 0.5).tolist()])
        return replace(card, decision=replace(self.decision, threshold=threshold))

    def records(self) -> list[JsonDict]:
        return [
            {
                "text": term.text,
                "tests": list(map(str, term.tests)),
                "points": term.points,
                "coverage": term.coverage,
            }
            for term in self.parts
        ]

    def grids(self) -> list[Grid]:
        return [self._card_grid(), self._scale_grid()]

    def _card_grid(self) -> Grid:
        size = counted(len(self.terms), "term") + ("" if self.complete else " (partial)")
        sentences = [f"{size} for {quoted(self.target.name)}."]
        if any(term.steps for term in self.terms):
            sentences.append("FOR EACH counts full steps, and none outside its range.")
        names = self.target.categories
        lines = [(self.base_points, "", "START")]
        lines += [(term.points, f"{term.coverage:,}", term.when) for term in self.terms]
        if len(names) > _MOST_CLASS_COLUMNS:
            rows = [(rows, when, points_text(points, names)) for points, rows, when in lines]
            return Grid(" ".join(sentences), ("coverage", "term", "points"), rows, "><<")
        header = ["points"] if self._is_binary else list(names)
        cells = [
            (*(f"{each:+}" if each else "0" for each in np.ravel(points)), rows, when)
            for points, rows, when in lines
        ]
        alignment = ">" * len(header) + "><"
        return Grid(" ".join(sentences), (*header, "coverage", "term"), cells, alignment)

    def _scale_grid(self) -> Grid:
        names, said = self.target.categories, self.decision.sentences()
        name = "" if self.positive is None else quoted(names[self.positive])
        if self._is_binary:
            assert self.cutoff is not None
            said.append(f"A total of {self.cutoff} or more predicts {name}.")
            said.append(f"Every {POINTS_TO_DOUBLE} points double its odds.")
            totals = sorted({*_SHOWN_TOTALS, self.cutoff})
            rows = [(str(total), percent(min(share_of_lead(total), 0.9999))) for total in totals]
            return Grid(" ".join(said), ("total", f"probability of {name}"), rows, ">>")
        if self.cutoff is not None:
            said.append(f"{name} is predicted if it leads every class by {self.cutoff} or more.")
        said.append(
            "The highest total wins" if self.cutoff is None else "Of the others, the highest wins"
        )
        added = [
            f"{each:+.2f} to {quoted(names[at])}" for at, each in enumerate(self._handicaps) if each
        ]
        said[-1] += f", after adding {', '.join(added)}." if added else "."
        said.append("A class's probability is its weight, divided by the sum of the weights.")
        rows = [(str(gap), f"{2 ** (-gap / POINTS_TO_DOUBLE):.3f}") for gap in _SHOWN_GAPS]
        return Grid(" ".join(said), ("points behind the highest total", "weight"), rows, ">>")

    @property
    def _is_binary(self) -> bool:
        return len(self.base) == 2

    @property
    def _scored(self) -> list[int]:
        return [self.positive or 0] if self._is_binary else list(range(len(self.base)))

    @cached_property
    def _handicaps(self) -> NDArray[np.float64]:
        """The error costs as points. They are rounded, so that every machine breaks a tie alike."""
        return np.round(POINTS_TO_DOUBLE * np.log2(self.decision.costs(self.target.categories)), 2)

    def _own_to_dict(self) -> JsonDict:
        terms = [
            {
                "tests": condition_to_dict(term.tests),
                "steps": term.steps and _steps_to_dict(term.steps),
                "points": term.points,
                "coverage": term.coverage,
            }
            for term in self.terms
        ]
        own = {"base": self.base, "positive": self.positive, "spreads": self.spreads}
        return {"terms": terms, **own}

    @classmethod
    def _own_from_dict(cls, stored: JsonDict, columns: dict[str, Column], target: Any) -> JsonDict:
        classes, positive = len(target.categories), stored["positive"]
        allowed = [*range(classes)] + [None] * (classes > 2)
        require(positive in allowed and not isinstance(positive, float), "positive")
        terms = tuple(_term_from_dict(each, columns, classes) for each in stored["terms"])
        return {
            "terms": terms,
            "base": _whole_points(stored, "base", (classes,), 1e15),
            "positive": positive,
            "spreads": tuple(stored_array(stored, "spreads", (len(terms),), 0).tolist()),
        }


def _steps_to_dict(steps: Steps) -> JsonDict:
    return {
        key: value for key, value in asdict(replace(steps, column=None)).items() if key != "column"
    }


def _term_from_dict(stored: JsonDict, columns: dict[str, Column], classes: int) -> Term:
    tests, steps = condition_from_dict(stored["tests"], columns), None
    require(bool(tests) != bool(stored["steps"]), "terms")
    if not tests:
        column = columns[stored["steps"]["feature"]]
        require(isinstance(column, NumericColumn), "steps")
        steps = Steps(**stored["steps"], column=column)  # type: ignore[arg-type]
    points = _whole_points(
        stored, "points", () if classes == 2 else (classes,), MOST_POINTS
    ).tolist()
    return Term(tests, points if classes == 2 else tuple(points), steps, int(stored["coverage"]))


def _whole_points(
    stored: JsonDict, key: str, shape: tuple[int, ...], most: float
) -> NDArray[np.int64]:
    points = stored_array(stored, key, shape, -most, most)
    require((points == points.round()).all(), key)
    return points.astype(np.int64)
