"""Compile the kernels that learn rule lists."""

from typing import TYPE_CHECKING

from parsimon.jit.warm_ups import warm_up

if TYPE_CHECKING:
    from parsimon.learners.rule_list.evolution import Evolution


def _on_two_rows(update: str) -> "Evolution":
    import numpy as np

    from parsimon.learners.rule_list.evolution import Evolution, Examples
    from parsimon.learners.rule_list.plan import Plan
    from parsimon.xcs.conditions import new_features
    from parsimon.xcs.learner import no_rules

    features, labels = new_features([2], [True], [False]), np.arange(2, dtype=np.int32)
    examples = Examples(features, np.array([[0], [1]], np.int32), labels, np.ones(2))
    plan = Plan(update=update)
    return Evolution(examples, plan, 0.0, no_rules(features), np.random.default_rng(0))


@warm_up("rules", "report")
def supervised_trials() -> None:
    from parsimon.deadline import NEVER

    list(_on_two_rows("supervised").run(1, NEVER))


@warm_up("rules", "report")
def votes_and_compaction() -> None:
    import numpy as np

    from parsimon.deadline import NEVER
    from parsimon.learners.rule_list.compaction import Compactor
    from parsimon.xcs.conditions import drop_test, wildcards
    from parsimon.xcs.learner import Snapshot
    from parsimon.xcs.population import new_rules

    evolution = _on_two_rows("supervised")
    examples = evolution.examples
    evolution.accuracy(examples)
    population = Snapshot(new_rules(1), np.array(wildcards(examples.features, 1)), 0)
    Compactor(examples.guide(0.0), population, 0.0, 2, None).best(NEVER)
    drop_test(population.bits[0], examples.features[0])


@warm_up()
def plain_trials() -> None:
    from parsimon.deadline import NEVER

    evolution = _on_two_rows("reward")
    list(evolution.run(1, NEVER))
    evolution.accuracy(evolution.examples)
