"""Reduce a population to a short ordered list of rules, in which the first match decides.

A list is built by greedy covering: take the most precise rule on the rows that are left, fit its
tests to them, and repeat. It is then pruned, since a rule must put right more rows than it costs.
Several lists are built, with different default classes and strengths of the prior. The cheapest is
kept, and improved by exchanging one rule at a time.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import NEVER, Deadline
from parsimon.jit.bits import Words, popcount, unpack
from parsimon.jit.kernel import kernel
from parsimon.learners.row_index import estimate, rows_of_each, weigh
from parsimon.learners.rule_list.drafts import Draft, count_tests
from parsimon.learners.rule_list.guidance import Guide, polish
from parsimon.learners.rule_list.schema import tested_features
from parsimon.xcs.conditions import Features, drop_test, level_count, wildcards
from parsimon.xcs.learner import Snapshot

# Costs are in rows of a table without noise.
_RULE_COST = 0.5
_BIT_COST = 0.04
_FINALISTS = 8
_DEFAULTS_TRIED = 3
_RULES_WHEN_LATE = 20
_ROUNDS, _MOST_CHANGES = 2, 30
# These favour a few wide rules, where precise ones would pick round the noise.
_STRONGER_PRIORS = (5, 25)


class _Entry(NamedTuple):
    condition: Words
    label: int
    rows: Words
    cost: float


class Style(NamedTuple):
    default: int | None
    """The class that gets no rule but the last; if None, any class may have rules."""
    prior_factor: float = 1


class Compactor:
    """Makes lists of at most `max_rules` rules. Rules cost more the more `noise` there is."""

    def __init__(
        self,
        guide: Guide,
        population: Snapshot,
        noise: float,
        max_rules: int,
        max_tests: int | None,
    ) -> None:
        self.guide, self.index, self.prior_strength = guide, guide.row_index, guide.prior_strength
        scale = 1 + noise / 2
        self.rule_cost, self.bit_cost = scale * _RULE_COST, scale * _BIT_COST
        self.test_cost = self.bit_cost * np.log2(level_count(self.index.features))
        self.max_rules, self.max_tests = max_rules, max_tests or math.inf
        self.labels = np.array(population.rules["action"])
        starts, words = self.index.class_starts, np.arange(len(self.index.everyone))
        inside = (starts[:-1, None] <= words) & (words < starts[1:, None])
        self.classes = self.index.everyone * inside
        self.conditions = np.array(population.bits)
        for place in np.flatnonzero(count_tests(self.conditions, self.index) > self.max_tests):
            self._shorten(self.conditions[place], self.labels[place])
        self.candidates = rows_of_each(self.index, self.conditions)

    def best(self, deadline: Deadline) -> tuple[Style, Draft]:
        """The cheapest of several lists. After the deadline, no further one is begun."""
        commonest = np.argsort(-self.weight(self.classes), kind="stable")[:_DEFAULTS_TRIED]
        styles = map(Style, [*commonest.tolist(), None])
        lists = {
            style: self._build(style, deadline) for style in deadline.while_time_lasts(styles, 1)
        }
        default, _ = min(lists, key=lambda style: self.cost(lists[style]))
        for factor in deadline.while_time_lasts(_STRONGER_PRIORS):
            lists[Style(default, factor)] = self._build(Style(default, factor), deadline)
        style = min(lists, key=lambda style: self.cost(lists[style]))
        return style, self._drafted(self._improved(lists[style], deadline))

    def draft(self, style: Style, deadline: Deadline = NEVER) -> Draft:
        return self._drafted(self._build(style, deadline))

    def weight(self, rows: Words) -> NDArray[np.float64]:
        return (np.bitwise_count(rows) * self.index.weights).sum(axis=-1)

    def cost(self, entries: list[_Entry]) -> float:
        wrong = self.index.everyone & ~self._context(entries)[1][0]
        return float(self.weight(wrong)) + sum(entry.cost for entry in entries)

    def _build(self, style: Style, deadline: Deadline) -> list[_Entry]:
        self.guide = self.guide._replace(prior_strength=self.prior_strength * style.prior_factor)
        entries = self._cover(style.default, deadline)
        self._prune(entries)
        for position in deadline.while_time_lasts(range(len(entries) - 1), _RULES_WHEN_LATE):
            self._refit(entries, position)
        self._prune(entries)
        return entries

    def _improved(self, entries: list[_Entry], deadline: Deadline) -> list[_Entry]:
        """Take out each rule in turn, and put in the one that then gains most, wherever that is."""
        self.guide = self.guide._replace(prior_strength=self.prior_strength)
        for turn in deadline.while_time_lasts(range(min(_ROUNDS * len(entries), _MOST_CHANGES))):
            gone = turn % len(entries)
            changed = [*entries[:gone], *entries[gone + 1 : -1], entries[-1]]
            place = self._insert(changed)
            for position in range(max(place - 1, 0), min(place + 2, len(changed) - 1)):
                self._refit(changed, position)
            self._prune(changed)
            if self.cost(changed) < self.cost(entries) - 1e-9:
                entries = changed
        return entries

    def _insert(self, entries: list[_Entry]) -> int:
        """Add the candidate that puts most right, once it is fitted. Returns its place."""
        reaching, right = self._context(entries)
        gains = np.empty((len(entries), len(self.labels)))
        _gains(
            self.candidates, self.labels, self.classes, reaching, right, self.index.weights, gains
        )
        places, offers = gains.argmax(axis=0), []
        for candidate in np.argsort(-gains.max(axis=0), kind="stable")[:_FINALISTS].tolist():
            place, label = int(places[candidate]), int(self.labels[candidate])
            at_stake = reaching[place] & (right[place] ^ self.classes[label])
            entry = self._polished(self.conditions[candidate], label, at_stake, 0.5)
            weights = self.weight(entry.rows & at_stake & [self.classes[label], right[place]])
            offers.append((weights[0] - weights[1] - entry.cost, place, entry))
        if not offers:
            return 0
        _, place, entry = max(offers, key=lambda each: each[0])
        entries.insert(place, entry)
        return place

    def _drafted(self, entries: list[_Entry]) -> Draft:
        conditions, labels = [each.condition for each in entries], [each.label for each in entries]
        return Draft.of(np.array(conditions), np.array(labels), self.index)

    def _shorten(self, condition: Words, label: int) -> None:
        """Drop the test that the rule misses least, until it has few enough."""
        features = self.index.features
        while len(tested := np.flatnonzero(tested_features(condition, features))) > self.max_tests:
            variants = np.tile(condition, (len(tested), 1))
            for variant, feature in zip(variants, features[tested], strict=True):
                drop_test(variant, feature)
            rows, scores = rows_of_each(self.index, variants), np.empty(len(tested))
            _score(self.guide, rows, np.full(len(tested), label), self.index.everyone, scores)
            condition[:] = variants[scores.argmax()]

    def _entry(self, condition: Words, label: int) -> _Entry:
        bits = _bits_to_state(condition, self.index.features)
        rows = rows_of_each(self.index, condition[None])[0]
        return _Entry(condition, label, rows, self.rule_cost + self.bit_cost * bits)

    def _polished(self, condition: Words, label: int, among: Words, price: float) -> _Entry:
        condition, anchors = condition.copy(), np.full(len(self.index.features), -1, np.int32)
        polish(self.guide, condition, anchors, label, among, self.test_cost * (1 - price), price)
        return self._entry(condition, label)

    def _cover(self, default: int | None, deadline: Deadline) -> list[_Entry]:
        entries: list[_Entry] = []
        left = self.index.everyone.copy()
        while True:
            weights = self.weight(self.classes & left)
            last = int(weights.argmax()) if default is None else default
            most = _RULES_WHEN_LATE if deadline.passed else max(self.max_rules, 100)
            finished = not np.delete(weights, last).any() or len(entries) > most
            entry = None if finished else self._next_entry(left, default)
            if entry is None:
                return [*entries, self._entry(wildcards(self.index.features, 1)[0], last)]
            entries.append(entry)
            left &= ~entry.rows

    def _next_entry(self, left: Words, default: int | None) -> _Entry | None:
        """The best rule on the rows that are `left`, among those that improve on the default."""
        scores = np.empty(len(self.labels))
        _score(self.guide, self.candidates, self.labels, left, scores)
        scores[self.labels == default] = 0
        best, best_score = None, 0.0
        for candidate in np.argsort(-scores, kind="stable")[:_FINALISTS]:
            if scores[candidate] > 0:
                label = int(self.labels[candidate])
                entry = self._polished(self.conditions[candidate], label, left, 0.0)
                weights = self.weight(self.classes & (entry.rows & left))
                score = estimate(
                    weights[label], weights.sum() + entry.cost / 10, self.guide.prior_strength
                )
                spoilt = 0 if default is None else weights[default]
                if score > best_score and weights[label] > spoilt:
                    best, best_score = entry, score
        return best

    def _context(self, entries: list[_Entry]) -> tuple[Words, Words]:
        """For each place in the list, the rows that reach it, and those right from there on."""
        rows = np.array([entry.rows for entry in entries])
        reaching = np.bitwise_and.accumulate([self.index.everyone, *~rows[:-1]])
        right = rows & self.classes[[entry.label for entry in entries]]
        for position in reversed(range(len(entries) - 1)):
            right[position] |= right[position + 1] & ~rows[position]
        return reaching, right

    def _prune(self, entries: list[_Entry]) -> None:
        """Remove the least useful rule, while it costs more than it gains or there are too many."""
        while len(entries) > 1:
            reaching, right = self._context(entries)
            if not reaching[-1].any():  # the rule before the default can take its place
                entries[-2:] = [entries[-1]._replace(label=entries[-2].label)]
                continue
            gains = self.weight((reaching & right)[:-1]) - self.weight(reaching[:-1] & right[1:])
            labels = [entry.label for entry in entries]
            # A class's only rule is free, so that a rare class is not lost for being rare.
            profits = gains - [each.cost * (labels.count(each.label) > 1) for each in entries[:-1]]
            worst = len(profits) - 1 - int(profits[::-1].argmin())
            if profits[worst] > 1e-9 and len(entries) <= self.max_rules:
                return
            del entries[worst]

    def _refit(self, entries: list[_Entry], position: int) -> None:
        """Fit a rule to the rows where it matters: those it would put right, or spoil."""
        entry, (reaching, right) = entries[position], self._context(entries)
        at_stake = reaching[position] & (right[position + 1] ^ self.classes[entry.label])
        changed = entries.copy()
        changed[position] = self._polished(entry.condition, entry.label, at_stake, 0.5)
        if self.cost(changed) < self.cost(entries) - 1e-9:
            entries[position] = changed[position]


def _bits_to_state(condition: Words, features: Features) -> float:
    """A test chosen from among many is more likely to fit by chance, so it costs more."""
    accepted = unpack(condition, level_count(features))
    first, missing = features["first"], features["missing"]
    sizes = missing - first
    chosen = np.add.reduceat(accepted, first) - accepted[missing]
    factorials = np.cumsum(np.log2(np.maximum(np.arange(sizes.max() + 1), 1)))  # in bits
    sets = factorials[sizes] - factorials[chosen] - factorials[sizes - chosen]
    bounds = (2 - accepted[first] - accepted[missing - 1]) * np.log2(sizes)
    bits = np.log2(2 * len(features)) + np.where(features["ordered"], bounds, sets)
    return float((bits + accepted[missing])[~accepted[missing] | (chosen < sizes)].sum())


@kernel
def _score(
    guide: Guide,
    candidates: Words,
    labels: NDArray[np.int64],
    left: Words,
    scores: NDArray[np.float64],
) -> None:
    """Estimate each candidate's precision on the rows that are `left`; 0 if it is never right."""
    for candidate in range(len(candidates)):
        for word in range(len(left)):
            guide.rows[word] = candidates[candidate, word] & left[word]
        right, total = weigh(guide.row_index, guide.rows, labels[candidate])
        scores[candidate] = estimate(right, total, guide.prior_strength) if right > 0 else 0.0


@kernel
def _gains(
    candidates: Words,
    labels: NDArray[np.int64],
    classes: Words,
    reaching: Words,
    right: Words,
    weights: NDArray[np.float64],
    gains: NDArray[np.float64],
) -> None:
    """For each place and candidate, the weight that it puts right there, less what it spoils."""
    for place in range(len(reaching)):
        for candidate in range(len(candidates)):
            own, gain = classes[labels[candidate]], 0.0
            for word in range(len(weights)):
                rows = candidates[candidate, word] & reaching[place, word]
                gain += weights[word] * (
                    popcount(rows & own[word]) - popcount(rows & right[place, word])
                )
            gains[place, candidate] = gain
