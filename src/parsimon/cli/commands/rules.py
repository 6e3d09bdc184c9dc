"""`parsimon rules`: a short list of IF-THEN rules that predict a class or a number."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.decision_options import DecisionOptions
from parsimon.cli.fitting import FitOptions, fit_model, print_fit
from parsimon.cli.groups import JsonFlag, takes
from parsimon.cli.selection_options import TermOptions
from parsimon.cli.table_options import ReadOptions, TableArgument, Task
from parsimon.cli.xcs_options import EvolutionOptions
from parsimon.errors import InputError
from parsimon.wording import listed, option

_FOR_NUMBERS = {
    *("compact", "max_rules", "max_tests", "max_terms", "population_size", "trials"),
    *("ignore", "keep", "time_limit", "random_state"),
}
_DEFAULTS = {"update": "supervised", "selection": "tournament"}
_FLAGS = {"class_weight": "--balanced"}


@dataclass(frozen=True)
class _ListOptions:
    compact: Annotated[
        bool, typer.Option(help="Reduce the population to a short list, or let it all vote.")
    ] = True
    max_rules: Annotated[int | None, takes("N", "The most rules, the default rule included.")] = (
        None
    )
    max_terms: Annotated[int | None, takes("N", "The most terms of a formula; 10 by default.")] = (
        None
    )
    balanced: Annotated[
        bool, typer.Option("--balanced", help="Give each class the same weight, however rare.")
    ] = False
    bins: Annotated[int | None, takes("N", "The most bins, and so thresholds, of a number.")] = None
    update: Annotated[str, takes("supervised|reward", "reward is plain XCS.")] = "supervised"

    def keywords(self) -> dict[str, Any]:
        if self.max_rules is not None and not self.compact:
            raise InputError(
                "--max-rules limits the short list, so it cannot go with --no-compact."
            )
        return {
            "compact": self.compact,
            "max_rules": self.max_rules,
            "max_terms": self.max_terms,
            "class_weight": "balanced" if self.balanced else None,
            "bins": self.bins,
            "update": self.update,
        }


def rules(
    table: TableArgument,
    task: Task = None,
    *,
    fitting: FitOptions,
    options: _ListOptions,
    deciding: DecisionOptions,
    terms: TermOptions,
    evolution: EvolutionOptions,
    reading: ReadOptions,
    cluster: ClusterOptions,
    json: JsonFlag = False,
) -> None:
    """Learn a short list of IF-THEN rules that predict a class or a number."""
    from parsimon.data.table import NumericColumn
    from parsimon.learners.classes import with_settled_target

    fitting.check(table, terms)
    rows = with_settled_target(reading.read(table), task)
    parameters = fitting.keywords(evolution.seed) | options.keywords() | deciding.keywords()
    parameters |= {"trials": evolution.trials} | evolution.settings()
    for_target = _for_number if isinstance(rows.target, NumericColumn) else _for_classes
    learner, parameters = for_target(parameters)
    fit = fit_model(learner, parameters, rows, fitting, terms, cluster)
    fit.keys["compact"] = options.compact
    print_fit(fit, json)


def _for_classes(parameters: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    from parsimon.learners.rule_list.training import learn_rule_list

    if parameters["max_terms"] is not None:
        raise InputError(
            "--max-terms needs a target that is a number, and this one is taken as classes. "
            "Add --task regression, or limit the rules with --max-tests."
        )
    return learn_rule_list, parameters


def _for_number(parameters: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    from parsimon.learners.regression.api import learn_regression_rules

    unused = [
        option(name, flag=_FLAGS.get(name))
        for name, value in parameters.items()
        if name not in _FOR_NUMBERS and value not in (None, _DEFAULTS.get(name))
    ]
    if unused:
        raise InputError(
            f"The target is taken as a number, and {listed(unused)} can only go with classes. "
            "If the target holds classes, add --task classification."
        )
    return learn_regression_rules, {name: parameters.get(name) for name in sorted(_FOR_NUMBERS)}
