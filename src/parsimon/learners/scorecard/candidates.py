"""The terms that promise to lower the loss of one class, and a quadratic to choose among them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from parsimon.learners.linear import Floats, LossAt, hessian
from parsimon.learners.scorecard.catalogue import Catalogue, Shape
from parsimon.learners.stepwise import Quadratic

Entries = dict[Shape, float]
"""The terms that give points to one class, and their coefficients. The start comes first."""

_SINGLES, _FEWEST_SINGLES = 48, 12
_SEEDS, _FEWEST_SEEDS = 8, 3
"""How many inputs a round offers, and how many tests it grows: in all, and at least a class."""
_SETTLED = 0.03
"""Rows whose residual is below this share of the mean are left out. It saves 9% of the time."""


class Candidates:
    def __init__(
        self, catalogue: Catalogue, at: LossAt, output: int, entries: Entries, ridge: float
    ) -> None:
        sizes = np.abs(at.residuals[output])
        [self._rows] = (sizes >= _SETTLED * sizes.mean()).nonzero()
        self._residuals, self._curvature = (each[output, self._rows] for each in at[1:])
        self._catalogue, self._entries, self._ridge = catalogue, entries, ridge
        self._by_row, self._outputs = catalogue.by_row[:, self._rows], len(at.residuals)

    def promising(self, max_tests: int) -> Iterator[Shape]:
        """The best inputs of each column, and what the best tests grow into."""
        catalogue, traits = self._catalogue, self._catalogue.traits
        gains, is_positive = self._score_tests()
        gains -= traits["penalty"]
        worth = gains - np.where(is_positive, traits["if_positive"], traits["if_negative"])
        worth[traits["required"]] += np.ptp(gains) if len(gains) else 0
        kinds = 4 * traits["column"] + 2 * catalogue.is_linear + is_positive
        singles = max(_FEWEST_SINGLES, _SINGLES // self._outputs)
        yield from _best_of_each(kinds, np.where(traits["alone"], worth, -np.inf), singles)
        yield from catalogue.interactions
        count = max(_FEWEST_SEEDS, _SEEDS // self._outputs)
        parents = _best_of_each(kinds, np.where(traits["joins"], gains, -np.inf), count)
        for _ in range(1, max_tests):
            parents = parents and self._children(parents)
            yield from parents

    def quadratic(self, shapes: list[Shape], ridges: Floats) -> Quadratic:
        """The loss near the entries, in the coefficients of these shapes."""
        inputs = self._catalogue.values(shapes, self._rows)
        held = np.array([shape in self._entries for shape in shapes])
        coefficients = np.array([self._entries.get(shape, 0.0) for shape in shapes])
        slopes, curvature = inputs @ self._residuals, hessian(inputs, self._curvature)
        pull = slopes + curvature @ coefficients
        return Quadratic.of(curvature + np.diag(ridges), pull, held)

    def _score_tests(self) -> tuple[Floats, NDArray[np.bool_]]:
        """What each input gains beside the entries, and whether its points would be positive."""
        catalogue, curvature = self._catalogue, self._curvature
        held = catalogue.values(list(self._entries), self._rows)
        root = np.linalg.cholesky(hessian(held, curvature) + self._ridge * np.eye(len(held)))
        sums = self._by_row @ np.vstack([self._residuals, curvature, held * curvature]).T
        overlap = catalogue.by_code @ (sums[:, 2:] @ np.linalg.inv(root).T)
        variances = catalogue.squares @ sums[:, 1] - np.einsum("ij,ij->i", overlap, overlap)
        slopes = catalogue.by_code @ sums[:, 0]
        return slopes**2 / (2 * (np.abs(variances) + self._ridge)), slopes > 0

    def _children(self, parents: list[Shape]) -> list[Shape]:
        """Each parent with the best test of one more column."""
        catalogue, traits = self._catalogue, self._catalogue.traits
        passed = catalogue.values(parents, self._rows)
        is_held = [parent in self._entries for parent in parents]
        within = np.where(is_held, passed @ self._curvature, self._curvature.sum()) + 1e-9
        summed = self._residuals, self._curvature, catalogue.weights[self._rows]
        sums = catalogue.by_code @ (self._by_row @ np.vstack([passed * each for each in summed]).T)
        slopes, variances, sizes = np.split(np.ascontiguousarray(sums.T), 3)
        gains = slopes**2 / (
            2 * (np.abs(variances * (1 - variances / within[:, None])) + self._ridge)
        )
        gains = np.where(
            traits["joins"] & (sizes >= catalogue.least), gains - traits["penalty"], -np.inf
        )
        children, columns = [], np.ascontiguousarray(traits["column"])
        for parent, own in zip(parents, gains, strict=True):
            for at in parent:
                own[columns == columns[at]] = -np.inf
            if own[best := int(own.argmax())] > -np.inf:
                children.append(tuple(sorted((*parent, best))))
        return list(dict.fromkeys(children))


def _best_of_each(kinds: NDArray[np.intp], scores: Floats, count: int) -> list[Shape]:
    """The inputs that score best, with one at most of each kind."""
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > -np.inf)]
    firsts = np.sort(np.unique(kinds[order], return_index=True)[1])
    return [(at,) for at in order[firsts[:count]].tolist()]
