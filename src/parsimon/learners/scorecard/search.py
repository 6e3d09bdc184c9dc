"""Stepwise choice of terms, to lower the log loss plus a penalty for each term and entry."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parsimon.deadline import Deadline, Progress
from parsimon.learners.scorecard.candidates import Candidates, Entry, Shape
from parsimon.learners.scorecard.logistic import Fit, Floats, Quadratic, newton_gains
from parsimon.learners.scorecard.ramps import Ramp
from parsimon.wording import counted

_ENTRY_PENALTY = 0.3
_RIDGE_POWER = 0.7
_RIDGE_PRIOR = 2.0
_RARITY_POWER = 0.25
_BATCH_SHARE = 0.5
_BATCH_SLACK = 0.5
_PATIENCE = 4
_TOLERANCE = 0.05
_DOUBT = 1.0
_FINAL_RIDGE = 0.5
_FINAL_SHRINK = 1.0


class Draft(NamedTuple):
    """A scorecard before rounding. Its entries go with the coefficients after the intercepts."""

    fit: Fit
    entries: list[Entry]


class Search:
    """Each round adds the best few candidates, refits, and drops what no longer pays its penalty.

    A full card may take one term too many, and then loses its weakest: that is a swap. A round that
    ends no better is undone, and no entry is added twice.

    The penalties are low, since beside real terms the weak ones tend to be real too. If the whole
    card gains no more than chance, each entry must beat the luck of all the others that were tried.
    """

    def __init__(
        self, candidates: Candidates, start: Fit, max_terms: int, deadline: Deadline
    ) -> None:
        self.draft = Draft(start, [])
        """The best so far."""
        self.may_be_chance = False
        self._candidates, self._max_terms, self._deadline = candidates, max_terms, deadline
        self._intercepts = len(start.coefficients)
        self._ridge, self._entry_penalty = 1.0, _ENTRY_PENALTY
        self._tried: set[Entry] = set()

    def run(self, progress: Progress) -> bool:
        """Whether it ended before the deadline."""
        failures, without_terms = 0, self._objective(self.draft)
        for _ in range(2 * self._max_terms + 10):
            if self._deadline.passed:
                return False
            draft = self._pruned(self._extended(self.draft))
            if self._objective(draft) < self._objective(self.draft) - 0.01:
                self.draft = self._with_new_ridge(draft)
            elif (failures := failures + 1) == _PATIENCE:
                break
            terms = len(dict(self.draft.entries))
            progress(terms / (self._max_terms + 1), counted(terms, "term"))
        self._heed_chance(without_terms - self._objective(self.draft))
        self.draft = self._shrunk(self.draft)
        return True

    def _heed_chance(self, gain: float) -> None:
        """On noise, an entry gains less than 1 beyond its penalty, give or take 1."""
        entries = len(self.draft.entries)
        self.may_be_chance = gain <= entries + 2 * entries**0.5
        if gain < entries:
            self._entry_penalty += self._candidates.luck
            self.draft = self._pruned(self.draft)

    def _objective(self, draft: Draft) -> float:
        penalties = sum(map(self._candidates.penalty, dict(draft.entries)))
        return draft.fit.loss + self._entry_penalty * len(draft.entries) + penalties

    def _extended(self, draft: Draft) -> Draft:
        fit, entries = draft
        found = self._candidates.promising(fit, entries, self._ridge, self._tried)
        if not found:
            return draft
        inputs = self._candidates.inputs(found)
        shares = inputs.values @ fit.outcomes.weights / fit.outcomes.weights.sum()
        # A rule of few rows needs a large coefficient to matter at all, so it is held back less.
        rarity = (np.abs(4 * shares * (1 - shares)) + 1e-3) ** _RARITY_POWER
        ridge = self._ridge * np.where([isinstance(shape, Ramp) for shape, _ in found], 1, rarity)
        extension = fit.extension(inputs, ridge)
        chosen = self._choose(found, extension.slopes, extension.hessian, ridge, set(dict(entries)))
        if not chosen:
            return draft
        entries = entries + [found[at] for at in chosen]
        self._tried.update(entries)
        return Draft(extension.taking(chosen).optimised(_TOLERANCE, self._deadline), entries)

    def _choose(
        self, found: list[Entry], slopes: Floats, hessian: Floats, ridge: Floats, held: set[Shape]
    ) -> list[int]:
        """Forward selection on the quadratic, while gains stay near the first."""
        places = defaultdict(list)
        for at, (shape, _) in enumerate(found):
            places[shape].append(at)
        penalties = np.array([self._candidates.penalty(shape) for shape, _ in found])
        is_new, is_open = (
            np.array([shape not in held for shape, _ in found]),
            np.ones(len(found), bool),
        )
        chosen, bar, terms = list[int](), 0.0, len(held)
        while len(chosen) < 3 + 2 * self._intercepts:
            gains = newton_gains(slopes, np.maximum(hessian.diagonal(), ridge))
            gains = np.where(is_open, gains - self._entry_penalty - penalties * is_new, 0)
            best = int(gains.argmax())
            if gains[best] <= bar:
                break
            chosen.append(best)
            bar, terms = max(bar, _BATCH_SHARE * gains[best] - _BATCH_SLACK), terms + is_new[best]
            is_new[places[found[best][0]]] = is_open[best] = False
            if terms > self._max_terms:
                is_open &= ~is_new
            along = hessian[best] / hessian[best, best]
            slopes, hessian = (
                slopes - along * slopes[best],
                hessian - np.outer(along, hessian[best]),
            )
        return chosen

    def _pruned(self, draft: Draft) -> Draft:
        """Backward elimination on the quadratic.

        That underrates a term which nearly separates a class, so the true loss has the last word.
        """
        fit, places = draft.fit, defaultdict(list)
        for at, (shape, _) in enumerate(draft.entries, self._intercepts):
            places[shape].append(at)
        quadratic, loss = Quadratic(fit.coefficients, fit.covariance), fit.loss
        measured: dict[tuple[int, ...], float] = {}
        while places:
            is_over = len(places) > self._max_terms
            worth, saving, shape, dropped = min(
                (
                    (measured.get(dropped, rise) - saving, saving, shape, dropped)
                    for shape, own in places.items()
                    for rise, saving, dropped in self._removals(quadratic, shape, own, is_over)
                ),
                key=lambda removal: removal[0],
            )
            if worth >= 0 and not is_over:
                break
            smaller = quadratic.fixed(dropped, 0.0)
            new_loss = replace(fit, coefficients=smaller.centre).loss
            if dropped not in measured and new_loss - loss - _DOUBT > worth + saving:
                measured[dropped] = new_loss - loss - _DOUBT
                continue
            quadratic, loss = smaller, new_loss
            places[shape] = [at for at in places[shape] if at not in dropped]
            if not places[shape]:
                del places[shape]
        kept = sorted(at for own in places.values() for at in own)
        if len(kept) == len(draft.entries):
            return draft
        fit = replace(fit, coefficients=quadratic.centre).take([*range(self._intercepts), *kept])
        entries = [draft.entries[at - self._intercepts] for at in kept]
        return Draft(fit.optimised(_TOLERANCE, self._deadline), entries)

    def _removals(
        self, quadratic: Quadratic, shape: Shape, own: list[int], is_over: bool
    ) -> list[tuple[float, float, tuple[int, ...]]]:
        """For a term and its weak entries: the rise in loss, the penalty saved, and the places."""
        rises = [quadratic.rises[at] for at in own]
        saving = self._entry_penalty * len(own) + self._candidates.penalty(shape)
        if len(own) == 1:
            return [(rises[0], saving, tuple(own))]
        pairs = zip(rises, own, strict=True)
        removals: list[tuple[float, float, tuple[int, ...]]] = [
            (rise, self._entry_penalty, (at,)) for rise, at in pairs if rise < self._entry_penalty
        ]
        if is_over or max(rises) < saving:
            return [*removals, (quadratic.rise(own), saving, tuple(own))]
        return removals or [(max(rises), saving, tuple(own))]

    def _with_new_ridge(self, draft: Draft) -> Draft:
        """Empirical Bayes, damped: the larger the coefficients so far, the weaker the ridge."""
        fit, first = draft.fit, self._intercepts
        squares = float(fit.ridge[first:] @ fit.coefficients[first:] ** 2) / self._ridge
        ridge = ((len(draft.entries) + _RIDGE_PRIOR) / (squares + _RIDGE_PRIOR)) ** _RIDGE_POWER
        factor = ridge / self._ridge
        if abs(np.log(factor)) < 0.2:
            return draft
        self._ridge = ridge
        return self._refitted(draft, fit.ridge[first:] * factor)

    def _shrunk(self, draft: Draft) -> Draft:
        """A term was picked for its luck too, and most so if it barely paid a large penalty."""
        fit, first = draft.fit, self._intercepts
        entries = Counter(shape for shape, _ in draft.entries)
        paid = [self._candidates.penalty(shape) / entries[shape] for shape, _ in draft.entries]
        pull = (np.array(paid) + self._entry_penalty) / (fit.coefficients[first:] ** 2 + 1e-9)
        return self._refitted(draft, _FINAL_RIDGE * fit.ridge[first:] + _FINAL_SHRINK * pull)

    def _refitted(self, draft: Draft, ridge: Floats) -> Draft:
        fit = replace(draft.fit, ridge=np.append(draft.fit.ridge[: self._intercepts], ridge))
        return Draft(fit.optimised(_TOLERANCE, self._deadline), draft.entries)
