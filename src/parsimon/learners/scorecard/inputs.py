"""What one column can offer a card: tests of its bin codes, and clipped linear inputs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, xlogy

from parsimon.data.bin_mapper import FEWEST_ROWS, Bins
from parsimon.data.binning import roundest
from parsimon.data.texts import truth_in
from parsimon.learners.linear import Floats
from parsimon.learners.scorecard.settings import CardSettings
from parsimon.learners.stepwise import BARRED, Mask

STRONG = 5.0
"""The evidence, in nats, that an overlap, a zigzag, a "no" or a further test needs: p ≈ 0.002."""

TRAITS = np.dtype(
    [
        ("column", np.intp),
        ("penalty", float),
        ("if_negative", float),  # the further penalty of a coefficient with that sign
        ("if_positive", float),
        ("alone", bool),  # whether it may be a term by itself
        ("joins", bool),  # whether it may be one of several tests
        ("apart", bool),  # whether it asks for a missing value or a special code
        ("required", bool),  # whether its column must be on the card
        ("rising", float),  # 1 or -1 if it rises or falls with a number
        ("low", float),  # where it changes: at one cut, or from `low` up to `high`
        ("high", float),
    ]
)

_TEST_PENALTY, _CUT_PENALTY, _SUBSET_PENALTY = 1.0, 0.5, 0.6
"""The last two, shares of the log of the choices, spare 1.8 terms a card and add 0.2 of AUC."""
_WHOLE_PENALTY, _PART_PENALTY = 0.3, 0.8
_SPANS = [(0.01, 0.99), (0.01, 0.5), (0.5, 0.99), (0.25, 0.75), (0.01, 0.75), (0.25, 0.99)]
"""The quantiles that a linear input may run between. All but the first add 0.4 of AUC."""
_SPREAD = 0.5
"""The standard deviation of a linear input: that of a test which half of the rows pass."""
_LEAST_BIN = 0.05
_MOST_SUBSETS = 64

Offers = tuple[NDArray[Any], NDArray[Any]]
"""Inputs of the shape (inputs, codes), and their `TRAITS`."""


def least_rows(sizes: Floats) -> float:
    """How many rows a test must pass, and fail, given the size of each class."""
    floor = min(FEWEST_ROWS, sizes.sum() / 4)
    return float(max(floor, min(0.6 * sizes.sum() ** 0.5, sizes[sizes > 0].min() / 2)))


class ColumnInputs:
    """A term of one test leaves out the middle row of its column, which a missing value is like.

    Attributes:
        by_code: Shape (inputs, codes); 0 or 1 for a test, and about the mean of a linear input.
        real: The codes of the bins or categories that have rows, but for special ones.
        fill: The number that a missing one counts as.
        yes: The code of a yes, if the column is a question.
    """

    def __init__(
        self,
        bins: Bins,
        column: Any,
        weights: Floats,
        counts: Floats,
        settings: CardSettings,
        splits: Sequence[Mask] = (),
    ) -> None:
        """`counts` has the shape (classes, codes). `splits` are tests that the scan asks for."""
        self.bins, self.column, self.sizes = bins, column, counts.sum(axis=0)
        self.apart = [*bins.special_codes.tolist(), *[bins.size] * bool(self.sizes[-1])]
        self._is_real = self.sizes > 0
        self._is_real[self.apart] = False
        self.real = np.flatnonzero(self._is_real)
        self.weights, self._counts, self._style = weights, counts, settings.style
        self._trend = settings.trends.get(column.name)
        self.least = handful = least_rows(counts.sum(axis=1))
        if self._style == "binned" and len(self.real) > 2:
            self.least = max(handful, _LEAST_BIN * self.sizes.sum())
        self.yes, self.fill = self._yes(), 0.0
        apart = np.arange(bins.size + 1) == np.array(self.apart)[:, None]
        offers = [self._tests(apart, handful, apart=True, alone=True)]
        if len(self.real) > 1:
            offers += self._of_numbers() if bins.ordered else self._of_categories()
        if splits:
            offers.append(self._tests(np.array([self.side(at) for at in splits]), 0))
        self.by_code = np.concatenate([values for values, _ in offers], dtype=float)
        self.traits = np.concatenate([traits for _, traits in offers], dtype=TRAITS)

    def side(self, split: Mask) -> Mask:
        """The real codes of a split. Of a question, either side serves, so it is the yes."""
        codes = np.arange(len(self.sizes))
        wanted = np.flatnonzero(split) if self.yes is None else self.yes
        return np.isin(codes, wanted) & self._is_real

    def heights(self, low: float, high: float) -> Floats:
        """Each row's number, clipped, from 0 to 1. That of a special code is 0."""
        values = self.column.values
        heights = (np.where(np.isnan(values), self.fill, values).clip(low, high) - low) / (
            high - low
        )
        return heights * ~np.isin(values, self.bins.specials) if self.bins.specials else heights

    def linear(self, low: float, high: float) -> Floats:
        """Those, centred and scaled."""
        return _standard(self.heights(low, high), self.weights)

    def _yes(self) -> int | None:
        if len(self.real) != 2:
            return None
        if self.bins.ordered:
            known = self.column.values[self.column.known]
            is_flag = np.isin(known, (0, 1, *self.bins.specials)).all()
            return int(self.real[1]) if is_flag else None
        truths = [truth_in(self.column.categories[code]) for code in self.real]
        return int(self.real[truths.index(True)]) if set(truths) == {True, False} else None

    def _tests(self, masks: Mask, least: float, **given: Any) -> Offers:
        """Those with enough rows on either side."""
        traits = np.zeros(len(masks), TRAITS)
        for name, value in given.items():
            traits[name] = value
        traits["penalty"] += _TEST_PENALTY
        passing, whole = masks @ self.sizes, self.sizes @ (self._is_real | ("apart" in given))
        traits["alone"] |= self._style == "bedside" and bool(self.apart)
        if self.yes is not None and "apart" not in given:
            traits["alone"] &= masks[:, self.yes]
            traits["penalty"] += STRONG * ~masks[:, self.yes]
        kept = np.minimum(passing, whole - passing) >= least
        return masks[kept], traits[kept]

    def _sides(self, order: NDArray[np.intp], cuts: NDArray[np.intp]) -> Mask:
        """For each cut, the codes after so many of `order`. Then for each, those before."""
        ranks = np.zeros(len(self.sizes), np.intp)
        ranks[order] = np.arange(len(order))
        after = ranks >= cuts[:, None]
        return np.concatenate([after, ~after]) & self._is_real

    def _of_numbers(self) -> list[Offers]:
        is_real = self.column.known & ~np.isin(self.column.values, self.bins.specials)
        distinct, ranks = np.unique(self.column.values[is_real], return_inverse=True)
        sizes = np.bincount(ranks, self.weights[is_real]).astype(float)
        middle = np.searchsorted(np.cumsum(sizes), np.array([0.45, 0.55]) * sizes.sum())
        self.fill = roundest(*distinct[middle].tolist())
        cuts = np.array(self.bins.cuts)[self.real[:-1]]
        penalties, trend, against = np.zeros(len(cuts)), self._trend or 0, BARRED
        if self._style == "binned" and self._trend != 0:
            trend, is_step = _trend_of(self._counts[:, self.real], self._trend)
            penalties[~is_step], against = STRONG, BARRED if self._trend else STRONG
        rising, is_outer = np.repeat([1, -1], len(cuts)), cuts >= self.fill
        tests = self._tests(
            self._sides(self.real, np.arange(1, len(self.real))),
            self.least,
            penalty=np.tile(penalties + _CUT_PENALTY * np.log(len(cuts)), 2),
            if_negative=against * (trend * rising > 0),
            if_positive=against * (trend * rising < 0),
            alone=np.append(is_outer, ~is_outer) | (self.yes is not None),
            joins=not self._trend,
            rising=rising,
            low=np.tile(cuts, 2),
            high=np.tile(cuts, 2),
        )
        if self._style != "terms" or len(cuts) < 2:
            return [tests]
        return [tests, self._linear(self._spans(distinct, sizes), trend)]

    def _spans(self, distinct: Floats, sizes: Floats) -> Floats:
        """Shape (spans, 2). None if the numbers are too large or too close to be counted in steps.

        No value counts for more than a quarter of the rows, so a column of mostly zeros has some.
        """
        capped, running = np.cumsum(np.minimum(sizes, sizes.sum() / 4)), np.cumsum(sizes)
        places = np.searchsorted(capped, np.array(_SPANS) * capped[-1])
        spans = distinct[places]
        if (largest := np.abs(spans).max()) > 1e100:
            return spans[:0]
        rows = np.minimum(running[-1] - running[places[:, 0]], (running - sizes)[places[:, 1]])
        is_wide = (np.ptp(spans, axis=1) > 1e-9 * largest + 1e-100) & (np.ptp(places, axis=1) > 1)
        return spans[is_wide & (rows >= self.least)]

    def _linear(self, spans: Floats, trend: int) -> Offers:
        traits = np.zeros(len(spans), TRAITS)
        if not len(spans):
            return np.zeros((0, len(self.sizes))), traits
        traits["low"], traits["high"] = spans.T
        traits["alone"], traits["rising"], traits["penalty"] = True, 1, _PART_PENALTY
        traits["penalty"][0] = _WHOLE_PENALTY
        traits["if_negative"], traits["if_positive"] = BARRED * (trend > 0), BARRED * (trend < 0)
        low, high, codes = spans.min(), spans.max(), self.bins.codes(self.column)
        sums, rows = (
            np.bincount(codes, each * self.weights, len(self.sizes))
            for each in (self.heights(low, high), 1)
        )
        starts, ends = ((spans - low) / (high - low)).T[..., None]
        return _standard((sums / (rows + 1e-9)).clip(starts, ends), self.sizes), traits

    def _of_categories(self) -> list[Offers]:
        """The best subset lies at one end, when the categories are ordered by a class's share."""
        count, counts = len(self.real), self._counts[:, self.real]
        shares = counts / counts.sum(axis=0)
        is_binary = len(counts) == 2
        cuts = np.unique(np.linspace(1, count - 1, _MOST_SUBSETS // len(counts) + 2).astype(int))
        orders = self.real[np.argsort(shares[int(is_binary) :], axis=1, kind="stable")]
        common = self.real[self.sizes[self.real] >= self.least]
        singles = np.arange(len(self.sizes)) == common[:, None]
        masks = np.concatenate([*(self._sides(order, cuts) for order in orders), singles])
        first = list({mask.tobytes(): at for at, mask in [*enumerate(masks)][::-1]}.values())
        masks, is_end = masks[first], np.array(first) < len(masks) - len(singles)
        passing, members = masks @ self.sizes, masks.sum(axis=1)
        is_higher = masks @ self._counts[1] > passing * (counts[1].sum() / counts.sum())
        is_outer = 2 * passing < counts.sum() + np.where(is_higher, 1e-9, -1e-9)
        subsets = gammaln(count + 1) - gammaln(members + 1) - gammaln(count - members + 1)
        against = STRONG * (self._style == "binned")
        tests = self._tests(
            masks,
            self.least,
            penalty=_SUBSET_PENALTY * (subsets - np.log(2)),
            if_negative=against * is_higher,
            if_positive=against * ~is_higher,
            alone=(is_outer | (self.yes is not None)) & (is_end | (not is_binary)),
            joins=True,
        )
        return [tests]


def _standard(values: Floats, weights: Floats) -> Floats:
    shares = weights / weights.sum()
    centred = values - (values @ shares)[..., None]
    return centred * (_SPREAD / np.sqrt(centred**2 @ shares + 1e-300))[..., None]


def _trend_of(counts: Floats, forced: int | None) -> tuple[int, Mask]:
    """The direction in which the bins' rates best run, and the cuts that keep to it.

    They are the steps of an isotonic regression, so any choice of them gives monotone rates.
    """
    from scipy.optimize import isotonic_regression  # slow to load

    sizes, fits = counts.sum(axis=0), []
    for trend in [forced] if forced else [1, -1]:
        rates = isotonic_regression(counts[1] / sizes, weights=sizes, increasing=trend > 0).x
        likelihood = (xlogy(counts[1], rates) + xlogy(counts[0], 1 - rates.clip(0, 1))).sum()
        fits.append((likelihood, trend, np.diff(rates) != 0))
    return max(fits, key=lambda fit: fit[0])[1:]
