"""The one objective of a list: its log loss, plus a penalty for its rules and their tests.

The kernels here say exactly what a list scores, and what a further rule would gain in it.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import Words
from parsimon.jit.kernel import kernel
from parsimon.jit.loops import each_bit, short_range
from parsimon.jit.masks import copy_mask, lies_within
from parsimon.learners.row_index import find_rows
from parsimon.learners.rule_list.refitting import (
    EVERY_ROW,
    NO_ANCHOR,
    TINY,
    Codes,
    Examples,
    Floats,
    describe,
    fit_test,
    value_rows,
)
from parsimon.xcs.conditions import drop_test, is_tested


class Penalties(NamedTuple):
    rule: float
    nat: float
    """For each nat that it takes to state a rule's tests: see `describe`."""
    most_tests: int
    prior_strength: float
    """So many rows, with the classes' priors, are added to those of each rule."""


class ListDraft(NamedTuple):
    """A list while it is in bit sets. Its last rule has no test."""

    conditions: Words
    reaching: Words
    """Shape (rules, words); the rows that no earlier rule matches."""
    deciders: Codes
    """The place of the rule that decides each row."""
    totals: Floats
    """Shape (rules, classes); the weight that each rule decides."""
    losses: Floats
    """Shape (rules,)."""
    taken: Floats
    """Shape (rules, classes); room for what a new rule takes from each."""
    touched: NDArray[np.bool_]
    """Shape (rules,); whether that is anything."""
    own: Floats
    """Shape (classes,); room for what it takes from all."""
    worth: Floats
    """Shape (rules, classes); room for what `value_rows` takes."""


def new_draft(examples: Examples, conditions: Words) -> ListDraft:
    rules, classes = len(conditions), len(examples.priors)
    return ListDraft(
        conditions,
        np.empty((rules, len(examples.matched)), np.uint64),
        np.empty(len(examples.labels), np.int32),
        np.zeros((rules, classes)),
        np.empty(rules),
        np.zeros((rules, classes)),
        np.zeros(rules, np.bool_),
        np.zeros(classes),
        np.zeros((rules, classes)),
    )


@kernel
def fill_draft(examples: Examples, draft: ListDraft, penalties: Penalties) -> float:
    """Count a new draft's rows. Returns the objective."""
    copy_mask(examples.rows.everyone, draft.reaching[0])
    objective = 0.0
    for place in range(len(draft.conditions)):
        find_rows(examples.rows, draft.conditions[place], draft.reaching[place], examples.matched)
        for row in each_bit(examples.matched):
            draft.deciders[row] = place
            for part in short_range(examples.labels.shape[1]):
                draft.totals[place, examples.labels[row, part]] += examples.weights[row, part]
        if place + 1 < len(draft.conditions):
            for word in range(len(examples.matched)):
                draft.reaching[place + 1, word] = (
                    draft.reaching[place, word] ^ examples.matched[word]
                )
        draft.losses[place] = _loss(
            draft.totals[place], draft.totals[place], 0.0, examples.priors, penalties.prior_strength
        )
        objective += draft.losses[place] + _penalty(examples, draft.conditions[place], penalties)
    return objective


@kernel
def _loss(counts: Floats, less: Floats, times: float, priors: Floats, added: float) -> float:
    """The log loss of `counts` - `times` * `less`, by its own shares with a few rows added."""
    size = loss = 0.0
    for label in short_range(len(counts)):
        count = counts[label] - times * less[label]
        if count > TINY:
            size += count
            loss -= count * math.log(count + added * priors[label])
    return loss + size * math.log(size + added)


@kernel(inline=True)
def _penalty(examples: Examples, condition: Words, penalties: Penalties) -> float:
    tests, nats = describe(condition, examples.rows.features)
    return penalties.rule + penalties.nat * nats + 1e12 * max(tests - penalties.most_tests, 0)


@kernel
def _gain(
    examples: Examples, draft: ListDraft, condition: Words, penalties: Penalties
) -> tuple[float, int]:
    """How far the objective falls with this rule at its best place, and that place."""
    taken, priors, added = draft.taken, examples.priors, penalties.prior_strength
    for place in range(len(taken)):
        if draft.touched[place]:
            taken[place], draft.touched[place] = 0.0, False
    find_rows(examples.rows, condition, examples.rows.everyone, examples.matched)
    for row in each_bit(examples.matched):
        place = draft.deciders[row]
        draft.touched[place] = True
        for part in short_range(examples.labels.shape[1]):
            taken[place, examples.labels[row, part]] += examples.weights[row, part]
    own, relief, best, best_place = draft.own, 0.0, -np.inf, len(taken) - 1
    own[:] = 0.0
    most_relief = 0.0
    for place in range(len(taken)):
        most_relief += draft.touched[place] * draft.losses[place]
    for place in range(len(taken) - 1, -1, -1):
        if draft.touched[place]:
            for label in short_range(len(own)):
                own[label] += taken[place, label]
            left = _loss(draft.totals[place], taken[place], 1.0, priors, added)
            relief, most_relief = relief + draft.losses[place] - left, most_relief - left
            own_loss = _loss(own, own, 0.0, priors, added)
            if relief - own_loss > best + TINY:
                best, best_place = relief - own_loss, place
            if most_relief - own_loss < best:  # an earlier place only adds to its own loss
                break
    return best - _penalty(examples, condition, penalties), best_place


@kernel
def score_offers(
    examples: Examples, draft: ListDraft, offers: Words, penalties: Penalties, gains: Floats
) -> None:
    for offer in range(len(offers)):
        gains[offer] = _gain(examples, draft, offers[offer], penalties)[0]


@kernel
def improve(
    examples: Examples, draft: ListDraft, condition: Words, penalties: Penalties
) -> tuple[float, int]:
    """Drop, refit and add tests of a new rule while it gains by that. Returns its gain and place.

    A test is fitted as if the rules kept their shares, and is then judged exactly.
    """
    features, changed, other = examples.rows.features, examples.drafts[0], examples.drafts[1]
    best, place = _gain(examples, draft, condition, penalties)
    for _ in range(8):
        before, reaching = best, draft.reaching[place]
        _weigh_rows(examples, draft, condition, penalties)
        for column in range(len(features) + 1):
            if column < len(features) and not is_tested(condition, features[column]):
                continue
            copy_mask(condition, changed)
            if column < len(features):
                drop_test(changed, features[column])
            find_rows(examples.rows, changed, reaching, examples.matched)
            count = value_rows(examples, draft.deciders, draft.worth, EVERY_ROW)
            copy_mask(changed, other)
            if column < len(features):
                fit_test(examples, count, other, column, NO_ANCHOR, penalties.nat)
            else:
                _add_best_test(examples, count, other, penalties.nat)
            for each in range(2):
                variant = examples.drafts[each]
                if not (lies_within(variant, condition) and lies_within(condition, variant)):
                    gain, at = _gain(examples, draft, variant, penalties)
                    if gain > best + TINY:
                        best, place = gain, at
                        copy_mask(variant, condition)
        if best == before:
            break
    return best, place


@kernel(inline=True)
def _total(counts: Floats) -> float:
    """Numba's own `sum` would import SciPy's linear algebra at each start."""
    total = 0.0
    for label in short_range(len(counts)):
        total += counts[label]
    return total


@kernel
def _weigh_rows(
    examples: Examples, draft: ListDraft, condition: Words, penalties: Penalties
) -> None:
    """Fill `draft.worth` with how much likelier the new rule makes a class than each old one."""
    place = _gain(examples, draft, condition, penalties)[1]
    taken, own, prior = draft.taken, draft.own, penalties.prior_strength
    own[:] = 0.0
    for rule in range(place, len(draft.totals)):
        for label in range(len(own)):
            own[label] += taken[rule, label]
    size = _total(own) + prior
    for rule in range(place, len(draft.totals)):
        left = _total(draft.totals[rule]) - _total(taken[rule]) + prior
        for label in range(len(own)):
            if draft.totals[rule, label]:
                added = prior * examples.priors[label]
                rest = max(draft.totals[rule, label] - taken[rule, label], 0.0) + added
                draft.worth[rule, label] = math.log((own[label] + added) / size * left / rest)


@kernel
def _add_best_test(examples: Examples, count: int, condition: Words, penalty: float) -> None:
    """Add the best test of a further column, for the `count` listed rows."""
    features, best, chosen = examples.rows.features, -np.inf, -1
    for column in range(len(features)):
        if not is_tested(condition, features[column]):
            gain = fit_test(examples, count, condition, column, NO_ANCHOR, penalty)
            if gain > best and is_tested(condition, features[column]):
                best, chosen = gain, column
            drop_test(condition, features[column])
    if chosen >= 0:
        fit_test(examples, count, condition, chosen, NO_ANCHOR, penalty)


@kernel
def split_rules(
    examples: Examples,
    draft: ListDraft,
    places: NDArray[np.int64],
    labels: NDArray[np.int64],
    penalties: Penalties,
    conditions: Words,
) -> None:
    """Narrow each of `conditions` by the test that best finds a class among a rule's rows."""
    for at in range(len(places)):
        place, label = places[at], labels[at]
        find_rows(examples.rows, draft.conditions[place], draft.reaching[place], examples.matched)
        draft.worth[place] = -draft.totals[place, label] / (_total(draft.totals[place]) + TINY)
        draft.worth[place, label] += 1
        count = value_rows(examples, draft.deciders, draft.worth, EVERY_ROW)
        _add_best_test(examples, count, conditions[at], penalties.nat)
