"""From rows and the rules on offer to the list that predicts.

A first list pays in full for stating its rules, so that it holds no chance pattern. If it has any
rule, the search goes on with lower penalties: on distilled rows, if the real ones are noisy.
"""

import numpy as np

from parsimon.deadline import Deadline
from parsimon.jit.bits import Words
from parsimon.learners.interactions import scan_interactions
from parsimon.learners.rule_list.distillation import distilled
from parsimon.learners.rule_list.encoding import Encoding
from parsimon.learners.rule_list.objective import Penalties
from parsimon.learners.rule_list.refitting import Examples, Floats
from parsimon.learners.rule_list.search import ListSearch
from parsimon.learners.rule_list.settings import ListSettings
from parsimon.xcs.learner import Snapshot

_NAT, _DISTILLED_NAT = 0.4, 0.08  # the penalties for a nat, after the first list's 1
_NATS_A_RULE = 2.0
_MARGIN = 2.0  # nats over a lone default
_MARGIN_OF_A_LATE_LIST = 5.0  # many more rules were tried. Noise passes in 6 of 120 seeds
_SHARE_A_RULE, _SHARE_A_NAT = 1.5e-3, 1e-4  # of the loss, so that more rows make no longer list
_FEW_ROWS = 30  # fewer can prove nothing, so they are described
_LEAST_NOISE = 0.15  # the share of the classes' entropy that the first list leaves
_MOST_DISTILLED = 20_000  # rows of up to ten classes; distillation is worth 2 points of AUC
_WORTHWHILE = 0.003  # of the objective, for evolution to go on
_NEXT_TO_NOTHING = 0.05  # of the classes' entropy
_PRECISE = 0.9  # a second start from such rules of one class takes tic-tac-toe from 13 to 9
_CLASSES_SCANNED = 8


class ListMaker:
    def __init__(
        self, examples: Examples, encoding: Encoding, settings: ListSettings, deadline: Deadline
    ) -> None:
        self._examples, self._encoding, self._settings = examples, encoding, settings
        self._scale = min(1.0, float(examples.weights.sum()) / _FEW_ROWS) ** 2
        self._interactions = self._offers = encoding.accepting([])
        self._search = self._new_search(examples, self._offers, 1.0, 0.0)
        self._lone, self._margin = self._search.best, _MARGIN
        self._search.grow(deadline)
        self.notices: tuple[str, ...] = ()
        self.totals: Floats | None = None
        """Shape (rules, classes); the distilled rows that each rule decides, if there are such."""

    @property
    def conditions(self) -> Words:
        return self._search.best.draft.conditions

    @property
    def error(self) -> float:
        """The share of the rows whose class is not the likeliest of their rule."""
        totals = self._search.best.draft.totals
        return float(1 - totals.max(axis=1).sum() / totals.sum())

    def scan(self, deadline: Deadline) -> None:
        """Offer rules for the interactions in what the list has left unexplained."""
        examples, draft = self._examples, self._search.best.draft
        features, weights = examples.rows.features, examples.weights[:, 0]
        commonest = np.argsort(-examples.priors, kind="stable")[:_CLASSES_SCANNED]
        shares = draft.totals[:, commonest] / (draft.totals.sum(axis=1, keepdims=True) + 1e-9)
        found, self.notices = scan_interactions(
            examples.rows.levels - features["first"][:, None].astype(np.int32),
            features["ordered"] > 0,
            (examples.labels == commonest) - shares[draft.deciders],
            weights,
            most_columns=min(self._settings.max_tests or 3, 3),
            deadline=deadline,
        )
        cells = (each for interaction in found for each in interaction.conjunctions())
        self._interactions = self._encoding.accepting(cells)

    def gains_by(self, offers: Words, deadline: Deadline) -> bool:
        """Search on with these rules, and say whether that was worth the while."""
        search, before = self._search, self._search.best.objective
        self._offers = np.vstack([self._interactions, offers])
        search.offer(self._offers)
        search.grow(deadline)
        if search.best.objective < before:
            search.revise(1, deadline)
        return search.best.objective < (1 - _WORTHWHILE) * before

    def prolong(self, deadline: Deadline) -> bool:
        """Whether to evolve on: late rules help only clean rows, or a list that has none yet.

        Such a list will have tried many more, so its margin over a lone default is raised.
        """
        if self._search.best.loss > (1 - _NEXT_TO_NOTHING) * self._lone.loss:
            self._margin = _MARGIN_OF_A_LATE_LIST
            return True
        return self._shows_clean_rows(self._going_on(self._examples, _NAT, deadline))

    def finish(self, population: Snapshot, random: np.random.Generator, deadline: Deadline) -> None:
        """Settle on a lone default, a closer fit of clean rows, or a list of noisy ones."""
        real, strict = self._examples, self._search
        lone, loose = self._lone, self._going_on(real, _NAT, deadline)
        if self._shows_clean_rows(loose):
            actions, precise = population.rules["action"], population.rules["prediction"] > _PRECISE
            for label in range(2) if len(real.priors) == 2 else ():
                loose.start_again(population.bits[precise & (actions == label)], deadline)
            loose.revise(1, deadline)
            loose.revise(2, deadline)
            strict.consider(loose.best.rules)
        size = max(real.weights.sum(), len(real.weights) * max(len(real.priors) / 10, 1))
        if strict.best.objective > lone.objective - self._margin * self._scale:
            strict.best = lone
        elif strict.best.loss < _LEAST_NOISE * lone.loss or size < _FEW_ROWS:
            self._search = loose
        elif size > _MOST_DISTILLED or deadline.passed:
            self._search = self._going_on(real, 1.0, deadline)
            self._search.revise(1, deadline)
        else:
            examples = distilled(real, strict.best.rules, random, deadline.share(0.5))
            search = self._going_on(examples, _DISTILLED_NAT, deadline)  # revising gains nothing
            # A rule may decide made-up rows alone.
            used = strict.scored(search.best.rules).draft.totals.sum(axis=1) > 0
            search.best = search.scored(search.best.rules[used[:-1]][: used.sum() - 1])
            self._search, self.totals = search, search.best.draft.totals

    def _shows_clean_rows(self, loose: ListSearch) -> bool:
        """A first list leaves much where the rows are noisy, but also where it is stuck."""
        return loose.best.loss < max(self._search.best.loss / 2, _LEAST_NOISE * self._lone.loss)

    def _going_on(self, examples: Examples, nat: float, deadline: Deadline) -> ListSearch:
        first = self._search.best
        search = self._new_search(examples, first.rules, nat, first.loss)
        search.offer(np.vstack([self._offers, first.rules]))
        search.grow(deadline)
        return search

    def _new_search(self, examples: Examples, rules: Words, nat: float, loss: float) -> ListSearch:
        scale = self._scale
        penalties = Penalties(
            rule=scale * nat * _NATS_A_RULE + _SHARE_A_RULE * loss,
            nat=max(scale * nat, _SHARE_A_NAT * loss),
            most_tests=self._settings.max_tests or len(examples.rows.features),
            prior_strength=scale,
        )
        allowed = self._settings.rules_allowed(len(examples.priors))
        return ListSearch(examples, penalties, allowed, rules)
