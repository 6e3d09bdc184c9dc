"""Choose a parent from a niche that is not empty. Each function returns the parent's slot."""

import numpy as np

from parsimon.jit.kernel import kernel
from parsimon.jit.random import Generator, below, uniform
from parsimon.xcs.population import Niche, Rules, copies_in


@kernel
def select_by_roulette(rules: Rules, niche: Niche, generator: Generator) -> int:
    """Choose in proportion to F."""
    total = 0.0
    for slot in niche:
        total += rules[slot].fitness
    remaining = uniform(generator) * total
    for slot in niche:
        remaining -= rules[slot].fitness
        if remaining < 0.0:
            return slot
    return niche[-1]


@kernel(inline=True)
def tournament_size(rules: Rules, niche: Niche, share: float) -> int:
    """The size s that a share τ of the niche's micro-classifiers comes to."""
    return max(1, int(share * copies_in(rules, niche) + 0.5))


@kernel
def select_by_tournament(rules: Rules, niche: Niche, size: int, generator: Generator) -> int:
    """Draw `size` micro-classifiers with replacement, and choose the one with the highest F/n."""
    copies = copies_in(rules, niche)
    if size * size > copies:
        # The best of many draws has a known distribution of ranks, so one draw is enough.
        rank = int(copies * (1.0 - (1.0 - uniform(generator)) ** (1.0 / size)))
        return _ranked(rules, niche, min(rank, copies - 1), generator)
    winner, best = 0, -1.0
    for _ in range(size):
        slot = _owner(rules, niche, below(generator, copies))
        if _merit(rules, slot) > best:
            winner, best = slot, _merit(rules, slot)
    return winner


@kernel(inline=True)
def _merit(rules: Rules, slot: int) -> float:
    return rules[slot].fitness / rules[slot].numerosity


@kernel(inline=True)
def _owner(rules: Rules, niche: Niche, copy: int) -> int:
    for slot in niche:
        copy -= rules[slot].numerosity
        if copy < 0:
            return slot
    return niche[-1]


@kernel(inline=True)
def _ranked(rules: Rules, niche: Niche, rank: int, generator: Generator) -> int:
    """The owner of the micro-classifier that has `rank` better ones before it.

    Rules of equal merit share their ranks, in proportion to their numerosity.
    """
    ceiling, winner = np.inf, niche[0]
    while rank >= 0:
        best, tied = 0.0, 0
        for slot in niche:
            merit = _merit(rules, slot)
            best = max(best, merit * (merit < ceiling))
        for slot in niche:
            if _merit(rules, slot) == best:
                tied += rules[slot].numerosity
                if below(generator, tied) < rules[slot].numerosity:
                    winner = slot
        rank -= max(tied, 1)
        ceiling = best
    return winner
