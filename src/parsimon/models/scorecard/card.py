"""A scorecard: a sum of whole points for each class, and a scale from totals to probabilities."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Column, Table
from parsimon.models.conditions import Condition, Mask, condition_from_dict, condition_to_dict
from parsimon.models.decisions import Probabilities
from parsimon.models.display import Grid
from parsimon.models.json_data import JsonDict, require, stored_array
from parsimon.models.model import ClassModel
from parsimon.models.risks import BinningTable, CaseCount, binning_tables
from parsimon.models.scorecard.points import (
    Scale,
    Totals,
    balanced_base,
    leads,
    probabilities_of,
    refitted_to_double,
)
from parsimon.models.scorecard.terms import (
    Counter,
    Term,
    apart_from,
    checked_term,
    term_from_dict,
    term_to_dict,
    whole_numbers,
)
from parsimon.models.scorecard.text import card_grids
from parsimon.wording import number_text

STYLES = ("terms", "binned", "bedside")

_SMALL_POINTS = 5
"""Where fewer points double the odds, a whole start is too coarse, and the scale moves instead."""
_MOST_TOTALS = 100


@dataclass(frozen=True, eq=False, kw_only=True)
class Scorecard(ClassModel):
    """Of two classes only one gets points, and the other's total is 0.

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
    scale: Scale = field(default_factory=Scale)
    style: str = "terms"
    """One of `STYLES`. It decides how the card is shown, and not how it predicts."""
    special: Condition = ()
    """A test for each special code, which earns points only from a term that asks for it."""
    spreads: tuple[float, ...] = ()
    """For each term, how far its points lie from their mean on the training rows, on average."""
    everyone: CaseCount | None = None
    """The training rows of a binned card."""
    by_total: Mapping[int, CaseCount] = field(default_factory=dict)
    """The training rows of a bedside score."""

    @cached_property
    def parts(self) -> tuple[Term, ...]:
        labels = self.classes.tolist()
        classes = tuple(labels[::-1] if self.scored == [0] else labels)
        return tuple(replace(term, classes=classes) for term in self.terms)

    @property
    def is_binary(self) -> bool:
        return len(self.base) == 2

    @property
    def scored(self) -> list[int]:
        """The classes that get points."""
        if self.is_binary:
            return [(self.positive or 0) ^ self.scale.against]
        return list(range(len(self.base)))

    @cached_property
    def points(self) -> NDArray[np.int64]:
        """Shape (terms, classes)."""
        points = np.zeros((len(self.terms), len(self.base)), np.int64)
        for row, term in zip(points, self.terms, strict=True):
            row[self.scored] = term.points
        return points

    @property
    def base_points(self) -> Any:
        """In the form of a term's `points`."""
        return int(self.base[self.scored[0]]) if self.is_binary else tuple(self.base.tolist())

    @cached_property
    def evens(self) -> NDArray[np.float64]:
        """Shape (classes,); totals at which all classes are equally likely."""
        return np.where(np.isin(np.arange(len(self.base)), self.scored), self.scale.even, 0.0)

    @cached_property
    def handicaps(self) -> NDArray[np.float64]:
        """The error costs as points. They are rounded, so that every machine breaks a tie alike."""
        costs = self.decision.costs(self.target.categories)
        return np.round(self.scale.to_double * np.log2(costs), 2)

    @cached_property
    def cutoff(self) -> int | None:
        """The least lead with which the positive class is predicted, if one number says it."""
        even = -self.scale.even if self.scale.against else self.scale.even
        if self.decision.threshold is not None:
            return math.ceil(even + self.scale.lead(self.decision.threshold))
        if not self.is_binary:
            return None
        bar = self.handicaps[0] - self.handicaps[1]
        return math.floor(even + bar) + 1 if self.positive else math.ceil(even - bar)

    @property
    def cutoff_total(self) -> int | None:
        """On a lender's scale, the highest total that predicts the positive class."""
        return -self.cutoff if self.cutoff and self.scale.against else self.cutoff

    def totals(self, rows: Table) -> Totals:
        times, totals = Counter(rows), np.tile(self.base[:, None], len(rows))
        for term, points in zip(self.terms, self.points, strict=True):
            totals[points != 0] += np.outer(points[points != 0], times(term))
        return np.ascontiguousarray(totals.T)

    def probabilities(self, rows: Table) -> Probabilities:
        return probabilities_of(self.totals(rows) - self.evens, self.scale.to_double)

    def strength(self, rows: Table, code: int) -> NDArray[np.float64]:
        """A class's probability against its strongest rival, on which the threshold lies."""
        return self.scale.share(leads(self.totals(rows) - self.evens, code))

    def risk(self, total: float) -> float:
        """Of two classes, the probability of the positive one at this total."""
        lead = total - self.scale.even
        return float(self.scale.share(-lead if self.scale.against else lead))

    def predict(self, rows: Table) -> NDArray[np.intp]:
        totals = self.totals(rows)
        worth = totals + self.handicaps
        if self.positive is not None and self.cutoff is not None:
            found = leads(totals, self.positive) >= self.cutoff
            worth[:, self.positive] = np.where(found, np.inf, -np.inf)
        return worth.argmax(axis=1)

    def features_read(self) -> Iterable[str]:
        return (name for term in self.terms for name in term.features)

    def acting_on(self, rows: Table) -> Iterator[Mask]:
        return (times > 0 for times in map(Counter(rows), self.terms))

    def explanations(self, rows: Table) -> list[tuple[Term, ...]]:
        """Their points, each so many `times`, add up with the base to the row's totals."""
        found: list[list[Term]] = [[] for _ in range(len(rows))]
        for term, times in zip(self.parts, map(Counter(rows), self.terms), strict=True):
            earned = {each: replace(term, times=int(each)) for each in np.unique(times).tolist()}
            for row, each in enumerate(times.tolist()):
                if each:
                    found[row].append(earned[each])
        return list(map(tuple, found))

    def contributions(self) -> Iterable[tuple[Sequence[str], float]]:
        return zip((term.features for term in self.terms), self.spreads, strict=True)

    def with_terms(self, terms: Iterable[Term]) -> Self:
        """Only the special codes of their columns stay."""
        terms = tuple(apart_from(term, self.special) for term in terms)
        read = {name for term in terms for name in term.features}
        special = tuple(code for code in self.special if code.feature in read)
        return replace(self, terms=terms, special=special)

    def calibrated(self, rows: Table, sizes: NDArray[Any]) -> Self:
        """With the start at which each class's probabilities sum to its size on these rows."""
        scale, earned = self.scale, self.totals(rows) - self.base
        base = balanced_base(earned, rows.row_weights, sizes, scale.to_double)
        base -= base[1 - self.scored[0]] if self.is_binary else np.median(base)
        if self.is_binary and (self.style == "bedside" or scale.to_double < _SMALL_POINTS):
            odds = float(f"{2 ** np.clip(base.sum() / scale.to_double, -900, 900):.3g}")
            return replace(self, base=0 * self.base, scale=replace(scale, total=0, odds=odds))
        return replace(self, base=np.round(base + self.evens).astype(np.int64))

    def counted_on(self, rows: Table) -> Self:
        """With the figures that it prints of the training rows, which count by their weights."""
        weights, terms, spreads = rows.row_weights, [], []
        shares, hits = weights / weights.sum(), weights * (rows.classes.codes == self.positive)

        def tally(mask: Mask) -> CaseCount:
            return CaseCount(round(float(weights @ mask)), round(float(hits @ mask)))

        is_binned, by_total = self.style == "binned", {}
        counts = map(Counter(rows), self.terms)
        for term, points, times in zip(self.terms, self.points, counts, strict=True):
            coverage, positives = tally(times > 0)
            terms.append(replace(term, coverage=coverage, positives=positives * is_binned))
            spreads.append(float(np.ptp(points) * (shares @ np.abs(times - shares @ times))))
        if self.style == "bedside":
            totals = self.totals(rows).sum(axis=1)
            by_total = {total: tally(totals == total) for total in self._listed_totals(totals)}
        everyone = tally(weights > 0) if is_binned else None
        return replace(
            self, terms=tuple(terms), spreads=tuple(spreads), everyone=everyone, by_total=by_total
        )

    def _listed_totals(self, totals: NDArray[np.int64]) -> range:
        """All that a row may reach, unless an edit has made them too many."""
        low = min(totals.min(), self.points.clip(max=0).sum())
        high = max(totals.max(), self.points.clip(min=0).sum())
        return range(low, high + 1) if high - low <= _MOST_TOTALS else range(0)

    def edited(self, parts: Sequence[Any], rows: Table) -> Self:
        """New points get their scale fitted again. The mean probabilities and the recall stay."""
        card = self.with_terms(checked_term(part, self, self.target.categories) for part in parts)
        if card.style == "binned" and any(len(term.tests) != 1 for term in card.terms):
            card = replace(card, style="terms")
        before, after = self.totals(rows), card.totals(rows)
        if (before != after).any():
            old = self.scale.to_double
            new = refitted_to_double(after, rows.classes.codes, rows.row_weights, old)
            if new != old:
                notice = (
                    f"The scale was fitted to the edited points: {number_text(new)} now double "
                    f"the odds, where {number_text(old)} did."
                )
                scale = replace(self.scale, to_double=new)
                card = replace(card, scale=scale, notices=(*self.notices, notice))
            card = card.calibrated(rows, rows.row_weights @ self.probabilities(rows))
        card = card.counted_on(rows)
        if self.decision.threshold is None or self.positive is None:
            return card
        positives = rows.take(rows.classes.codes == self.positive)
        found = np.count_nonzero(self.predict(positives) == self.positive)
        needed = np.sort(leads(card.totals(positives) - card.evens, self.positive))[::-1][:found]
        threshold = min([self.decision.threshold, *card.scale.share(needed[-1:] - 0.5).tolist()])
        return replace(card, decision=replace(self.decision, threshold=threshold))

    def binning_tables(self) -> list[BinningTable]:
        """One for each column of a binned card. Other cards have none."""
        return binning_tables(self.terms, self.everyone) if self.everyone else []

    def risks(self) -> list[JsonDict]:
        """For each total of a bedside score. `low` and `high` bound the `observed` risk."""
        return [
            {"total": total, "risk": self.risk(total), **tally._asdict(), "observed": tally.rate}
            | dict(zip(("low", "high"), tally.interval, strict=True))
            for total, tally in self.by_total.items()
        ]

    def records(self) -> list[JsonDict]:
        bins = [record for table in self.binning_tables() for record in table.records()]
        return [
            {"text": term.text, "tests": list(map(str, term.tests)), "points": term.points}
            | {"coverage": term.coverage, **(bins[at] if bins else {})}
            for at, term in enumerate(self.parts)
        ]

    def grids(self) -> list[Grid]:
        return card_grids(self)

    def _own_to_dict(self) -> JsonDict:
        return {
            "terms": list(map(term_to_dict, self.terms)),
            "base": self.base,
            "positive": self.positive,
            "scale": asdict(self.scale),
            "style": self.style,
            "special": condition_to_dict(self.special),
            "spreads": self.spreads,
            "everyone": self.everyone,
            "by total": [[total, *tally] for total, tally in self.by_total.items()],
        }

    @classmethod
    def _own_from_dict(cls, stored: JsonDict, columns: dict[str, Column], target: Any) -> JsonDict:
        classes, positive = len(target.categories), stored["positive"]
        allowed = [*range(classes)] + [None] * (classes > 2)
        require(positive in allowed and not isinstance(positive, float), "positive")
        scale, special = Scale(**stored["scale"]), condition_from_dict(stored["special"], columns)
        require(stored["style"] in STYLES[: 3 if classes == 2 else 1], "style")
        require(scale.against in (False, classes == 2), "scale")
        require(all(getattr(code, "value", None) is not None for code in special), "special")
        terms = [term_from_dict(each, columns, classes) for each in stored["terms"]]
        return {
            "terms": tuple(apart_from(term, special) for term in terms),
            "base": whole_numbers(stored, "base", (classes,), 1e15),
            "positive": positive,
            "scale": scale,
            "style": stored["style"],
            "special": special,
            "spreads": tuple(stored_array(stored, "spreads", (len(terms),), 0).tolist()),
            "everyone": stored["everyone"] and _tally(stored["everyone"], least=1),
            "by_total": {int(total): _tally(counts) for total, *counts in stored["by total"]},
        }


def _tally(counts: Sequence[int], least: int = 0) -> CaseCount:
    rows, positives = counts
    require(0 <= positives <= rows and rows >= least, "rows")
    return CaseCount(int(rows), int(positives))
