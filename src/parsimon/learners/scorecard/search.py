"""The stepwise choice of a card's terms, to lower the log loss plus their penalties."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from parsimon.deadline import Deadline, Progress
from parsimon.learners.linear import Floats, LinearFit, LogLoss, fit_linear
from parsimon.learners.scorecard.candidates import Candidates, Entries
from parsimon.learners.scorecard.catalogue import Catalogue, Shape
from parsimon.learners.scorecard.penalties import Penalties
from parsimon.learners.scorecard.settings import CardSettings
from parsimon.learners.stepwise import Quadratic, Subsets, best_subset, stepwise
from parsimon.wording import counted

_RIDGE, _RIDGE_OF_MANY = 1.0, 0.25
_FINAL_RIDGE, _FINAL_SHRINK = 0.5, 2.0
_ROUNDS_TO_FILL = 8
_RETRIES = 4
_MOST_ROUNDS = 30
_LEAST_GAIN = 0.2
_LEAST_GAIN_AN_ENTRY = 0.02
_TOLERANCE = 0.05


class Draft(NamedTuple):
    """A card before rounding."""

    shapes: list[Shape]
    """One for each of the fit's inputs. The first is the start."""
    fit: LinearFit

    @property
    def entries(self) -> list[Entries]:
        return [
            {shape: each for shape, each, held in zip(self.shapes, *own, strict=True) if held}
            for own in zip(self.fit.coefficients.tolist(), self.fit.free, strict=True)
        ]


class CardSearch:
    """In each round, each class takes the best subset of its terms and of some promising ones.

    That is found on a quadratic. If the true loss disagrees, smaller moves are tried.
    """

    def __init__(
        self, catalogue: Catalogue, loss: LogLoss, settings: CardSettings, deadline: Deadline
    ) -> None:
        self._catalogue, self._loss, self._settings = catalogue, loss, settings
        self._penalties, self._deadline = Penalties(catalogue, settings), deadline
        self._ridge = _RIDGE if loss.outputs == 1 else _RIDGE_OF_MANY
        self._round = 0
        self.draft = self._fitted([{(): each} for each in loss.constant()])
        """The best so far."""
        self.notices: list[str] = []

    def run(self, progress: Progress) -> None:
        """The penalties are low, since beside real terms the weak ones tend to be real too.

        On noise, an entry gains less than 1 beyond its penalty, give or take 1. If the whole card
        gains no more, each entry must beat the luck of all the others that were tried.
        """
        without_terms = self.draft.fit.objective
        self._descend(progress)
        entries = self.draft.fit.free[:, 1:].sum()
        paid = sum(map(self._catalogue.penalty, self.draft.shapes[1:]))
        gain = without_terms - self.draft.fit.objective - paid - self._penalties.entry * entries
        if gain <= entries + 2 * entries**0.5 and not self._deadline.passed:
            self.notices.append(
                "The best terms gain little more than terms picked from noise would. The columns "
                "may say nothing of the class, or the rows may be too few to tell."
            )
        if gain < entries:
            self._penalties.entry += self._catalogue.luck
            self._descend(progress)
        self._shrink()

    def objective(self, state: Draft) -> float:
        fit = state.fit
        return fit.objective + self._penalties.on(state.shapes).total(fit.free, fit.coefficients)

    def moves(self, state: Draft) -> Iterator[Draft]:
        self._round += 1
        before, after, loss = state.entries, state.entries, self._loss
        quota = -(-self._settings.max_terms // (_ROUNDS_TO_FILL * loss.outputs))
        offers, neediest = [], np.argsort(-state.fit.at.curvature.sum(axis=1), kind="stable")
        for output in self._deadline.while_time_lasts(neediest):
            candidates = Candidates(
                self._catalogue, state.fit.at, output, before[output], self._ridge
            )
            shapes = _union([*after, candidates.promising(self._settings.max_tests, self._round)])
            others = set(_union(after[:output] + after[output + 1 :]))
            penalty = self._penalties.on(shapes)._replace(
                others=np.array([shape in others for shape in shapes])
            )
            if loss.outputs > 1:
                limit = min(penalty.limit, len(_union(after)) - 1 + quota)
                penalty = penalty._replace(limit=limit)
            start = candidates.quadratic(shapes, self._ridges(len(shapes)))
            best = best_subset(start, penalty, self._deadline)
            if (best.held != start.held).any():
                after[output] = _entries_of(best, shapes)
                offers.append((output, shapes, start, penalty))
        if offers:
            yield self._fitted(after)
        smaller = (
            [*before[:output], _entries_of(moved, shapes), *before[output + 1 :]]
            for output, shapes, start, penalty in offers
            for moved in Subsets(penalty).moves(start)
        )
        yield from map(self._fitted, islice(smaller, _RETRIES))

    def _descend(self, progress: Progress) -> None:
        drafts, last = stepwise(self, self.draft, _LEAST_GAIN, self._deadline), np.inf
        for draft in islice(drafts, _MOST_ROUNDS):
            self.draft, terms, value = draft, len(draft.shapes) - 1, self.objective(draft)
            progress(terms / (self._settings.max_terms + 1), counted(terms, "term"))
            if last - value < _LEAST_GAIN_AN_ENTRY * draft.fit.free.sum():
                break
            last = value

    def _ridges(self, count: int) -> Floats:
        return np.append(1e-3, np.full(count - 1, self._ridge))

    def _fitted(self, entries: list[Entries]) -> Draft:
        shapes = _union(entries)
        start = np.array([[own.get(shape, np.nan) for shape in shapes] for own in entries])
        ridge = np.where(np.isnan(start), np.inf, self._ridges(len(shapes)))
        inputs = self._catalogue.values(shapes)
        return Draft(shapes, self._solved(inputs, ridge, np.nan_to_num(start)))

    def _solved(self, inputs: Floats, ridge: Floats, start: Floats) -> LinearFit:
        tolerance = _TOLERANCE * self._loss.outputs
        return fit_linear(
            self._loss, inputs, ridge, start, tolerance=tolerance, deadline=self._deadline
        )

    def _shrink(self) -> None:
        """A term was picked for its luck too, and most so if it barely paid a large penalty."""
        shapes, fit = self.draft
        paid = self._penalties.on(shapes).each / fit.free.sum(axis=0) + self._penalties.entry
        paid[0] = 0
        ridge = _FINAL_RIDGE * fit.ridge + _FINAL_SHRINK * paid / (fit.coefficients**2 + 1e-9)
        self.draft = Draft(shapes, self._solved(fit.inputs, ridge, fit.coefficients))


def _union(groups: Iterable[Iterable[Shape]]) -> list[Shape]:
    return list(dict.fromkeys(shape for group in groups for shape in group))


def _entries_of(quadratic: Quadratic, shapes: list[Shape]) -> Entries:
    return {shapes[at]: quadratic.values[at] for at in np.flatnonzero(quadratic.held)}
