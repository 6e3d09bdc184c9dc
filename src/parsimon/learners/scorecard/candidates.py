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
_CHILDREN = 2
_NEIGHBOURS = 2
_SETTLED = 0.03
"""Rows whose residual is below this share of the mean are left out. It halves the time of ten
classes."""
_LONGEST_STEP = 5.0


class Candidates:
    """Every input is scored at once, from sums over the bin codes."""

    def __init__(
        self, catalogue: Catalogue, at: LossAt, output: int, entries: Entries, ridge: float
    ) -> None:
        sizes = np.abs(at.residuals[output])
        [self._rows] = (sizes >= _SETTLED * sizes.mean()).nonzero()
        self._residuals, self._curvature = (each[output, self._rows] for each in at[1:])
        self._catalogue, self._entries, self._ridge = catalogue, entries, ridge
        self._by_row, self._outputs = catalogue.by_row[:, self._rows], len(at.residuals)

    def promising(self, max_tests: int, turn: int) -> Iterator[Shape]:
        """The best inputs of each column, and what the best tests and the card's own grow into.

        Those of the card are grown by turns.
        """
        catalogue, traits = self._catalogue, self._catalogue.traits
        gains, is_positive = self._score_tests()
        gains -= traits["penalty"]
        worth = gains - np.where(is_positive, traits["if_positive"], traits["if_negative"])
        worth[traits["required"]] += np.ptp(gains) if len(gains) else 0
        kinds = 4 * traits["column"] + 2 * catalogue.is_linear + is_positive
        singles = max(_FEWEST_SINGLES, _SINGLES // self._outputs)
        yield from _best_of_each(kinds, np.where(traits["alone"], worth, -np.inf), singles)
        yield from catalogue.interactions
        for shape in self._entries:
            if len(shape) == 1 and self._outputs == 1:
                near = range(
                    max(shape[0] - _NEIGHBOURS, 0), min(shape[0] + _NEIGHBOURS + 1, len(gains))
                )
                yield from (
                    (at,)
                    for at in near
                    if traits["alone"][at] and catalogue.column(at) is catalogue.column(*shape)
                )
        stems = [
            part
            for shape in self._entries
            for part in (shape, *(shape[:at] + shape[at + 1 :] for at in range(len(shape))))
            if part and traits["joins"][part[0]]
        ]
        yield from (stem for stem in stems if len(stem) > 1 or traits["alone"][stem[0]])
        count = max(_FEWEST_SEEDS, _SEEDS // self._outputs)
        first = turn * count % max(len(stems), 1)
        parents = _best_of_each(kinds, np.where(traits["joins"], gains, -np.inf), count)
        parents += (stems[first:] + stems[:first])[:count]
        for _ in range(1, max_tests):
            if parents := [each for each in dict.fromkeys(parents) if len(each) < max_tests]:
                children = self._children(parents)
                yield from children[: 2 * count]
                parents = children[:count]

    def quadratic(self, shapes: list[Shape], ridges: Floats) -> Quadratic:
        """The loss near the entries, in the coefficients of these shapes."""
        inputs = self._catalogue.values(shapes, self._rows)
        held = np.array([shape in self._entries for shape in shapes])
        coefficients = np.array([self._entries.get(shape, 0.0) for shape in shapes])
        slopes, curvature = inputs @ self._residuals, hessian(inputs, self._curvature)
        # Where a class is rare its curvature is nearly 0, which would promise too much.
        lacking = np.maximum(np.abs(slopes) / _LONGEST_STEP - curvature.diagonal(), 0) * ~held
        pull = slopes + curvature @ coefficients
        return Quadratic.of(curvature + np.diag(ridges + lacking), pull, held)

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
        """The parents with a test of one more column, the best first."""
        catalogue, traits = self._catalogue, self._catalogue.traits
        passed, is_held = (
            catalogue.values(parents, self._rows),
            [p in self._entries for p in parents],
        )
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
        worth, columns = {}, np.ascontiguousarray(traits["column"])
        for parent, own in zip(parents, gains, strict=True):
            for at in parent:
                own[columns == columns[at]] = -np.inf
            for _ in range(_CHILDREN):
                if own[best := int(own.argmax())] > -np.inf:
                    worth[tuple(sorted((*parent, best)))] = own[best] - catalogue.penalty(parent)
                own[columns == columns[best]] = -np.inf
        return sorted(worth, key=worth.__getitem__, reverse=True)


def _best_of_each(kinds: NDArray[np.intp], scores: Floats, count: int) -> list[Shape]:
    """The inputs that score best, with one at most of each kind."""
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > -np.inf)]
    firsts = np.sort(np.unique(kinds[order], return_index=True)[1])
    return [(at,) for at in order[firsts[:count]].tolist()]
