"""`parsimon rules`: a short list of IF-THEN rules that predict the class."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.groups import JsonFlag
from parsimon.cli.progress import progress_bar
from parsimon.cli.table_options import ReadOptions, TableArgument
from parsimon.cli.terminal import (
    INTERRUPTED,
    aligned,
    announcing_compilation,
    print_json,
    print_lines,
    print_notices,
)
from parsimon.cli.xcs_options import EvolutionOptions
from parsimon.errors import InputError, check_number
from parsimon.storage.atomic import check_output
from parsimon.wording import counted, named, percent

if TYPE_CHECKING:
    from parsimon.estimators.xcs_classifier import XCSClassifier
    from parsimon.estimators.xcs_tables import HeldOut
    from parsimon.models.rules import Rule
    from parsimon.tables.table import Table

_POPULATION_SHOWN = 20


@dataclass(frozen=True)
class _ModelOptions:
    compact: Annotated[
        bool, typer.Option(help="Reduce the population to a short list, or let it all vote.")
    ] = True
    max_rules: Annotated[
        int | None, typer.Option(metavar="N", help="The most rules, the default rule included.")
    ] = None
    balanced: Annotated[
        bool, typer.Option("--balanced", help="Give each class the same weight, however rare.")
    ] = False
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Set this column aside. Repeatable.")
    ] = None
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Use this column though it looks like an identifier."),
    ] = None
    bins: Annotated[
        int | None, typer.Option(metavar="N", help="The most bins, and so thresholds, of a number.")
    ] = None
    update: Annotated[
        str, typer.Option(metavar="supervised|reward", help="reward is plain XCS.")
    ] = "supervised"
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Then keep the model so far.")
    ] = None

    def estimator(self, evolution: EvolutionOptions) -> "XCSClassifier":
        from parsimon.estimators.xcs_classifier import XCSClassifier

        if self.max_rules is not None and not self.compact:
            raise InputError(
                "--max-rules limits the short list, so it cannot go with --no-compact."
            )
        check_number("--seed", evolution.seed, 0, 2**32 - 1, whole=True)
        return XCSClassifier(
            compact=self.compact,
            max_rules=self.max_rules,
            class_weight="balanced" if self.balanced else None,
            ignore=tuple(self.ignore or ()),
            keep=tuple(self.keep or ()),
            bins=self.bins,
            update=self.update,
            time_limit=self.time_limit,
            trials=evolution.trials,
            random_state=evolution.seed,
            **evolution.settings(),
        )


@dataclass
class _Answer:
    model: "XCSClassifier"
    table: "Table"
    selected: tuple[str, ...] | None = None
    held_out: "HeldOut | None" = None
    interrupted: bool = False
    notices: list[str] = field(default_factory=list)


def rules(
    table: TableArgument,
    out: Annotated[
        Path | None, typer.Option(metavar="MODEL.json", help="Save the model, for `predict`.")
    ] = None,
    cv: Annotated[
        int | None,
        typer.Option(metavar="FOLDS", help="Also measure accuracy on held-out rows; 5 is usual."),
    ] = None,
    select: Annotated[
        bool, typer.Option("--select", help="First pick a few features, and learn from those.")
    ] = False,
    *,
    options: _ModelOptions,
    evolution: EvolutionOptions,
    reading: ReadOptions,
    cluster: ClusterOptions,
    json: JsonFlag = False,
) -> None:
    """Learn a short list of IF-THEN rules that predict the class."""
    check_output(out, [table])
    if cv is not None:
        check_number("--cv", cv, 2, whole=True)
    answer = _Answer(options.estimator(evolution), reading.read(table))
    with announcing_compilation(), cluster.connected():
        _learn(answer, select, cv, out)
    print_notices(answer.notices)
    if json:
        print_json(_keys(answer))
    else:
        print_lines(_lines(answer))
    if answer.interrupted:
        raise typer.Exit(INTERRUPTED)


def _learn(answer: _Answer, select: bool, folds: int | None, out: Path | None) -> None:
    from parsimon.estimators.selector import TypicalTestorSelector
    from parsimon.estimators.xcs_tables import fit_table, held_out

    model, table, selector = answer.model, answer.table, None
    ignored = model.ignore
    if select:
        selector = TypicalTestorSelector(
            ignore=model.ignore, keep=model.keep, random_state=model.random_state
        )
    try:
        with progress_bar("Learning") as progress:
            fit_table(model, selector, table, progress)
        if folds:
            with progress_bar("Cross-validating") as progress:
                answer.held_out = held_out(model, selector, table, folds, progress)
    except KeyboardInterrupt:
        if not model.__sklearn_is_fitted__():
            print_notices(["Interrupted before any rule was learnt."])
            raise typer.Exit(INTERRUPTED) from None
        answer.interrupted = True
    finally:
        if out and model.__sklearn_is_fitted__():
            model.save(out, rows=False)
    answer.selected = None if selector is None else selector.features_
    answer.notices = _notices(answer, [name for name in model.ignored_ if name not in ignored])


def _notices(answer: _Answer, set_aside: list[str]) -> list[str]:
    notices = list(answer.table.notices)
    if set_aside and answer.selected is None:
        notices.append(
            f"Set aside the identifier {named('column', set_aside)}. --keep NAME brings one back."
        )
    if not answer.model.complete_:
        cause = "Ctrl-C" if answer.interrupted else "The time limit"
        notices.append(f"{cause} cut learning short: the model is partial.")
    elif answer.interrupted:
        notices.append("Ctrl-C stopped the cross-validation. The model is complete.")
    return notices


def _keys(answer: _Answer) -> dict[str, Any]:
    model = answer.model
    return {
        "target": model.target_,
        "rules": [_rule_keys(rule) for rule in model.rules_],
        "compact": model.compact,
        "complete": model.complete_,
        "training_accuracy": _training_accuracy(answer),
        "held_out": answer.held_out and answer.held_out._asdict(),
        "selected": answer.selected,
        "ignored": model.ignored_,
        "notices": answer.notices,
    }


def _rule_keys(rule: "Rule") -> dict[str, Any]:
    return {
        "text": rule.text,
        "tests": [str(test) for test in rule.tests],
        "class": rule.label,
        "coverage": rule.coverage,
        "precision": rule.precision,
    }


def _training_accuracy(answer: _Answer) -> float:
    assert answer.table.target is not None
    return float((answer.model.predict(answer.table) == answer.table.target.texts()).mean())


def _lines(answer: _Answer) -> Iterator[str]:
    model, found = answer.model, answer.model.rules_
    if answer.selected is not None:
        total = counted(len(answer.table.names), "column")
        yield f"Selected {len(answer.selected):,} of {total}: {', '.join(answer.selected)}"
    way = "The first that matches decides." if model.compact else "Those that match vote."
    partial = "" if model.complete_ else " (partial)"
    yield f"{counted(len(found), 'rule')}{partial} for {model.target_!r}. {way}"
    shown = found if model.compact else found[:_POPULATION_SHOWN]
    rows = [
        (f"{rule.coverage:,}", "" if rule.precision is None else percent(rule.precision), rule.text)
        for rule in shown
    ]
    yield ""
    yield from aligned([("coverage", "precision", "rule"), *rows], ">><")
    if len(shown) < len(found):
        yield f"  and {len(found) - len(shown):,} weaker rules, which --json lists"
    yield ""
    trained = (
        f"{percent(_training_accuracy(answer))} right on the {len(answer.table):,} training rows."
    )
    if answer.held_out is None:
        yield f"{trained} --cv 5 measures the accuracy on new rows."
        return
    folds, accuracy, balanced, majority = answer.held_out
    yield trained
    yield (
        f"{percent(accuracy)} right on held-out rows, in {folds} folds (balanced accuracy "
        f"{percent(balanced)}; the commonest class is {percent(majority)})."
    )
