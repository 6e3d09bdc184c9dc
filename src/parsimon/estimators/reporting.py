"""The report from Python."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from html import escape
from typing import Any

import numpy as np

from parsimon.data.table import NumericColumn, Table
from parsimon.errors import InputError
from parsimon.estimators.inputs import has_names, sorted_classes, with_labels
from parsimon.estimators.loading import estimator_holding
from parsimon.estimators.modelling import seed_of
from parsimon.feature_selection.evaluators import EVALUATORS, named_evaluator
from parsimon.feature_selection.settings import SelectionSettings
from parsimon.io.frames import as_table
from parsimon.learners.classes import with_settled_target
from parsimon.models.model import ClassModel
from parsimon.report.page import render_page, write_page
from parsimon.report.study.request import USUAL_SECONDS, Request
from parsimon.report.study.steps import Study, study_table
from parsimon.report.summary import summary
from parsimon.report.text import report_lines
from parsimon.storage.atomic import PathLike
from parsimon.storage.partial import warned_result_path
from parsimon.wording import printable


class Report:
    """What `make_report` found. A notebook displays it as the page.

    Each key of `to_dict` is an attribute too, such as `accuracy`, `complete` and `notices`.
    """

    def __init__(self, study: Study, evaluator: str | None) -> None:
        self._study, self._evaluator = study, evaluator

    @property
    def features(self) -> list[str]:
        return list(self._summary["features"])

    @cached_property
    def model(self) -> Any:
        """The recommended model, as a fitted estimator."""
        model, labels = self._study.model, self._study.answer.request.settings.labels
        if isinstance(model, ClassModel):
            model = replace(model, given_classes=labels)
        return estimator_holding(replace(model, learning=None))

    def to_dict(self) -> dict[str, Any]:
        """What `parsimon report --json` prints."""
        return dict(self._summary)

    def to_html(self) -> str:
        return self._page

    def save(self, path: PathLike) -> None:
        """Write the page. `report.model.save` writes the model."""
        write_page(warned_result_path(path, self.complete), self._page)

    @cached_property
    def _summary(self) -> dict[str, Any]:
        return summary(self._study)

    @cached_property
    def _page(self) -> str:
        return render_page(self._study, self._evaluator)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._summary:
            raise AttributeError(f"The report has no {name!r}.")
        return self._summary[name]

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds what the report shows, and not the table."""
        return {name: getattr(self, name) for name in ("model", "_summary", "_page", "_text")}

    def __repr__(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        lines = [*report_lines(self._study), *self._study.doubts, *self._study.partial]
        return "\n".join(map(printable, lines))

    def _repr_html_(self) -> str:
        """In a frame, so that the page's style and the notebook's leave each other alone."""
        style, page = "width:100%;height:50rem;border:0;resize:vertical", escape(self._page)
        return f'<iframe sandbox title="Report" style="{style}" srcdoc="{page}"></iframe>'


def make_report(
    X: Any,
    y: Any = None,
    *,
    test: Any = None,
    task: str | None = None,
    positive: Any = None,
    error_cost: Mapping[Any, float] | None = None,
    min_recall: float | None = None,
    style: str | None = None,
    max_terms: int | None = None,
    max_points: int | None = None,
    scale: Any = None,
    monotone: Mapping[str, str] | None = None,
    special: Mapping[str, Any] | None = None,
    costs: Mapping[Any, float] | None = None,
    default_cost: float | None = None,
    require: Iterable[str] = (),
    forbid: Iterable[str] = (),
    max_loss: float | None = None,
    scoring: Any = None,
    classifier: Any = "logistic",
    group: str | None = None,
    groups: Any = None,
    order_by: Any = None,
    weights: Any = None,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
    time_limit: float = USUAL_SECONDS,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Report:
    """Recommend a few features and a model to use them with, and test both on held-out rows.

    The keywords are the options of `parsimon report`.

    Args:
        X: A data frame, an array, or a table from `read_table`.
        y: Each row's class or number, or the name of the column of `X` that holds it.
        test: Hold-out rows of your own: a pair `(X, y)`, or one table that holds the target.
        scoring: A name, as for `--scoring`, or any scorer of scikit-learn.
        classifier: What scores a set of features: a name, or any estimator.
        groups: Each row's subject, if no column holds it for `group` to name. With False, neither
            subjects nor copies are looked for.
        order_by: A column's name, or each row's time.
        weights: A column's name, or each row's weight.
    """
    table, labels = _labelled_table(X, y, task)
    seed, is_named = seed_of(random_state), isinstance(classifier, str)
    settings = SelectionSettings(
        {"ignore": ignore, "keep": keep},
        costs=costs,
        default_cost=default_cost,
        require=require,
        forbid=forbid,
        estimator=named_evaluator(classifier, seed, numeric=labels is None)
        if is_named
        else classifier,
        scoring=scoring,
        labels=labels,
        max_loss=max_loss,
        seed=seed,
    )
    deciding = {"positive": positive, "error_cost": error_cost, "min_recall": min_recall}
    roles = {"group": group if groups is None else groups, "order_by": order_by, "weights": weights}
    card = {"style": style, "max_terms": max_terms, "max_points": max_points, "scale": scale}
    card |= {"monotone": monotone, "special": special}
    request = Request.checked(
        table, settings, roles=roles, seconds=time_limit, card=card, **deciding
    )
    rows = None if test is None else _test_rows(request, test)
    study = study_table(request, test=rows, n_jobs=n_jobs)
    return Report(
        study, EVALUATORS[classifier] if is_named and settings.estimator is not None else None
    )


def _labelled_table(X: Any, y: Any, task: str | None) -> tuple[Table, Any]:
    """The table, and each of its classes as the user gave it; or None, for a number."""
    table = with_settled_target(replace(as_table(X, y), named=has_names(X)), task)
    if table.target is None:
        raise InputError("A report needs a target: pass it, or the name of its column, as y.")
    if isinstance(table.target, NumericColumn):
        return table, None
    if y is None or isinstance(y, str):
        return table, np.array(table.classes.categories, object)
    labels = np.asarray(y).ravel()[table.row_numbers]
    classes = sorted_classes(labels)
    return with_labels(table, labels, classes, None), classes


def _test_rows(request: Request, test: Any) -> Table:
    if not isinstance(test, tuple):
        return request.read_test_rows(test)
    X, y = test
    rows = as_table(X, y)
    assert rows.target is not None
    names = None if has_names(X) and request.table.named else request.table.names
    target = replace(rows.target, name=request.encoded.target)
    return request.read_test_rows(replace(rows, target=target), by_position=names)
