"""What a set of terms must gain to be on one card: the constraints of its style, as penalties."""

from collections.abc import Container, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from parsimon.learners.linear import Floats
from parsimon.learners.scorecard.catalogue import Catalogue, Shape
from parsimon.learners.scorecard.inputs import STRONG, TRAITS
from parsimon.learners.scorecard.settings import CardSettings
from parsimon.learners.stepwise import BARRED, Mask

_ENTRY_PENALTY = 0.3
_REQUIRED = -1e5
"""It outweighs any other penalty, and no limit."""


class CardPenalty(NamedTuple):
    """The `Penalty` on some shapes, of which the first is the start."""

    entry: float
    """For each class that a term gives points to."""
    each: Floats
    signs: Floats
    """Shape (2, shapes); for negative points, and for positive ones."""
    conflicts: Floats
    """Shape (shapes, shapes)."""
    columns: Floats
    """Shape (shapes, columns); 1 where a term reads that column alone."""
    rising: Floats
    opening: Floats
    """Shape (2, columns); the penalty for being on the card, and the terms which that adds."""
    counted: Mask
    """Whether it counts as a term."""
    limit: float
    others: Mask
    """Those that other classes hold, and have paid for."""

    def total(self, held: Mask, coefficients: Floats) -> float:
        """Of one class, or of several with a row for each."""
        used = (held | self.others).reshape(-1, len(self.each)).any(axis=0)
        up, down = self._directions(held, coefficients)
        entries = (
            held * (self.entry + np.where(coefficients > 0, self.signs[1], self.signs[0]))
        ).sum()
        opening, added = self.opening @ (used @ self.columns > 0)
        excess = max((used & self.counted).sum() + added - self.limit, 0)
        shared = used @ (self.each + self.conflicts @ used / 2) + opening + BARRED * excess
        return float(entries + shared + STRONG * (up & down).sum())

    def of_adding(self, held: Mask, coefficients: Floats) -> Floats:
        used = (held | self.others) * 1.0
        is_open = used @ self.columns > 0
        opening, added = (~is_open * self.opening[:, None]) @ self.columns.T
        size = (used @ self.counted + is_open @ self.opening[1] - self.limit)[:, None]
        excess = np.maximum(size + self.counted + added, 0) - np.maximum(size, 0)
        shared = self.each + used @ self.conflicts + opening + BARRED * excess
        up, down = self._directions(held, coefficients)
        slopes = self.rising * coefficients
        turns = (slopes > 0) * ((down > up) @ self.columns.T)
        turns += (slopes < 0) * ((up > down) @ self.columns.T)
        entries = (
            self.entry + np.where(coefficients > 0, self.signs[1], self.signs[0]) + STRONG * turns
        )
        penalties: Floats = entries + shared * ~self.others
        penalties[:, 0] = -BARRED
        return penalties

    def _directions(self, held: Mask, coefficients: Floats) -> tuple[Mask, Mask]:
        """For each column, whether its points rise anywhere, and whether they fall."""
        slopes = held * self.rising * coefficients
        return (slopes > 0) @ self.columns > 0, (slopes < 0) @ self.columns > 0


class TermPenalties:
    def __init__(self, catalogue: Catalogue, settings: CardSettings) -> None:
        self.entry, self.term = _ENTRY_PENALTY, 0.0
        self._catalogue, self._settings = catalogue, settings
        self._conflict = cache(self._conflict_of)
        names = [each.column.name for each in catalogue.columns]
        self._is_binned = settings.style == "binned"
        self._is_steady = np.array([settings.trends.get(name) != 0 for name in names])
        bins = [(1 + len(each.apart)) * self._is_binned for each in catalogue.columns]
        self._opening = np.array([_REQUIRED * np.isin(names, settings.required), bins])
        self._traits = np.append(catalogue.traits, np.zeros(1, TRAITS))

    def on(
        self, shapes: Sequence[Shape], others: Container[Shape] = (), room: float = np.inf
    ) -> CardPenalty:
        is_single = np.array([len(shape) == 1 for shape in shapes])
        traits = self._traits[[shape[0] if len(shape) == 1 else -1 for shape in shapes]]
        read = np.unique(traits["column"][is_single])
        columns = (traits["column"][:, None] == read) & is_single[:, None]
        conflicts = np.zeros((len(shapes), len(shapes)))
        for own in columns.T:
            for one, other in combinations(np.flatnonzero(own & ~traits["apart"]).tolist(), 2):
                conflicts[one, other] = self._conflict(*shapes[one], *shapes[other])
        return CardPenalty(
            self.entry,
            np.array([0, *(self.term + self._catalogue.penalty(each) for each in shapes[1:])]),
            np.array([traits["if_negative"], traits["if_positive"]]),
            conflicts + conflicts.T,
            columns * 1.0,
            traits["rising"] * self._is_steady[traits["column"]],
            self._opening[:, read],
            (np.arange(len(shapes)) > 0) & ~(traits["apart"] & self._is_binned),
            min(self._settings.max_terms, room),
            np.array([shape in others for shape in shapes]),
        )

    def _conflict_of(self, one: int, other: int) -> float:
        """Two tests of a column will print as groups that share no row, so none may be small."""
        catalogue = self._catalogue
        if catalogue.is_linear[one] or catalogue.is_linear[other]:
            low, high = catalogue.traits["low"], catalogue.traits["high"]
            return STRONG * (low[one] < high[other] and low[other] < high[one])
        column = catalogue.column(one)
        groups = (catalogue.mask(one) + 2 * catalogue.mask(other))[column.real]
        sizes = np.bincount(groups, column.sizes[column.real], 4)
        return BARRED * bool(sizes[1:].all() or sizes[sizes > 0].min() < column.least)
