"""Short runs on parts of the rows. The rows that they leave out show how noisy the table is, and
how much worse a list does on new rows than on its own.
"""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import Deadline, Progress
from parsimon.evaluation.splitting import make_folds
from parsimon.learners.rule_list.drafts import Draft
from parsimon.learners.rule_list.evolution import Evolution, Examples
from parsimon.learners.rule_list.plan import Plan
from parsimon.models.rule_list import Shrinkage
from parsimon.xcs.learner import no_rules

_FOLDS = 5
_ROWS_TESTED = 1500
_RAREST_TESTED = 200
_SHARE_OF_TRIALS = 0.15
_MOST_TRIALS = 150_000
_PRIOR_STRENGTHS = 2.0 ** np.arange(-4, 6)
_MIXTURES = (0, 0.002, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.6, 0.8)


class Pilot(NamedTuple):
    evolution: Evolution
    held_out: Examples


def fly_pilots(
    examples: Examples,
    plan: Plan,
    random: np.random.Generator,
    deadline: Deadline,
    progress: Progress,
) -> Iterator[Pilot]:
    """As many folds as test enough rows. Each is yielded before its trials, for Ctrl-C to find."""
    folds = make_folds(examples.labels, None, _FOLDS, random)[: _folds_needed(examples, plan)]
    for number, fold in enumerate(deadline.while_time_lasts(folds, at_least=1)):
        trials = plan.trials_for(len(fold.train), len(examples.weights))
        trials, done = math.ceil(_SHARE_OF_TRIALS * min(trials, _MOST_TRIALS)), 0
        start = no_rules(examples.features)
        evolution = Evolution(examples.take(fold.train), plan, 0.0, start, random)
        yield Pilot(evolution, examples.take(fold.test))
        for count in evolution.run(trials, deadline):
            done += count
            progress((number + done / trials) / len(folds), "measuring the noise")


def _folds_needed(examples: Examples, plan: Plan) -> int:
    share = _ROWS_TESTED / len(examples.labels)
    if plan.min_recall is not None:
        share = max(share, _RAREST_TESTED / max(1, np.bincount(examples.labels).min()))
    return math.ceil(_FOLDS * share)


def held_out_error(pilots: list[Pilot]) -> float:
    accuracies = [pilot.evolution.accuracy(pilot.held_out) for pilot in pilots]
    known = [accuracy for accuracy in accuracies if accuracy is not None]
    return 1 - float(np.mean(known)) if known else 0.0


def fitted_shrinkage(drafts: list[Draft], held_out: list[NDArray[np.int64]]) -> Shrinkage:
    """The one that gives the held-out rows, counted by rule and class, the highest likelihood."""
    pairs = list(zip(drafts, held_out, strict=True))

    def likelihood(shrinkage: Shrinkage) -> float:
        return sum(
            (counts * np.log(shrinkage.shares(draft.counts, draft.tests))).sum()
            for draft, counts in pairs
        )

    offers = (Shrinkage(float(a), float(b)) for a, b in product(_PRIOR_STRENGTHS, _MIXTURES))
    return max(offers, key=likelihood) if pairs else Shrinkage()
