"""The parameters of the rules, and the totals that must follow every change to them.

A rule (a macro-classifier) keeps its slot for life. Conditions are stored apart, by slot, so
fitness, selection and deletion also run on rules that have none.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.bits import ALL, Words, clear_bit, set_bit, trailing_zeros, words_for
from parsimon.jit.kernel import kernel
from parsimon.xcs.votes import LEDGER, Record, post_vote

RULE = np.dtype(
    [
        ("prediction", np.float64),  # p
        ("error", np.float64),  # ε
        ("fitness", np.float64),  # F, of all the rule's copies together
        ("niche_size", np.float64),  # as, the estimated size of its action sets
        ("numerosity", np.int64),  # n; 0 in a free slot
        ("experience", np.int64),  # exp
        ("time_stamp", np.int64),  # ts
        ("action", np.int64),
    ]
)

Rules = NDArray[Any]
"""An array of `RULE`."""

# Numba compiles a callee again for each literal that it is passed, but not for these.
NO_SLOT: Any = np.int64(-1)
ONE_COPY: Any = np.int64(1)

Niche = NDArray[np.int32]
"""The slots of the living rules of one action set."""


class Population(NamedTuple):
    rules: Rules
    """Shape (slots,)."""
    alive: Words
    """The slots in use."""
    advocates: Words
    """Shape (actions, words); the slots in use, by action."""
    votes: NDArray[np.float64]
    """The sum tree of `parsimon.xcs.votes`."""
    ledger: Record
    """One `LEDGER`."""


def aligned_zeros(count: int, kind: Any) -> NDArray[Any]:
    """Zeros that start on a cache line, so that no rule, and no vector of words, straddles two."""
    room = np.zeros(count * np.dtype(kind).itemsize + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][: len(room) - 64].view(kind)


def new_rules(count: int) -> Rules:
    """Rules of one copy each, with no experience, for the caller to fill in."""
    rules = np.zeros(count, RULE)
    rules["numerosity"] = rules["niche_size"] = 1
    rules["fitness"] = 0.01
    return rules


def new_population(
    rules: Rules,
    *,
    slots: int = 0,
    actions: int = 1,
    uniform_deletion: bool = False,
    deletion_experience: int = 20,
    weak_fitness: float = 0.1,
) -> Population:
    """A population with a copy of `rules` in its first slots, and at least `slots` slots.

    `deletion_experience` is θ_del and `weak_fitness` is δ; uniform deletion uses neither.
    """
    slots = max(slots, len(rules), 2)
    ledger = np.zeros(1, LEDGER)[0]
    ledger["uniform_deletion"] = uniform_deletion
    ledger["deletion_experience"] = deletion_experience
    ledger["weak_fitness"] = weak_fitness
    population = Population(
        rules=aligned_zeros(slots, RULE),
        alive=np.zeros(words_for(slots), np.uint64),
        advocates=np.zeros((actions, words_for(slots)), np.uint64),
        votes=np.zeros(2 << (slots - 1).bit_length()),
        ledger=ledger,
    )
    population.rules[: len(rules)] = rules
    _enlist_first(population, len(rules))
    return population


@kernel
def _enlist_first(population: Population, count: int) -> None:
    for slot in range(count):
        if population.rules[slot].numerosity > 0:
            enlist(population, slot)


@kernel(inline=True)
def free_slot(population: Population) -> int:
    """The lowest free slot, which keeps the words that matching reads few. One must exist."""
    ledger = population.ledger
    while population.alive[ledger.full_words] == ALL:
        ledger.full_words += 1
    return 64 * ledger.full_words + trailing_zeros(~population.alive[ledger.full_words])


@kernel(inline=True)
def enlist(population: Population, slot: int) -> None:
    """Bring to life the rule that has been written into a free slot."""
    rule, ledger = population.rules[slot], population.ledger
    set_bit(population.alive, slot)
    set_bit(population.advocates[rule.action], slot)
    ledger.used_words = max(ledger.used_words, (slot >> 6) + 1)
    ledger.numerosity += rule.numerosity
    ledger.fitness += rule.fitness
    post_vote(population.votes, ledger, rule, slot)


@kernel(inline=True)
def add_copies(population: Population, slot: int, copies: int) -> None:
    """Change a living rule's numerosity by `copies`. With none left, its slot becomes free."""
    rule, ledger = population.rules[slot], population.ledger
    rule.numerosity += copies
    ledger.numerosity += copies
    if rule.numerosity == 0:
        clear_bit(population.alive, slot)
        clear_bit(population.advocates[rule.action], slot)
        ledger.full_words = min(ledger.full_words, slot >> 6)
        ledger.fitness -= rule.fitness
    post_vote(population.votes, ledger, rule, slot)


@kernel(inline=True)
def copies_in(rules: Rules, niche: Niche) -> int:
    """The number of micro-classifiers in a niche."""
    copies = 0
    for slot in niche:
        copies += rules[slot].numerosity
    return copies
