"""`parsimon rules`: a short list of IF-THEN rules that predict a class or a number."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.decision_options import DecisionOptions
from parsimon.cli.fitting import FitOptions, fit_model, print_fit
from parsimon.cli.groups import JsonFlag, takes
from parsimon.cli.selection_options import TermOptions
from parsimon.cli.table_options import ReadOptions, TableArgument
from parsimon.cli.terminal import announcing_compilation
from parsimon.cli.xcs_options import EvolutionOptions
from parsimon.errors import InputError


@dataclass(frozen=True)
class _ListOptions:
    compact: Annotated[
        bool, typer.Option(help="Reduce the population to a short list, or let it all vote.")
    ] = True
    max_rules: Annotated[int | None, takes("N", "The most rules, the default rule included.")] = (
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
            "class_weight": "balanced" if self.balanced else None,
            "bins": self.bins,
            "update": self.update,
        }


def rules(
    table: TableArgument,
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
    """Learn a short list of IF-THEN rules that predict the class."""
    from parsimon.learning.classes import with_sorted_classes
    from parsimon.learning.lists.training import learn_rule_list

    fitting.check(table, terms)
    parameters = fitting.keywords(evolution.seed) | options.keywords() | deciding.keywords()
    parameters |= {"trials": evolution.trials} | evolution.settings()
    rows = with_sorted_classes(reading.read(table))
    with announcing_compilation():
        fit = fit_model(learn_rule_list, parameters, rows, fitting, terms, cluster)
    fit.keys["compact"] = options.compact
    print_fit(fit, json)
