"""The trials of XCSF. There is one action, so the match set is the niche."""

from typing import NamedTuple

import numpy as np

from parsimon.jit.kernel import kernel
from parsimon.xcs.conditions import Levels, accepts, gather, match
from parsimon.xcs.functions.boxes import cover_box, mutate_box
from parsimon.xcs.functions.lines import Floats, Lines, dot, start_line, update_line
from parsimon.xcs.learner import Learner, admit, start_rule, trim
from parsimon.xcs.operators.fitness import step_size
from parsimon.xcs.operators.genetic import breed, insert
from parsimon.xcs.population import Niche
from parsimon.xcs.trials import decide, update


class Approximator(NamedTuple):
    learner: Learner
    lines: Lines
    cover_radius: float
    """0 while condensing, when no gap is covered."""
    first_weights: Floats
    """Those of a rule that covering makes."""


@kernel
def learn(state: Approximator, inputs: Levels, points: Floats, targets: Floats) -> None:
    """Run one trial on each input, whose z is in `points`."""
    learner, room = state.learner, state.learner.members[0]
    own_rate = learner.settings.mutation_rate if learner.settings.own_mutation else 0.0
    for trial in range(len(inputs)):
        levels, point = inputs[trial], points[trial]
        count = decide(learner, levels, np.int64(0))
        if count == 0:
            if not state.cover_radius:
                continue
            room[0], count = _cover(state, levels), 1
        if len(point) == 3:  # two inputs are usual enough to have unrolled loops
            _correct(state, room[:count], point, targets[trial], 3)
        else:
            _correct(state, room[:count], point, targets[trial], len(point))
        count = update(learner, room[:count])
        if breed(learner, room[:count], levels, own_rate):
            _place_children(state, levels, count)
        trim(learner)


@kernel
def predict(state: Approximator, inputs: Levels, points: Floats, predictions: Floats) -> None:
    """The fitness-weighted mean of the matching rules' lines; NaN where there are none."""
    learner = state.learner
    population, room = learner.population, learner.members[0]
    for row in range(len(inputs)):
        match(population, learner.conditions, inputs[row], learner.matched)
        total = fitness = 0.0
        for slot in room[: gather(population, learner.matched, np.int64(0), room)]:
            own = population.rules[slot].fitness
            total += own * dot(state.lines.weights[slot], points[row], points.shape[1])
            fitness += own
        predictions[row] = total / fitness


@kernel(inline=True)
def _cover(state: Approximator, levels: Levels) -> int:
    learner, features = state.learner, state.learner.conditions.features
    cover_box(learner.newborn_bits[0], features, levels, state.cover_radius, learner.generator)
    start_rule(learner.newborn[0], np.int64(0), learner.population.ledger.trials)
    slot = admit(learner, np.int64(0))
    start_line(state.lines, slot, state.first_weights)
    return slot


@kernel(inline=True)
def _correct(state: Approximator, niche: Niche, point: Floats, target: float, size: int) -> None:
    """Update each rule's ε, and then its w."""
    rules, settings, lines = state.learner.population.rules, state.learner.settings, state.lines
    rate = settings.learning_rate
    for slot in niche:
        rule, error = rules[slot], target - dot(lines.weights[slot], point, size)
        step = step_size(rule, rate) if settings.early_averaging else rate
        rule.error += step * (abs(error) - rule.error)
        update_line(lines, slot, point, error, size)


@kernel(inline=True)
def _place_children(state: Approximator, levels: Levels, count: int) -> None:
    """Each child inherits its parent's w, and starts with a new V."""
    learner, room = state.learner, state.learner.members[0]
    settings, features = learner.settings, learner.conditions.features
    for child in range(2):
        condition = learner.newborn_bits[child]
        if not settings.own_mutation:
            rate, free = settings.mutation_rate, settings.free_mutation != 0
            mutate_box(condition, features, levels, rate, free, learner.generator)
            learner.strays[child] = not accepts(condition, levels)
        before, count = count, insert(learner, child, room, count, settings.error_threshold)
        if count > before:
            start_line(state.lines, room[before], state.lines.weights[learner.parents[child]])
