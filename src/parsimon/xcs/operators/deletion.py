"""Delete one micro-classifier, by the published vote or uniformly, without a scan."""

from parsimon.jit.kernel import kernel
from parsimon.jit.random import Generator, uniform
from parsimon.xcs.population import ONE_COPY, Population, add_copies
from parsimon.xcs.votes import SLACK, post_vote, slot_at, vote


@kernel
def delete_one(population: Population, generator: Generator) -> int:
    """Remove one copy of a rule from a population that is not empty, and return its slot.

    A slot is drawn by its bound and kept with probability vote / bound, so each rule is chosen in
    exact proportion to its vote.
    """
    votes, ledger = population.votes, population.ledger
    if not ledger.uniform_deletion:
        mean_fitness = ledger.fitness / ledger.numerosity
        if not mean_fitness <= ledger.fitness_ceiling <= mean_fitness * SLACK * SLACK:
            _move_ceiling(population)
    mean_fitness = ledger.fitness / ledger.numerosity
    while True:
        slot = slot_at(votes, uniform(generator))
        bound = votes[len(votes) // 2 + slot]
        if bound > 0.0:  # rounding can land on a free slot
            actual = vote(ledger, population.rules[slot], mean_fitness)
            if uniform(generator) * bound < actual:
                add_copies(population, slot, -ONE_COPY)
                return slot


@kernel
def _move_ceiling(population: Population) -> None:
    """Bound the votes anew, on the rare occasion that the mean fitness has drifted."""
    rules, ledger = population.rules, population.ledger
    used = min(len(rules), 64 * ledger.used_words)
    ledger.fitness = 0.0
    for slot in range(used):
        if rules[slot].numerosity > 0:
            ledger.fitness += rules[slot].fitness
    ledger.fitness_ceiling = SLACK * ledger.fitness / ledger.numerosity
    post_votes(population)


@kernel
def post_votes(population: Population) -> None:
    for slot in range(min(len(population.rules), 64 * population.ledger.used_words)):
        post_vote(population.votes, population.ledger, population.rules[slot], slot)
