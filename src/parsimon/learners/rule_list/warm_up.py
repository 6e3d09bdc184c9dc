"""Compile the kernels that learn rule lists."""

from typing import Any

from parsimon.jit.warm_ups import warm_up


def _two_rows() -> Any:
    import numpy as np

    from parsimon.learners.row_index import new_row_index
    from parsimon.learners.rule_list.refitting import new_examples
    from parsimon.xcs.conditions import new_features

    index = new_row_index(new_features([2], True, False), np.array([[0], [1]], np.int32))
    return new_examples(index, np.arange(2), np.ones(2), 2)


def _trials(update: str) -> None:
    import numpy as np

    from parsimon.deadline import NEVER
    from parsimon.learners.rule_list.evolution import Evolution
    from parsimon.learners.rule_list.settings import ListSettings
    from parsimon.xcs.learner import no_rules

    rows, settings = _two_rows(), ListSettings(update=update)
    evolution = Evolution(
        rows, settings, 0.0, no_rules(rows.rows.features), np.random.default_rng(0)
    )
    list(evolution.run(1, NEVER))
    evolution.accuracy(rows.rows.levels.T.copy(), rows.labels[:, 0], rows.weights[:, 0])


@warm_up("rules", "report")
def supervised_trials() -> None:
    _trials("supervised")


@warm_up("rules", "report")
def search() -> None:
    from parsimon.deadline import NEVER
    from parsimon.learners.rule_list.objective import Penalties
    from parsimon.learners.rule_list.search import ListSearch
    from parsimon.xcs.conditions import wildcards

    rows = _two_rows()
    ListSearch(rows, Penalties(0.0, 0.0, 1, 1.0), 2, wildcards(rows.rows.features, 0)).grow(NEVER)


@warm_up()
def plain_trials() -> None:
    _trials("reward")
