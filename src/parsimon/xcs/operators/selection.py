"""Choose two parents from a niche that is not empty, and write their slots into `parents`."""

from parsimon.jit.kernel import kernel
from parsimon.jit.random import Generator, below, uniform
from parsimon.xcs.population import Niche, Rules


@kernel
def select_by_roulette(rules: Rules, niche: Niche, parents: Niche, generator: Generator) -> None:
    """Choose in proportion to F."""
    total = 0.0
    for slot in niche:
        total += rules[slot].fitness
    for child in range(2):
        remaining = uniform(generator) * total
        for slot in niche:
            parents[child] = slot
            remaining -= rules[slot].fitness
            if remaining < 0.0:
                break


@kernel
def select_by_tournament(
    rules: Rules, niche: Niche, copies: int, size: int, parents: Niche, generator: Generator
) -> None:
    """Draw `size` of the niche's `copies` with replacement, and choose that with the highest F/n.

    The niche may be left in another order.
    """
    if size * size <= copies:
        for child in range(2):
            for draw in range(size):
                slot = _owner(rules, niche, below(generator, copies))
                if draw == 0 or _merit(rules, slot) > _merit(rules, parents[child]):
                    parents[child] = slot
        return
    # The best of many draws has a known distribution of ranks, so one draw is enough.
    for child in range(2):
        share = 1.0 - (1.0 - uniform(generator)) ** (1.0 / size)
        parents[child] = min(int(copies * share), copies - 1)
    leaders = niche[: _sort_leaders(rules, niche, max(parents[0], parents[1]) + 1)]
    for child in range(2):
        parents[child] = _ranked(rules, leaders, parents[child], generator)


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
def _sort_leaders(rules: Rules, niche: Niche, wanted: int) -> int:
    """Move to the front, best first, at least the `wanted` best rules and all that tie with them.

    Returns how many there are.
    """
    count, floor = 0, 0.0
    for at in range(len(niche)):
        slot = niche[at]
        if rules[slot].fitness >= floor * rules[slot].numerosity:  # spares most the division
            niche[at], place, merit = niche[count], count, _merit(rules, slot)
            while place and _merit(rules, niche[place - 1]) < merit:
                niche[place] = niche[place - 1]
                place -= 1
            niche[place] = slot
            count += 1
            if count >= wanted:
                floor = _merit(rules, niche[wanted - 1]) * (1 - 1e-9)
                while count > wanted and _merit(rules, niche[count - 1]) < floor:
                    count -= 1
    return count


@kernel(inline=True)
def _ranked(rules: Rules, leaders: Niche, rank: int, generator: Generator) -> int:
    """The owner of the micro-classifier that has `rank` better ones before it.

    Rules of equal merit share their ranks, in proportion to their numerosity.
    """
    winner, merit, tied = leaders[0], -1.0, 0
    for slot in leaders:
        if _merit(rules, slot) != merit:
            if rank < 0:
                break
            merit, tied = _merit(rules, slot), 0
        rank -= rules[slot].numerosity
        tied += rules[slot].numerosity
        if tied == rules[slot].numerosity or below(generator, tied) < rules[slot].numerosity:
            winner = slot
    return winner
