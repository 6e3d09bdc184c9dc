"""The one search for a list: take rules out, and put in those that then gain most.

A rule that was taken out competes with the others for a place, and each is widened and narrowed
first. So one step can remove, move, change or exchange a rule.
"""

from typing import NamedTuple

import numpy as np

from parsimon.deadline import Deadline
from parsimon.jit.bits import Words
from parsimon.learners.rule_list.objective import (
    ListDraft,
    Penalties,
    fill_draft,
    improve,
    new_draft,
    score_offers,
    split_rules,
)
from parsimon.learners.rule_list.refitting import Examples, Floats
from parsimon.xcs.conditions import wildcards

_RESCORED = 64  # of the offers at each step: those that gained most when they were last scored
_SPLITS = 24
_FINALISTS = 3
_LEAST_GAIN = 1e-6


class ScoredList(NamedTuple):
    draft: ListDraft
    objective: float

    @property
    def rules(self) -> Words:
        """All but the default."""
        return self.draft.conditions[:-1]

    @property
    def loss(self) -> float:
        return float(self.draft.losses.sum())


class ListSearch:
    def __init__(
        self, examples: Examples, penalties: Penalties, max_rules: int, rules: Words
    ) -> None:
        self._examples, self._penalties, self._max_rules = examples, penalties, max_rules
        self._offers, self._gains = rules[:0], np.empty(0)
        self.best = self.scored(rules)

    def offer(self, conditions: Words) -> None:
        """Draw new rules from these, besides those that split a rule of the list."""
        self._offers, self._gains = conditions, self._gains_in(self.best, conditions)

    def grow(self, deadline: Deadline) -> None:
        self.best = self._grown(self.best, self._offers[:0], self._max_rules, deadline)

    def revise(self, width: int, deadline: Deadline) -> None:
        """Try to do better than each run of so many rules."""
        self.offer(self._offers)
        place = 0
        while place < len(rules := self.best.rules) and not deadline.passed:
            run = slice(place, place + width)
            rest = self.scored(np.delete(rules, run, axis=0))
            changed = self._grown(rest, rules[run], width, deadline)
            if changed.objective < self.best.objective - _LEAST_GAIN:
                self.best = changed
            place += len(self.best.rules) >= len(rules)
        self.grow(deadline)

    def start_again(self, conditions: Words, deadline: Deadline) -> None:
        """Cover the rows with these conditions as they are, and keep that list if it is better."""
        old, self.best = self.best, self.scored(conditions[:0])
        for _ in deadline.while_time_lasts(range(min(len(conditions), self._max_rules - 1))):
            if (gains := self._gains_in(self.best, conditions)).max() <= _LEAST_GAIN:
                break
            self.best = self.scored(np.vstack([self.best.rules, conditions[gains.argmax()]]))
            conditions = np.delete(conditions, gains.argmax(), axis=0)
        self.revise(1, deadline)
        self.consider(old.rules)

    def consider(self, rules: Words) -> None:
        self.best = min(self.best, self.scored(rules), key=lambda each: each.objective)

    def scored(self, rules: Words) -> ScoredList:
        conditions = np.vstack([rules, wildcards(self._examples.rows.features, 1)])
        draft = new_draft(self._examples, conditions)
        return ScoredList(draft, fill_draft(self._examples, draft, self._penalties))

    def _gains_in(self, base: ScoredList, conditions: Words) -> Floats:
        gains = np.empty(len(conditions))
        score_offers(self._examples, base.draft, conditions, self._penalties, gains)
        return gains

    def _grown(self, base: ScoredList, own: Words, most: int, deadline: Deadline) -> ScoredList:
        """With up to `most` further rules. Those in `own` are always among the finalists."""
        room = self._max_rules - 1 - len(base.rules)
        for _ in deadline.while_time_lasts(range(min(most, room))):
            hopeful = np.argsort(-self._gains, kind="stable")[:_RESCORED]
            offers = np.vstack([self._offers[hopeful], self._splits(base.draft)])
            gains = self._gains_in(base, offers)
            self._gains[hopeful] = gains[: len(hopeful)]
            firsts = np.unique(-gains, return_index=True)[1][:_FINALISTS]
            finalists = np.vstack([own, offers[firsts]])
            results = [
                improve(self._examples, base.draft, each, self._penalties) for each in finalists
            ]
            if not results or max(results)[0] <= _LEAST_GAIN:
                break
            best = int(np.argmax([gain for gain, _ in results]))
            base = self.scored(np.insert(base.rules, results[best][1], finalists[best], axis=0))
        return base

    def _splits(self, draft: ListDraft) -> Words:
        """For the most mixed rules, the test that best finds a class: added to them, and alone."""
        sizes = draft.totals.sum(axis=1, keepdims=True) + 1e-9
        spreads = draft.totals * (1 - draft.totals / sizes)
        mixed = np.flatnonzero(spreads > _LEAST_GAIN)
        widest = mixed[np.argsort(-spreads.flat[mixed], kind="stable")[:_SPLITS]]
        places, labels = np.divmod(widest, spreads.shape[1])
        conditions = draft.conditions[places]
        split_rules(self._examples, draft, places, labels, self._penalties, conditions)
        return np.vstack([conditions, conditions | ~draft.conditions[places]])
