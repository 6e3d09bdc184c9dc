"""How the training rows of two classes fall on a card: by bin, or by total."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from parsimon.models.conditions import condition_text
from parsimon.models.display import Grid
from parsimon.models.json_data import JsonDict
from parsimon.models.scorecard.terms import Term
from parsimon.wording import percent, quoted

_Z = 1.959964
_FEW = 3.5
"""Wilson's bound is too tight for fewer hits or misses (Brown, Cai and DasGupta, 2001)."""


class CaseCount(NamedTuple):
    rows: int
    positives: int

    @property
    def rate(self) -> float | None:
        return self.positives / self.rows if self.rows else None

    @property
    def interval(self) -> tuple[float, float]:
        """Of the rate, at 95%."""
        return (0.0, 1.0) if self.rate is None else wilson(self.rate, self.rows)


def wilson(share: float, rows: float) -> tuple[float, float]:
    """The 95% interval of a share of so many rows."""
    return _lower_bound(share, rows), 1 - _lower_bound(1 - share, rows)


def _lower_bound(share: float, rows: float) -> float:
    pull = _Z**2 / rows
    bound = (share + pull / 2 - math.sqrt(pull * share * (1 - share) + pull**2 / 4)) / (1 + pull)
    if 0 < share * rows < _FEW:
        from scipy.special import gammaincinv

        bound = min(bound, float(gammaincinv(share * rows, 0.05)) / rows)
    return min(max(bound, 0.0), share)


def rate_text(rate: float | None) -> str:
    return "" if rate is None else percent(rate)


class BinningTable(NamedTuple):
    """The bins of one column, each a term."""

    column: str
    bins: tuple[Term, ...]
    everyone: CaseCount

    @property
    def tallies(self) -> list[CaseCount]:
        return [CaseCount(term.coverage, term.positives) for term in self.bins]

    @property
    def evidence(self) -> list[float]:
        """Each bin's weight of evidence: ln(its share of the negatives / that of positives)."""
        return [math.log(negatives / positives) for negatives, positives in self._shares()]

    @property
    def information_value(self) -> float:
        return sum((one - other) * math.log(one / other) for one, other in self._shares())

    def records(self) -> list[JsonDict]:
        return [
            {"column": self.column, "positives": tally.positives, "rate": tally.rate}
            | {"woe": evidence, "information_value": self.information_value}
            for tally, evidence in zip(self.tallies, self.evidence, strict=True)
        ]

    def grid(self, positive: str) -> Grid:
        rows = [
            (
                f"{term.points:+}" if term.points else "0",
                f"{tally.rows:,}",
                percent(tally.rows / self.everyone.rows),
                f"{tally.positives:,}",
                rate_text(tally.rate),
                f"{evidence:+.2f}" if tally.rows else "",
                condition_text(term.tests),
            )
            for term, tally, evidence in zip(self.bins, self.tallies, self.evidence, strict=True)
        ]
        header = "points", "rows", "share", quoted(positive), "rate", "WoE", "bin"
        caption = f"{self.column}: information value {self.information_value:.3f}"
        return Grid(caption, header, rows, ">>>>>><")

    def _shares(self) -> list[tuple[float, float]]:
        """Of all negatives, and of all positives. A bin that lacks either gets one average row."""
        rows, positives = self.everyone
        sizes = max(rows - positives, 1), max(positives, 1)
        shares = [((n - hits) / sizes[0], hits / sizes[1]) for n, hits in self.tallies]
        return [
            (one, other) if one > 0 < other else (one + 1 / rows, other + 1 / rows)
            for one, other in shares
        ]


def binning_tables(bins: Sequence[Term], everyone: CaseCount) -> list[BinningTable]:
    """The bins of a column stand together."""
    runs = groupby(bins, lambda term: term.features[0])
    return [BinningTable(name, tuple(own), everyone) for name, own in runs]
