"""From a population to the list that predicts: compact it, and see how far its rules hold."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import Deadline
from parsimon.learners.row_index import new_row_index
from parsimon.learners.rule_list.compaction import Compactor
from parsimon.learners.rule_list.drafts import Draft
from parsimon.learners.rule_list.evolution import Examples
from parsimon.learners.rule_list.guidance import new_guide
from parsimon.learners.rule_list.pilots import Pilot, fitted_shrinkage
from parsimon.learners.rule_list.plan import Plan
from parsimon.learners.rule_list.teaching import Lessons
from parsimon.models.rule_list import Shrinkage
from parsimon.xcs.learner import Snapshot

_MOST_EMPHASIS, _EMPHASES_TRIED = 64, 6


class Listing(NamedTuple):
    draft: Draft
    shrinkage: Shrinkage

    @property
    def shares(self) -> NDArray[np.float64]:
        return self.shrinkage.shares(self.draft.counts, self.draft.tests)

    @property
    def expected(self) -> NDArray[np.float64]:
        """Shape (rules, classes); as `counts` should come out on as many new rows."""
        return self.shares * self.draft.counts.sum(axis=1, keepdims=True)


class ListMaker(NamedTuple):
    examples: Examples
    population: Snapshot
    pilots: list[Pilot]
    error: float
    plan: Plan
    deadline: Deadline
    shrinkage: Shrinkage
    """For when there are no pilots."""
    lessons: Lessons | None

    def least_costly(self, emphasis: NDArray[np.float64] | float = 1.0) -> Listing:
        """The list for the examples' weights, with each class's multiplied by its `emphasis`."""
        weights = self.examples.weights * emphasis
        rows = self.examples.weighted(weights)
        rows = self.lessons.beside(rows, emphasis) if self.lessons else rows
        compactor = self._compactor(rows, self.population, self._noise(self.examples))
        style, draft = compactor.best(self.deadline)
        draft = draft.counted_on(new_row_index(*self.examples)) if self.lessons else draft
        drafts, held_out = [], []
        for evolution, tested in self.deadline.while_time_lasts(self.pilots):
            own, noise = evolution.examples.weighted(weights), self._noise(evolution.examples)
            drafts.append(
                self._compactor(own, evolution.population(), noise).draft(style, self.deadline)
            )
            held_out.append(drafts[-1].counted_on(new_row_index(*tested)).counts)
        shrinkage = fitted_shrinkage(drafts, held_out) if drafts else self.shrinkage
        return _decided(Listing(draft, shrinkage), self.examples, weights)

    def finding(self, positive: int, min_recall: float) -> Listing:
        """Bisect the stress on the `positive` class. Of the lists that should find enough of it,
        the one with the fewest errors on the other classes.
        """
        offers, too_little, enough = [], 0.5, 2.0 * _MOST_EMPHASIS
        for _ in self.deadline.while_time_lasts(range(_EMPHASES_TRIED), at_least=1):
            emphasis = (too_little * enough) ** 0.5
            stressed = np.where(np.arange(len(self.examples.weights)) == positive, emphasis, 1.0)
            listing = self.least_costly(stressed)
            offers.append(_widened(listing, positive, min_recall))
            if _recall(listing, positive) >= min_recall:
                enough = emphasis
            else:
                too_little = emphasis
        others = np.where(np.arange(len(stressed)) == positive, 0, self.examples.weights)
        best = max(offers, key=lambda each: _right(each) @ others)
        return best._replace(draft=best.draft.merged(new_row_index(*self.examples)))

    def _compactor(self, examples: Examples, population: Snapshot, noise: float) -> Compactor:
        guide = new_guide(new_row_index(*examples), 2 + noise)
        allowed = self.plan.rules_allowed(len(examples.weights))
        return Compactor(guide, population, noise, allowed, self.plan.max_tests)

    def _noise(self, examples: Examples) -> float:
        """Errors that are spread over many classes seldom look like a pattern."""
        priors = examples.priors()
        classes = float(np.exp(-priors @ np.log(priors)))
        return examples.chance_size(self.error) / max(classes / 2, 1)


def _decided(listing: Listing, examples: Examples, weights: NDArray[np.float64]) -> Listing:
    """Give each rule the class that should cost least on new rows. A rule that this turns round
    was too small to trust, and goes.
    """
    index = new_row_index(*examples)
    while True:
        draft, worth = listing.draft, listing.shares * weights
        outvoted = worth[np.arange(len(worth)), draft.labels] * (1 + 1e-9) < worth.max(axis=1)
        if not outvoted[:-1].any():
            labels = np.where(outvoted, worth.argmax(axis=1), draft.labels)
            merged = draft._replace(labels=labels).merged(index)
            if len(merged.labels) == len(labels):
                return listing._replace(draft=merged)
            listing = listing._replace(draft=merged)
        else:
            gone = np.flatnonzero(outvoted[:-1])[-1]
            listing = listing._replace(draft=draft.without(gone, index))


def _right(listing: Listing) -> NDArray[np.float64]:
    """Shape (classes,); the new rows of each class that the list should get right."""
    expected, labels = listing.expected, listing.draft.labels
    return (expected * (labels[:, None] == np.arange(expected.shape[1]))).sum(axis=0)


def _recall(listing: Listing, positive: int) -> float:
    return float(_right(listing)[positive] / listing.expected[:, positive].sum())


def _widened(listing: Listing, positive: int, min_recall: float) -> Listing:
    """Give the positive class to further rules, the likeliest first, until enough is found."""
    for place in np.argsort(-listing.shares[:, positive], kind="stable"):
        if _recall(listing, positive) < min_recall:
            labels = np.where(
                np.arange(len(listing.shares)) == place, positive, listing.draft.labels
            )
            listing = listing._replace(draft=listing.draft._replace(labels=labels))
    return listing
