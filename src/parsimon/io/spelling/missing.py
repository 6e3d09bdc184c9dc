"""The ways to write that a cell is missing."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.texts import ALWAYS_MISSING, MISSING_AMONG_NUMBERS
from parsimon.io.spelling.arrays import Texts
from parsimon.io.spelling.numerals import numbers_in


class Marks(NamedTuple):
    """For each distinct text of a column."""

    missing: NDArray[np.bool_]
    missing_among_numbers: NDArray[np.bool_]
    """Those too that may be a category of their own in a column of text."""


class MissingMarkers:
    """The usual markers, or the user's own, which then hold in every column."""

    def __init__(self, na: tuple[str, ...] | None) -> None:
        own = [text.strip() for text in na or ()]
        self._certain = frozenset([*ALWAYS_MISSING, *own])
        self.among_numbers = self._certain.union(MISSING_AMONG_NUMBERS if na is None else ())
        self._numbers = numbers_in(own) if own else np.empty(0)

    def in_texts(self, texts: Texts) -> Marks:
        return Marks(texts.among(self._certain), texts.among(self.among_numbers))

    def blank_numbers(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """With NaN for each marker that is a number, so that -999 also finds -999.0."""
        if not len(self._numbers):
            return values
        return np.where(np.isin(values, self._numbers), np.nan, values)
