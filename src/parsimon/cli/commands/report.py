"""`parsimon report`: one page on which features and model to use, and how well they will do."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parsimon.cli.card_options import CardOptions
from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.decision_options import DecisionOptions
from parsimon.cli.groups import JsonFlag, takes
from parsimon.cli.progress import progress_bar
from parsimon.cli.role_options import RoleOptions
from parsimon.cli.selection_options import TermOptions
from parsimon.cli.table_options import EncodeOptions, ReadOptions, TableArgument, Task
from parsimon.cli.terminal import INTERRUPTED, placed, print_json, print_lines, print_notices
from parsimon.errors import InputError
from parsimon.storage.atomic import check_output

if TYPE_CHECKING:
    from parsimon.data.table import Table


@dataclass(frozen=True)
class _FileOptions:
    out: Annotated[Path, takes("FILE.html", "The page to write.")] = Path("report.html")
    model: Annotated[
        Path | None, takes("MODEL.json", "Save the model, for `predict`, `evaluate` and `export`.")
    ] = None
    test: Annotated[
        str | None, takes("TABLE", "Also score the model on these hold-out rows of your own.")
    ] = None

    def check(self, *inputs: Any) -> None:
        for path in (self.out, self.model):
            check_output(path, [*inputs, self.test])
        if self.model is not None and self.model.resolve() == self.out.resolve():
            raise InputError(f"--out and --model both name {self.out}. Give each its own file.")


@dataclass(frozen=True)
class _ScoringOptions:
    classifier: Annotated[
        str, takes("logistic|tree|forest|svm", "What scores a set of features.")
    ] = "logistic"
    scoring: Annotated[
        str | None,
        takes(
            "accuracy|balanced_accuracy|auc|log_loss",
            "What sets are compared by. By default accuracy, balanced if a class is rare or named.",
        ),
    ] = None
    max_loss: Annotated[
        float | None, takes("SHARE", "How much of that score to give up for fewer, such as 0.02.")
    ] = None
    seed: Annotated[int, takes("N", "Fixes the folds and samples.")] = 0

    def keywords(self, table: "Table") -> dict[str, Any]:
        """Those of `SelectionSettings`."""
        from parsimon.data.table import NumericColumn
        from parsimon.feature_selection.evaluators import named_evaluator

        numeric = isinstance(table.target, NumericColumn)
        return {
            "estimator": named_evaluator(self.classifier, self.seed, numeric=numeric),
            "scoring": self.scoring,
            "max_loss": self.max_loss,
            "seed": self.seed,
        }


def report(
    table: TableArgument,
    task: Task = None,
    time_limit: Annotated[float, takes("SECONDS", "A longer one also takes larger samples.")] = 60,
    jobs: Annotated[int | None, takes("N", "How many folds run at once. By default 1.")] = None,
    *,
    files: _FileOptions,
    splitting: RoleOptions,
    scoring: _ScoringOptions,
    deciding: DecisionOptions,
    form: CardOptions,
    terms: TermOptions,
    reading: ReadOptions,
    encoding: EncodeOptions,
    cluster: ClusterOptions,
    json: JsonFlag = False,
) -> None:
    """Recommend a few features and a model, test them on held-out rows, and write one page."""
    from parsimon.feature_selection.evaluators import EVALUATORS
    from parsimon.feature_selection.settings import SelectionSettings
    from parsimon.learners.classes import with_settled_target
    from parsimon.models.files import save_model
    from parsimon.report.page import render_page, write_page
    from parsimon.report.study.request import Request
    from parsimon.report.study.steps import study_table
    from parsimon.report.summary import summary
    from parsimon.report.text import report_lines

    files.check(table, terms.costs)
    rows = with_settled_target(reading.read(table), task)
    settings = SelectionSettings(encoding.keywords(), **terms.keywords(), **scoring.keywords(rows))
    request = Request.checked(
        rows,
        settings,
        roles=splitting.roles(),
        seconds=time_limit,
        card=form.keywords(),
        **deciding.keywords(),
    )
    test_reading = replace(reading, skip_row=None).keywords()
    test = None if files.test is None else request.read_test_rows(files.test, **test_reading)
    with cluster.connected(), progress_bar("Reporting") as progress:
        study = study_table(request, test=test, n_jobs=jobs, progress=progress)
    if model := files.model and placed(files.model, study.model.complete):
        save_model(study.model, model)
    files = replace(files, out=placed(files.out, not study.partial), model=model)
    evaluator = None if settings.estimator is None else EVALUATORS[scoring.classifier]
    write_page(files.out, render_page(study, evaluator))
    print_notices([*study.notices, *study.doubts, *study.partial])
    if json:
        print_json(summary(study) | {"classifier": scoring.classifier, "out": str(files.out)})
    else:
        written = " and ".join(str(path) for path in (files.out, files.model) if path)
        print_lines([*report_lines(study), f"Wrote {written}{' (partial)' * bool(study.partial)}"])
    if study.interrupted:
        raise typer.Exit(INTERRUPTED)
