"""A population as plain data.

Kernels do not check their indices, so whatever is read here is checked before it reaches them.
"""

import numpy as np

from parsimon.jit.bits import Words, words_for
from parsimon.models.json_data import JsonDict, require, stored_array
from parsimon.xcs.conditions import Features, level_count, wildcards
from parsimon.xcs.learner import Learner, Snapshot, new_learner, snapshot
from parsimon.xcs.operators.deletion import post_votes
from parsimon.xcs.population import RULE
from parsimon.xcs.settings import MAX_POPULATION, MAX_TRIALS, Settings

_KEYS = {name: name for name in RULE.names or ()} | {"time_stamp": "last_bred"}
_TOTALS = ["offspring", "fitness", "fitness_ceiling"]
_RANGES = {
    "numerosity": (1, MAX_POPULATION),
    "niche_size": (0.5, 1e9),
    "prediction": (-1e100, 1e100),
    "error": (0, 1e100),
}


def snapshot_to_dict(population: Snapshot) -> JsonDict:
    return {
        "trials": population.trials,
        "rejected": _hexadecimal(population.bits),
        **{key: population.rules[name] for name, key in _KEYS.items()},
    }


def snapshot_from_dict(stored: JsonDict, features: Features, actions: int) -> Snapshot:
    levels = level_count(features)
    rejected, words = [int(text, 16) for text in stored["rejected"]], words_for(levels)
    require(all(each >> levels == 0 for each in rejected), "conditions")
    octets = b"".join(each.to_bytes(8 * words, "little") for each in rejected)
    bits = ~np.frombuffer(octets, "<u8").astype(np.uint64).reshape(len(rejected), words)
    rules, ranges = np.zeros(len(bits), RULE), _RANGES | {"action": (0, actions - 1)}
    for name, key in _KEYS.items():
        rules[name] = stored_array(stored, key, rules.shape, *ranges.get(name, (0, MAX_TRIALS)))
    require(rules["numerosity"].sum() <= MAX_POPULATION, "numerosity")
    return Snapshot(rules, bits, int(stored_array(stored, "trials", (), 0, MAX_TRIALS)))


def learner_to_dict(learner: Learner) -> JsonDict:
    """A snapshot, and all else that later trials depend on."""
    rules, votes, ledger = (getattr(learner.population, e) for e in ("rules", "votes", "ledger"))
    slots = np.flatnonzero(rules["numerosity"])
    return snapshot_to_dict(snapshot(learner)) | {
        "slots": slots,
        "votes": votes[len(votes) // 2 + slots],
        "totals": ledger[_TOTALS].item(),
        "generator": learner.generator,
    }


def learner_from_dict(stored: JsonDict, like: Learner, settings: Settings) -> Learner:
    """`like` gives the features and the actions."""
    features, actions = like.conditions.features, len(like.payoffs)
    living = snapshot_from_dict(stored, features, actions)
    slots = stored_array(stored, "slots", living.rules.shape, 0, 2 * MAX_POPULATION, np.int64)
    require((np.diff(slots) > 0).all(), "slots")
    count = slots.max(initial=0) + 1
    start = Snapshot(np.zeros(count, RULE), wildcards(features, count), living.trials)
    start.rules[slots], start.bits[slots] = living.rules, living.bits
    generator = np.array(stored["generator"], np.uint64).reshape(1)
    learner = new_learner(features, actions, settings, generator, start)
    votes, ledger = learner.population.votes, learner.population.ledger
    for name, total in zip(_TOTALS, stored_array(stored, "totals", (3,), -1, 1e15), strict=True):
        ledger[name] = total
    votes[(nodes := len(votes) // 2) + slots] = stored_array(stored, "votes", slots.shape, 0)
    while nodes := nodes // 2:
        votes[nodes : 2 * nodes] = votes[2 * nodes : 4 * nodes].reshape(-1, 2).sum(axis=1)
    post_votes(learner.population)  # changes only bounds that the settings have made wrong
    return learner


def _hexadecimal(conditions: Words) -> list[str]:
    """Each condition as a number whose bit i is set if it rejects level i."""
    return [f"{int.from_bytes(each.astype('<u8').tobytes(), 'little'):x}" for each in ~conditions]
