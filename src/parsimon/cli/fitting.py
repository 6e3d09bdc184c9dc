"""What `rules` and `scorecard` share: learn a model, save it, cross-validate it, and print it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.groups import takes
from parsimon.cli.progress import progress_bar
from parsimon.cli.role_options import RoleOptions
from parsimon.cli.selection_options import TermOptions
from parsimon.cli.table_options import Ignore, Keep
from parsimon.cli.terminal import (
    INTERRUPTED,
    grid_lines,
    placed,
    print_json,
    print_lines,
    print_notices,
)
from parsimon.deadline import Deadline, Progress, no_progress
from parsimon.errors import InputError, check_number
from parsimon.evaluation.measures import score_grids
from parsimon.models.display import amount
from parsimon.storage.atomic import check_output
from parsimon.wording import counted, percent

if TYPE_CHECKING:
    from parsimon.data.table import Table
    from parsimon.evaluation.validation import Validation
    from parsimon.models.model import Model

_VOTERS_SHOWN = 20


@dataclass(frozen=True)
class FitOptions(RoleOptions):
    out: Annotated[
        Path | None, takes("MODEL.json", "Save the model, for `predict`, `evaluate` and `export`.")
    ] = None
    cv: Annotated[int | None, takes("FOLDS", "Also test on held-out rows; 5 is usual.")] = None
    select: Annotated[
        bool, typer.Option("--select", help="First pick a few features, and learn from those.")
    ] = False
    max_loss: Annotated[
        float | None, takes("SHARE", "How much score --select may give up for fewer, such as 0.02.")
    ] = None
    max_tests: Annotated[int | None, takes("N", "The most tests in a rule.")] = None
    ignore: Ignore = None
    keep: Keep = None
    time_limit: Annotated[float | None, takes("SECONDS", "Then keep the model so far.")] = None

    def check(self, table: str, terms: TermOptions) -> None:
        """Refuse what cannot work, before any long work."""
        check_output(self.out, [table, terms.costs])
        if self.cv is not None:
            check_number("--cv", self.cv, 2, whole=True)
        if (terms != TermOptions() or self.max_loss is not None) and not self.select:
            raise InputError("--costs, --require, --forbid and --max-loss steer --select. Add it.")

    def keywords(self, seed: int) -> dict[str, Any]:
        check_number("--seed", seed, 0, 2**32 - 1, whole=True)
        return {
            "max_tests": self.max_tests,
            "ignore": tuple(self.ignore or ()),
            "keep": tuple(self.keep or ()),
            "time_limit": self.time_limit,
            "random_state": seed,
        }


@dataclass
class Fitted:
    """What a command learnt."""

    model: "Model"
    table: "Table"
    selected: tuple[str, ...] | None
    validation: "Validation | None" = None
    interrupted: bool = False
    out: Path | None = None
    leaks: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    """Why the figures may not hold."""
    keys: dict[str, Any] = field(default_factory=dict)
    """The command's own, for JSON."""


@dataclass(frozen=True)
class _Procedure:
    """The whole way from a table to a model, which each fold repeats."""

    learner: Callable[..., "Model"]
    parameters: dict[str, Any]
    selection: dict[str, Any] | None
    """Keywords of `SelectionSettings`, to learn from a few features."""

    def __call__(self, table: "Table", progress: Progress = no_progress) -> "Model":
        from parsimon.models.model import Interrupted

        parameters = self.parameters | ({} if self.selection is None else self._columns(table))
        try:
            model = self.learner(table, progress=progress, **parameters)
        except Interrupted as interruption:
            raise Interrupted(replace(interruption.model, parameters=parameters)) from None
        return replace(model, parameters=parameters)

    def for_folds(self, model: "Model") -> "_Procedure":
        """Without the inner folds that give the saved `model` its intervals or its threshold."""
        spared: dict[str, Any] = {"intervals": False}
        if decision := getattr(model, "decision", None):
            spared = {"positive": decision.positive, "min_recall": None}
        return replace(self, parameters=self.parameters | spared)

    def _columns(self, table: "Table") -> dict[str, Any]:
        from parsimon.feature_selection.choosing import choose_features
        from parsimon.feature_selection.settings import SelectionSettings

        columns = {name: self.parameters[name] for name in ("ignore", "keep")}
        seed, more = self.parameters["random_state"], self.selection or {}
        chosen = choose_features(table, SelectionSettings(columns, seed=seed, **more)).features
        if not chosen:
            raise InputError("The selection kept no feature. Learn from all, without --select.")
        return {"ignore": tuple(name for name in table.names if name not in chosen), "keep": chosen}


def fit_model(
    learner: Callable[..., "Model"],
    parameters: dict[str, Any],
    table: "Table",
    options: FitOptions,
    terms: TermOptions,
    cluster: ClusterOptions,
) -> Fitted:
    """A parameter that is None keeps the learner's default."""
    from parsimon.evaluation.roles import with_roles
    from parsimon.evaluation.validation import checked_folds
    from parsimon.models.files import save_model

    given = {name: value for name, value in parameters.items() if value is not None}
    selection = {"max_loss": options.max_loss, **terms.keywords()} if options.select else None
    procedure = _Procedure(learner, given, selection)
    table = with_roles(table, **options.roles(), ignore=given["ignore"], keep=given["keep"])
    folds = checked_folds(table, options.cv, given["random_state"]) if options.cv else []
    with cluster.connected():
        model, interrupted = _learnt(procedure, table)
        if out := options.out and placed(options.out, model.complete):
            save_model(model, out)
        selected = model.parameters["keep"] if options.select else None
        fit = Fitted(model, table, selected, interrupted=interrupted, out=out)
        try:
            if not interrupted:
                _examine(fit, procedure, folds, options)
        except KeyboardInterrupt:
            fit.interrupted = True
    return fit


def _examine(fit: Fitted, procedure: _Procedure, folds: list[Any], options: FitOptions) -> None:
    """Cross-validate in any `folds`, and look for what would flatter the figures."""
    from parsimon.data.columns import choose_columns
    from parsimon.evaluation.thresholds import flagged_share, flagging
    from parsimon.evaluation.validation import decline_notices, validate
    from parsimon.learners.leaks import find_leaks

    model, table, decision = fit.model, fit.table, getattr(fit.model, "decision", None)
    if folds:
        share, procedure = flagged_share(model, table), procedure.for_folds(model)

        def learn(rows: "Table", _deadline: Deadline) -> "Model":
            return flagging(share, procedure(rows), rows)

        with progress_bar("Cross-validating") as progress:
            fit.validation = validate(learn, table, folds, decision, progress=progress)
            fit.doubts += decline_notices(learn, table, fit.validation.scores, decision)
    usable = table.select(choose_columns(table, options.ignore or (), options.keep or ()).names)
    leaks = find_leaks(usable, [each.name for each in model.reads], Deadline(options.time_limit))
    fit.leaks = [leak.column for leak in leaks]
    fit.doubts += [leak.notice(model.target.name) for leak in leaks]


def print_fit(fit: Fitted, json: bool) -> None:
    notices = _notices(fit)
    print_notices(notices)
    if json:
        print_json(_keys(fit) | {"notices": notices})
    else:
        print_lines(_lines(fit))
    if fit.interrupted:
        raise typer.Exit(INTERRUPTED)


def _learnt(procedure: _Procedure, table: "Table") -> tuple["Model", bool]:
    """The model, and whether Ctrl-C cut it short."""
    from parsimon.models.model import Interrupted

    try:
        with progress_bar("Learning") as progress:
            return procedure(table, progress=progress), False
    except Interrupted as interruption:
        return interruption.model, True
    except KeyboardInterrupt:
        print_notices(["Interrupted before anything was learnt."])
        raise typer.Exit(INTERRUPTED) from None


def _notices(fit: Fitted) -> list[str]:
    notices = [*fit.model.notices, *fit.doubts]
    if not fit.model.complete:
        cause = "Ctrl-C" if fit.interrupted else "The time limit"
        notices.append(f"{cause} cut learning short: the model is partial.")
    elif fit.interrupted:
        notices.append("Ctrl-C stopped the cross-validation. The model is complete.")
    if fit.validation and not fit.validation.complete:
        notices.append("The time limit cut learning short in the folds, too.")
    return notices


def _training_figure(fit: Fitted) -> tuple[str, float]:
    """The accuracy, or for a number the mean absolute error, under its JSON key."""
    from parsimon.evaluation.splitting import targets_of

    true, predicted = targets_of(fit.table), fit.model.predict(fit.model.conformed(fit.table))
    weights = fit.table.row_weights
    if true.dtype.kind == "f":
        return "training_mae", float(weights @ abs(true - predicted) / weights.sum())
    return "training_accuracy", float(weights[true == predicted].sum() / weights.sum())


def _keys(fit: Fitted) -> dict[str, Any]:
    model, validation = fit.model, fit.validation
    return {
        "target": model.target.name,
        f"{model.noun}s": model.records(),
        **fit.keys,
        "complete": model.complete,
        "out": fit.out and str(fit.out),
        **dict([_training_figure(fit)]),
        "held_out": validation and validation.to_dict(),
        "leaks": fit.leaks,
        "selected": fit.selected,
        "reads": [column.name for column in model.reads],
        "ignored": model.ignored,
    }


def _lines(fit: Fitted) -> Iterator[str]:
    if fit.selected is not None:
        total = counted(len(fit.table.names), "column")
        yield f"Selected {len(fit.selected):,} of {total}: {', '.join(fit.selected)}"
    for grid in fit.model.grids():
        shown = grid.rows if fit.keys.get("compact", True) else grid.rows[:_VOTERS_SHOWN]
        yield from grid_lines([grid._replace(rows=shown)])
        if len(shown) < len(grid.rows):
            yield f"  and {len(grid.rows) - len(shown):,} weaker rules, which --json lists"
        yield ""
    key, figure = _training_figure(fit)
    said = (
        f"Off by {amount(figure)} on average"
        if key == "training_mae"
        else f"{percent(figure)} right"
    )
    trained = f"{said} on the {len(fit.table):,} training rows."
    if fit.validation is None:
        yield f"{trained} --cv 5 measures how it does on new rows."
        return
    yield from (trained, *_held_out_lines(fit.validation, fit.table), "")
    yield from grid_lines(score_grids(fit.validation.scores))


def _held_out_lines(validation: "Validation", table: "Table") -> Iterator[str]:
    from parsimon.evaluation.roles import split_words
    from parsimon.evaluation.scores import Scores

    scores = validation.scores
    where = f"on held-out rows, in {counted(validation.folds, 'fold')}{split_words(table)}"
    if isinstance(scores, Scores):
        commonest = f"the commonest class is {percent(scores.majority)}"
        yield f"{percent(scores.accuracy.value)} right {where} ({commonest})."
    else:
        yield f"Off by {amount(scores.mae.value)} on average {where}."
    if not scores.better_than_chance:
        yield "That is not clearly better than chance."
