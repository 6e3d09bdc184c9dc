"""Deletion votes, and a sum tree of upper bounds on them.

A vote depends on the population's mean fitness, which moves at every trial, so exact votes cannot
be stored. The tree holds a bound on each vote instead, valid while the mean stays under
`fitness_ceiling`. The bounds have slack, so most updates of a rule leave the tree alone.

Node 1 is the root, node i has the children 2i and 2i + 1, and the second half holds the slots.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.jit.kernel import kernel

Record = Any
"""One element of a structured array. Kernels read and write its fields as attributes."""

LEDGER = np.dtype(
    [
        ("trials", np.int64),  # the explore trials so far
        ("offspring", np.int64),  # of the GA, so far
        ("numerosity", np.int64),  # of the whole population
        ("fitness", np.float64),  # likewise
        ("fitness_ceiling", np.float64),  # the mean fitness up to which the bounds hold
        ("used_words", np.int64),  # no later word of `alive` has a slot in use
        ("full_words", np.int64),  # no earlier word has a free slot
        ("deletion_experience", np.int64),  # θ_del
        ("weak_fitness", np.float64),  # δ
        ("uniform_deletion", np.int64),
    ]
)

SLACK = 1.3
_LEAST_FITNESS = 1e-100  # keeps the vote of a rule without fitness finite


@kernel(inline=True)
def vote(ledger: Record, rule: Record, mean_fitness: float) -> float:
    """The rule's weight in the draw for deletion. It never falls as `mean_fitness` rises."""
    copies = float(rule.numerosity)
    if ledger.uniform_deletion:
        return copies
    shortfall = mean_fitness * copies / max(rule.fitness, _LEAST_FITNESS)
    weak = (rule.experience > ledger.deletion_experience) & (ledger.weak_fitness * shortfall > 1.0)
    return rule.niche_size * copies * max(shortfall * weak, 1.0)  # a branch would be mispredicted


@kernel(inline=True)
def post_vote(votes: NDArray[np.float64], ledger: Record, rule: Record, slot: int) -> None:
    """Mend a rule's bound after any change to it, if the bound is now too low or wasteful."""
    needed = vote(ledger, rule, ledger.fitness_ceiling)
    node = len(votes) // 2 + slot
    if (needed <= votes[node]) & (votes[node] <= needed * SLACK * SLACK):
        return
    total = needed * SLACK
    votes[node] = total
    while node > 1:  # sums are made afresh: votes span too many magnitudes to add differences
        total += votes[node ^ 1]
        node >>= 1
        votes[node] = total


@kernel(inline=True)
def slot_at(votes: NDArray[np.float64], share: float) -> int:
    """The slot in whose bound the given share of the sum of all bounds falls."""
    leaves = len(votes) // 2
    remaining = share * votes[1]
    node = 1
    while node < leaves:
        left = votes[2 * node]
        goes_right = remaining >= left
        remaining -= left * goes_right
        node = 2 * node + goes_right
    return node - leaves
