"""A population as plain data.

Kernels do not check their indices, so whatever is read here is checked before it reaches them.
"""

import numpy as np

from parsimon.jit.bits import Words, words_for
from parsimon.models.json_data import JsonDict, require, stored_array
from parsimon.xcs.conditions import Features, level_count
from parsimon.xcs.learner import Snapshot
from parsimon.xcs.population import RULE
from parsimon.xcs.settings import MAX_POPULATION, MAX_TRIALS

_FIELDS = RULE.names or ()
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
        **{name: population.rules[name] for name in _FIELDS},
    }


def snapshot_from_dict(stored: JsonDict, features: Features, actions: int) -> Snapshot:
    levels = level_count(features)
    rejected, words = [int(text, 16) for text in stored["rejected"]], words_for(levels)
    require(all(each >> levels == 0 for each in rejected), "conditions")
    octets = b"".join(each.to_bytes(8 * words, "little") for each in rejected)
    bits = ~np.frombuffer(octets, "<u8").astype(np.uint64).reshape(len(rejected), words)
    rules, ranges = np.zeros(len(bits), RULE), _RANGES | {"action": (0, actions - 1)}
    for name in _FIELDS:
        rules[name] = stored_array(stored, name, rules.shape, *ranges.get(name, (0, MAX_TRIALS)))
    require(rules["numerosity"].sum() <= MAX_POPULATION, "numerosity")
    return Snapshot(rules, bits, int(stored_array(stored, "trials", (), 0, MAX_TRIALS)))


def _hexadecimal(conditions: Words) -> list[str]:
    """Each condition as a number whose bit i is set if it rejects level i."""
    return [f"{int.from_bytes(each.astype('<u8').tobytes(), 'little'):x}" for each in ~conditions]
