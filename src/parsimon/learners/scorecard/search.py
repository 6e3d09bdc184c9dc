"""The stepwise choice of a card's terms, to lower the log loss plus their penalties."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from parsimon.deadline import Deadline, Progress
from parsimon.learners.linear import Floats, LinearFit, LogLoss, fit_linear
from parsimon.learners.scorecard.candidates import Candidates, Entries
from parsimon.learners.scorecard.catalogue import Catalogue, Shape
from parsimon.learners.scorecard.penalties import TermPenalties
from parsimon.learners.scorecard.settings import CardSettings
from parsimon.learners.stepwise import best_subset, stepwise
from parsimon.wording import counted

_RIDGE, _RIDGE_OF_PLAIN, _RIDGE_OF_MANY = 1.0, 3.0, 0.25
"""The second favours common items: 0.13 of AUC for five. The third saves 0.012 of log loss."""
_FINAL_RIDGE, _FINAL_SHRINK = 0.5, 2.0
"""The first, a share of the usual ridge, saves 0.002 of log loss. The second adds 0.14 of AUC."""
_SPARSE = 3
"""Terms pay more if fewer than one column in so many is of use. Of 1,000, 3 terms stay, not 20."""
_ROUNDS_TO_FILL = 8
"""Many classes take their terms by turns. With room for 8 terms, that adds 2.8 of accuracy."""
_LEAST_GAIN_AN_ENTRY = 0.02
"""A round that gains less is the last. It saves a sixth of the time."""
_MOST_ROUNDS, _LEAST_GAIN, _TOLERANCE = 30, 0.2, 0.05


class CardDraft(NamedTuple):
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

    That is found on a quadratic, and the search ends when the true loss disagrees.
    """

    def __init__(
        self, catalogue: Catalogue, loss: LogLoss, settings: CardSettings, deadline: Deadline
    ) -> None:
        self._catalogue, self._loss, self._settings = catalogue, loss, settings
        self._penalties, self._deadline = TermPenalties(catalogue, settings), deadline
        self._usual_ridge = _RIDGE if loss.outputs == 1 else _RIDGE_OF_MANY
        self._ridge = self._usual_ridge if settings.style == "terms" else _RIDGE_OF_PLAIN
        self.draft = self._fitted([{(): each} for each in loss.constant()])
        """The best so far."""
        self.notices: list[str] = []

    def run(self, progress: Progress) -> None:
        """The penalties are low, since beside real terms the weak ones tend to be real too.

        That holds less where few of the columns are of use, so then each term pays more, as in
        Benjamini and Hochberg's test. On noise, an entry gains less than 1 beyond its penalty, give
        or take 1. If the whole card gains no more, each entry must beat the best that chance gives.
        """
        catalogue, penalties, without_terms = self._catalogue, self._penalties, self.draft.fit
        used, penalties.term = self._settings.max_terms, -np.inf
        while (term := _penalty_of_choice(catalogue.width / used)) > penalties.term + 0.2:
            penalties.term = term
            self._descend(progress)
            used = len({catalogue.column(at) for shape in self.draft.shapes for at in shape}) or 1
        entries = self.draft.fit.free[:, 1:].sum()
        paid = penalties.on(self.draft.shapes).each.sum() + penalties.entry * entries
        gain = without_terms.objective - self.draft.fit.objective - paid
        if gain <= entries + 2 * entries**0.5 and not self._deadline.passed:
            self.notices.append(
                "The best terms gain little more than terms picked from noise would. The columns "
                "may say nothing of the class, or the rows may be too few to tell."
            )
        if gain < entries:
            penalties.entry += max(np.log(catalogue.width * self._loss.outputs) - penalties.term, 0)
            self._descend(progress)
        self._shrink()

    def objective(self, state: CardDraft) -> float:
        fit = state.fit
        return fit.objective + self._penalties.on(state.shapes).total(fit.free, fit.coefficients)

    def moves(self, state: CardDraft) -> Iterator[CardDraft]:
        entries, outputs = state.entries, self._loss.outputs
        quota = -(-self._settings.max_terms // (_ROUNDS_TO_FILL * outputs))
        neediest = np.argsort(-state.fit.at.curvature.sum(axis=1), kind="stable")
        for output in self._deadline.while_time_lasts(neediest):
            found = Candidates(self._catalogue, state.fit.at, output, entries[output], self._ridge)
            shapes = _union([*entries, found.promising(self._settings.max_tests)])
            others = set(_union(entries[:output] + entries[output + 1 :]))
            room = len(_union(entries)) - 1 + quota if outputs > 1 else np.inf
            penalty = self._penalties.on(shapes, others, room)
            start = found.quadratic(shapes, self._ridges(len(shapes)))
            best = best_subset(start, penalty, self._deadline)
            entries[output] = {shapes[at]: best.values[at] for at in np.flatnonzero(best.held)}
        yield self._fitted(entries)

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

    def _fitted(self, entries: list[Entries]) -> CardDraft:
        shapes = _union(entries)
        start = np.array([[own.get(shape, np.nan) for shape in shapes] for own in entries])
        ridge = np.where(np.isnan(start), np.inf, self._ridges(len(shapes)))
        inputs = self._catalogue.values(shapes)
        return CardDraft(shapes, self._solved(inputs, ridge, np.nan_to_num(start)))

    def _solved(self, inputs: Floats, ridge: Floats, start: Floats) -> LinearFit:
        tolerance = _TOLERANCE * self._loss.outputs
        return fit_linear(
            self._loss, inputs, ridge, start, tolerance=tolerance, deadline=self._deadline
        )

    def _shrink(self) -> None:
        """A term was picked for its noise too, and most so if it barely paid a large penalty."""
        shapes, fit = self.draft
        paid = self._penalties.on(shapes).each / fit.free.sum(axis=0) + self._penalties.entry
        paid[0] = 0
        ridge = _FINAL_RIDGE * self._usual_ridge / self._ridge * fit.ridge
        ridge += _FINAL_SHRINK * paid / (fit.coefficients**2 + 1e-9)
        self.draft = CardDraft(shapes, self._solved(fit.inputs, ridge, fit.coefficients))


def _penalty_of_choice(tried: float) -> float:
    """What a term pays more, if so many columns were tried for each that is of use."""
    return 1.5 * max(float(np.log(tried / _SPARSE)), 0)


def _union(groups: Iterable[Iterable[Shape]]) -> list[Shape]:
    return list(dict.fromkeys(shape for group in groups for shape in group))
