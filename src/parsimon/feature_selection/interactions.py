"""Find the features that matter only together, which no search by single steps can see.

Features cut the rows into cells, within which they tell no rows apart. They are worth having if
the errors of the linear judge agree within each cell, by more than chance would make them.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import NumericColumn
from parsimon.deadline import Deadline
from parsimon.feature_selection.design import Features, Interaction, Matrix, Places
from parsimon.feature_selection.linear import Fit, LinearModel

Signs = NDArray[np.float32]

_MOST_MEMBERS = 6
_WORK_PER_SIZE = 4e8
_FEWEST_ROWS, _MOST_ROWS = 200, 2_000
_MOST_NUMBERS = 20_000_000
_SIGNS_PER_FEATURE = 3
_TRIED_PER_SIZE, _MOST_KEPT = 12, 16
_BINS = (2, 3, 5)
_LEAST_SHARE = 0.05
"""Of the loss without any feature: what an interaction must explain."""
_TIMES_ALONE = 4
"""A feature is hidden if it brings this many times more in company than alone."""


class InteractionSearch:
    def __init__(self, model: LinearModel, best: Fit, allowed: Features) -> None:
        """`best` is the best fit without interactions."""
        self._model, self._allowed = model, allowed
        outputs, nothing = model.outputs(best, model.design.train), model.fit(())
        self._residuals, self._curvature = (
            -model.loss.slopes(outputs),
            model.loss.curvature(outputs),
        )
        self._noise = model.loss.noise(best.loss)
        self._least = _LEAST_SHARE * nothing.loss / self._noise
        self._alone = -model.changes(nothing).added / self._noise

    def parities(self, effort: float, seed: int, deadline: Deadline) -> Iterator[Features]:
        """The sets whose product of signs follows the errors best, of all up to some size."""
        shuffled = np.random.default_rng(seed).permutation(self._residuals.shape[1])[:_MOST_ROWS]
        residuals = self._residuals[:, shuffled]
        if len(residuals) > 2:  # the two main directions
            residuals = np.linalg.svd(residuals, full_matrices=False)[2][:2]
        values, owners = self._values(shuffled)
        bends = _signs(np.abs(values - np.median(values, axis=1, keepdims=True)))
        for at in np.argsort(-((bends @ residuals.T) ** 2).sum(axis=1))[:_TRIED_PER_SIZE]:
            yield (int(owners[at]),)
        signs, errors = _signs(values), residuals.astype(np.float32)
        for size in deadline.while_time_lasts(range(2, min(_MOST_MEMBERS, len(signs)) + 1)):
            work = (3 if size == 2 else 1) * effort * _WORK_PER_SIZE
            rows = int(work / (math.comb(len(signs), size) * len(residuals)))
            rows = min(rows, _MOST_NUMBERS // math.comb(len(signs), size // 2))
            if rows < min(len(shuffled), _FEWEST_ROWS):
                return
            for members in _best_products(signs[:, :rows], errors[:, :rows], size):
                yield tuple(sorted(set(owners[members].tolist())))

    def confirmed(self, sets: Iterable[Features], *, hidden_only: bool) -> list[Interaction]:
        """Those beyond chance, strongest first; if asked, only those with a hidden feature."""
        found: dict[Interaction, float] = {}
        for features in dict.fromkeys(sets):
            columns = (self._model.design.features[each] for each in features)
            tried = _BINS if any(isinstance(each, NumericColumn) for each in columns) else _BINS[:1]
            interaction = max((Interaction(features, bins) for bins in tried), key=self._gain)
            if self._gain(interaction) < max(self._least, self._luck(len(features))):
                continue
            interaction, parts = self._pruned(interaction)
            hidden = parts > np.maximum(
                self._least, _TIMES_ALONE * self._alone[[*interaction.features]]
            )
            if (hidden & (parts > self._luck(1))).any() or not hidden_only:
                found[interaction] = self._gain(interaction)
        return sorted(found, key=found.__getitem__, reverse=True)[:_MOST_KEPT]

    def _values(self, rows: Places) -> tuple[Matrix, Places]:
        """The first few columns of each allowed feature, and the feature that each is from."""
        starts = self._model.design.starts
        columns = np.array(
            [
                at
                for each in self._allowed
                for at in range(starts[each], starts[each + 1])[:_SIGNS_PER_FEATURE]
            ]
        )
        values = self._model.numbers[columns][:, rows]
        varies = np.ptp(values, axis=1) > 0
        return values[varies], starts.searchsorted(columns[varies], side="right") - 1

    def _luck(self, size: int) -> float:
        """The gain that the luckiest of all sets of this size seldom reaches."""
        return math.log(math.comb(len(self._allowed), size)) + 5

    def _gain(self, interaction: Interaction) -> float:
        """The fall in loss by the score test, less what as many parameters would cost."""
        cells = self._model.design.cells(interaction)[self._model.design.train]
        sums, weights = (
            np.array([np.bincount(cells, row) for row in each])
            for each in (self._residuals, self._curvature)
        )
        return float(((sums**2 / (2 * self._noise) - weights) / (weights + 1)).sum())

    def _pruned(self, interaction: Interaction) -> tuple[Interaction, Matrix]:
        """Without the members that bring nothing; and what each of the others brings."""
        while True:
            features, bins = interaction
            rests = [
                Interaction(features[:at] + features[at + 1 :], bins) for at in range(len(features))
            ]
            parts = self._gain(interaction) - np.array([*map(self._gain, rests)])
            if parts.min() > 0 or len(features) == 1:
                return interaction, parts
            interaction = rests[parts.argmin()]


def _signs(values: Matrix) -> Signs:
    """Whether each value is above the median of its row (or, if none is, at it), less the mean."""
    medians = np.median(values, axis=1, keepdims=True)
    above = values > medians
    above = np.where(above.any(axis=1, keepdims=True), above, values == medians)
    return (above - above.mean(axis=1, keepdims=True)).astype(np.float32)


def _best_products(signs: Signs, residuals: Signs, size: int) -> list[Places]:
    """The few sets of `size` rows of `signs` whose product is most like `residuals`.

    A set is a head, a middle row and a tail, in that order. So for each middle row, one product of
    matrices scores every head before it with every tail after it.
    """
    heads, tails = _subsets(len(signs), (size - 1) // 2), _subsets(len(signs), size // 2)
    heads = heads[np.argsort(heads.max(axis=1, initial=-1), kind="stable")]
    ends = heads.max(axis=1, initial=-1)
    head_signs, tail_signs = (_products(signs, each) for each in (heads, tails))
    best = []
    for middle, row in enumerate(signs):
        stop, start = ends.searchsorted(middle), tails[:, 0].searchsorted(middle, side="right")
        if stop and start < len(tails):
            weighted = head_signs[:stop] * (row * residuals)[:, None]
            scores = ((weighted @ tail_signs[start:].T) ** 2).sum(axis=0)
            head, tail = np.unravel_index(scores.argmax(), scores.shape)
            best.append((scores[head, tail], [*heads[head], middle, *tails[start + tail]]))
    best.sort(key=lambda each: -each[0])
    return [np.array(members) for _, members in best[:_TRIED_PER_SIZE]]


def _subsets(count: int, size: int) -> Places:
    return np.array(list(combinations(range(count), size)), np.intp, order="F")


def _products(signs: Signs, subsets: Places) -> Signs:
    products = np.ones((len(subsets), signs.shape[1]), np.float32)
    for members in subsets.T:
        products *= signs[members]
    return products
