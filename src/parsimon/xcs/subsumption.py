"""Let an accurate, experienced rule take the place of the rules that it includes."""

from parsimon.jit.bits import Words, popcount
from parsimon.jit.kernel import kernel
from parsimon.xcs.conditions import includes
from parsimon.xcs.learner import Learner
from parsimon.xcs.population import Niche, add_copies
from parsimon.xcs.votes import Record


@kernel(inline=True)
def _may_subsume(rule: Record, settings: Record, error_limit: float) -> bool:
    return rule.error < error_limit and rule.experience > settings.subsumption_experience


@kernel(inline=True)
def _generality(condition: Words) -> int:
    accepted = 0
    for word in condition:
        accepted += popcount(word)
    return accepted


@kernel(inline=True)
def find_subsumer(learner: Learner, niche: Niche, condition: Words, error_limit: float) -> int:
    """The most general rule of the niche that may subsume and includes `condition`, or -1."""
    subsumer, widest = -1, -1
    for slot in niche:
        if _may_subsume(learner.population.rules[slot], learner.settings, error_limit):
            bits = learner.conditions.bits[slot]
            if includes(bits, condition) and _generality(bits) > widest:
                subsumer, widest = slot, _generality(bits)
    return subsumer


@kernel
def subsume_in_niche(learner: Learner, niche: Niche) -> int:
    """Action-set subsumption. Moves the survivors to the front of `niche`, and counts them."""
    population, bits = learner.population, learner.conditions.bits
    any_condition = bits[0, :0]  # has no words, so every rule includes it
    subsumer = find_subsumer(learner, niche, any_condition, learner.settings.error_threshold)
    if subsumer < 0:
        return len(niche)
    survivors = 0
    for slot in niche:
        if slot != subsumer and includes(bits[subsumer], bits[slot]):
            copies = population.rules[slot].numerosity
            add_copies(population, slot, -copies)
            add_copies(population, subsumer, copies)
        else:
            niche[survivors] = slot
            survivors += 1
    return survivors
