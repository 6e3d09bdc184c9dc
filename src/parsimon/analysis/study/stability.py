"""How often each feature is chosen from half of the rows, beside shuffled copies of the columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from parsimon.analysis.choosing.design import labels_of
from parsimon.analysis.choosing.recipe import Recipe
from parsimon.analysis.choosing.recommending import recommend
from parsimon.analysis.folds import Groups, groups_of, make_folds, while_time_lasts
from parsimon.tables.table import Table
from parsimon.testors.selection.budget import Budget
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
    """The same for its shuffled copy, which has its values and cost but no link to the class."""
    resamples: int = 0
    cut_short: bool = True


def measure_stability(
    table: Table,
    recipe: Recipe,
    *,
    groups: Groups = None,
    seconds: float | None = None,
    n_jobs: int | None = None,
) -> Stability:
    """`recipe` is settled on `table`."""
    budget, names = Budget(seconds), recipe.encoding["keep"]
    mark = "~" * max(map(len, table.names))  # too long for a copy's name to be a column's
    copies = {name: mark + name for name in names}
    recipe = _with_copies(replace(recipe, folds=_FOLDS, effort=_EFFORT * recipe.effort), copies)
    seeds = np.random.SeedSequence(recipe.seed).generate_state(RESAMPLES // 2).tolist()
    halves = (rows for seed in seeds for rows, _ in make_folds(labels_of(table), groups, 2, seed))
    choices = Parallel(n_jobs, pre_dispatch="n_jobs")(
        delayed(_choose)(
            table.take(rows), groups_of(groups, rows), recipe, copies, number, budget.seconds
        )
        for number, rows in enumerate(while_time_lasts(halves, budget, at_least=0))
    )
    if not choices:
        return Stability(cut_short=budget.seconds <= 0)

    def share(name: str) -> float:
        return sum(name in choice for choice in choices) / len(choices)

    return Stability(
        chosen={name: share(name) for name in names},
        shuffled={name: share(copies[name]) for name in names},
        resamples=len(choices),
        cut_short=budget.seconds <= 0,
    )


def _with_copies(recipe: Recipe, copies: dict[str, str]) -> Recipe:
    """Each copy is binned, priced and forbidden as its feature is."""

    def doubled(option: Any) -> Any:
        if not isinstance(option, Mapping):
            return option
        return {**option, **{copies[name]: option[name] for name in option if name in copies}}

    encoding = {key: doubled(option) for key, option in recipe.encoding.items()}
    forbid = as_names(recipe.forbid)
    return replace(
        recipe,
        encoding=encoding | {"keep": (*copies, *copies.values())},
        costs=doubled(recipe.costs),
        forbid=(*forbid, *(copies[name] for name in forbid if name in copies)),
    )


def _choose(
    table: Table,
    groups: Groups,
    recipe: Recipe,
    copies: dict[str, str],
    number: int,
    seconds: float,
) -> tuple[str, ...]:
    random = np.random.default_rng([recipe.seed, number])
    columns = [*table.features]
    for column in table.select(copies).features:
        shuffled = column.take(random.permutation(len(table)))
        columns.append(replace(shuffled, name=copies[column.name]))
    # Ties go by column order, so the order is drawn anew: it must favour no column or copy.
    mixed = replace(table, features=tuple(columns[at] for at in random.permutation(len(columns))))
    found = recommend(mixed, recipe.encode(mixed), recipe, groups=groups, seconds=seconds, n_jobs=1)
    return found.chosen.features
