"""Let an accurate, experienced rule take the place of the rules that it includes."""

import numpy as np

from parsimon.jit.kernel import kernel
from parsimon.jit.masks import count_bits, lies_within
from parsimon.xcs.learner import Learner
from parsimon.xcs.population import NO_SLOT, Niche, add_copies
from parsimon.xcs.votes import Record


@kernel(inline=True)
def may_subsume(rule: Record, settings: Record, error_limit: float) -> bool:
    return rule.error < error_limit and rule.experience > settings.subsumption_experience


@kernel
def subsume_in_niche(learner: Learner, niche: Niche) -> int:
    """Action-set subsumption. Moves the survivors to the front of `niche`, and counts them."""
    population, bits, settings = learner.population, learner.conditions.bits, learner.settings
    subsumer, widest = NO_SLOT, -1
    for slot in niche:
        able = may_subsume(population.rules[slot], settings, settings.error_threshold)
        if able and count_bits(bits[slot]) > widest:
            subsumer, widest = slot, count_bits(bits[slot])
    survivors = 0
    for slot in niche:
        if subsumer >= 0 and slot != subsumer and lies_within(bits[slot], bits[subsumer]):
            copies = population.rules[slot].numerosity
            add_copies(population, np.int64(slot), -copies)
            add_copies(population, subsumer, copies)
        else:
            niche[survivors] = slot
            survivors += 1
    return survivors
