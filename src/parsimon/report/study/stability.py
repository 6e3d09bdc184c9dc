"""How often each feature is chosen from half of the rows, beside shuffled copies of the columns."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from parsimon.data.table import Table
from parsimon.deadline import Deadline
from parsimon.evaluation.splitting import Fold, folds_of
from parsimon.evaluation.validation import cross_validate
from parsimon.feature_selection.choosing import choose_features
from parsimon.feature_selection.settings import SelectionSettings
from parsimon.report.study.request import Request
from parsimon.wording import as_names

RESAMPLES = 20
# The selection runs once for each resample, so it is made lighter.
_FOLDS = 3
_EFFORT = 0.2


@dataclass(frozen=True)
class Stability:
    chosen: dict[str, float] = field(default_factory=dict)
    """For each feature in use, the share of the resamples that chose it."""
    shuffled: dict[str, float] = field(default_factory=dict)
    """The same for its shuffled copy, which has its values and cost but no link to the target."""
    resamples: int = 0
    complete: bool = False


def measure_stability(
    request: Request, size: int, n_jobs: int | None, deadline: Deadline
) -> Stability:
    """Each resample chooses `size` features; with costs, the cheapest good set of no more."""
    if deadline.passed:
        return Stability()
    table = request.table.take(request.settings.sample(request.table))
    mark = "~" * max(map(len, table.names))  # too long for a copy's name to be a column's
    copies = {name: mark + name for name in request.allowed}
    seeds = np.random.SeedSequence(request.settings.seed).generate_state(RESAMPLES // 2).tolist()
    # Halves are drawn from all times. The folds inside each follow its order.
    halves = [half for seed in seeds for half in folds_of(replace(table, order=None), 2, seed)]
    task = partial(_choose, table, _with_copies(request.settings, copies, size), copies, deadline)
    results = cross_validate(task, halves, deadline, at_least=0, n_jobs=n_jobs)
    choices = [each for each in results if each is not None]
    times, names = Counter(name for each in choices for name in each), request.terms.names
    return Stability(
        chosen={name: times[name] / len(choices) for name in names if choices},
        shuffled={name: times[mark + name] / len(choices) for name in names if choices},
        resamples=len(choices),
        complete=len(choices) == len(halves),
    )


def _with_copies(
    settings: SelectionSettings, copies: dict[str, str], size: int
) -> SelectionSettings:
    """Each copy is priced as its feature is."""
    costs = settings.costs
    if costs is not None:
        panels = ((as_names(key), cost) for key, cost in costs.items())
        copied = {tuple(copies[n] for n in names if n in copies): cost for names, cost in panels}
        costs = {**costs, **{panel: cost for panel, cost in copied.items() if panel}}
    return replace(
        settings,
        encoding={**settings.encoding, "keep": (*settings.encoding["keep"], *copies.values())},
        costs=costs,
        size=None if settings.priced else size,
        max_size=size,
        folds=_FOLDS,
        effort=_EFFORT * settings.effort,
    )


def _choose(
    table: Table,
    settings: SelectionSettings,
    copies: dict[str, str],
    deadline: Deadline,
    half: Fold,
    _share: Deadline,
) -> tuple[str, ...] | None:
    """None if time ran out. A few whole resamples say more than many hurried ones."""
    table = table.take(half.train)
    random = np.random.default_rng([settings.seed, *half.train[:20]])
    columns = [*table.features]
    for column in table.select(copies).features:
        shuffled = column.take(random.permutation(len(table)))
        columns.append(replace(shuffled, name=copies[column.name]))
    # Ties go by column order, so the order is drawn anew: it must favour no column or copy.
    mixed = replace(table, features=tuple(columns[at] for at in random.permutation(len(columns))))
    found = choose_features(mixed, settings, deadline=deadline, n_jobs=1)
    return found.features if found.complete else None
