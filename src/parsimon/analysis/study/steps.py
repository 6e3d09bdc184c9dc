"""The steps of the report, the most needed first, within a time budget."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from parsimon.analysis.choosing.recipe import Recipe
from parsimon.analysis.choosing.recommending import Recommendation, recommend
from parsimon.analysis.folds import Groups, group_codes, groups_of
from parsimon.analysis.study.evidence import Evidence, gather_evidence
from parsimon.analysis.study.fallbacks import Fallbacks, try_fallbacks
from parsimon.analysis.study.rule_trial import RuleTrial, try_rules
from parsimon.analysis.study.stability import Stability, measure_stability
from parsimon.errors import InputError, check_number
from parsimon.tables.criteria import feature_names
from parsimon.tables.encoded import EncodedTable
from parsimon.tables.table import Table
from parsimon.testors.matrix.basic_matrix import BasicMatrix
from parsimon.testors.matrix.sources import TableSource
from parsimon.testors.options import SearchOptions
from parsimon.testors.result import MinimalSets
from parsimon.testors.running.workers import thread_count
from parsimon.testors.selection.budget import Budget
from parsimon.testors.selection.pairs import check_separable
from parsimon.testors.summary import Summary
from parsimon.wording import counted

_USUAL_SECONDS = 60.0
"""The budget at which searches and samples have the selector's default size."""

# For each step: the most that it may take of the time left, and about how far the work has come.
_STEPS = {
    "choosing features": (0.25, 0.0),
    "testing on held-out rows": (0.7, 0.1),
    "trying replacements": (0.2, 0.45),
    "learning rules": (0.3, 0.5),
    "choosing again on halves of the rows": (0.65, 0.6),
    "weighing the features": (0.5, 0.9),
}


@dataclass
class Study:
    """All that the report shows. The last steps keep their defaults if they were never reached."""

    table: Table
    group: str | None
    encoded: EncodedTable
    recommendation: Recommendation
    evidence: Evidence
    resampled_rows: int
    fallbacks: Fallbacks | None = None
    rules: RuleTrial | None = None
    stability: Stability = field(default_factory=Stability)
    weights: Summary = field(default_factory=lambda: Summary(0, complete=False))
    matrix: BasicMatrix | None = None
    interrupted: bool = False

    @property
    def notices(self) -> tuple[str, ...]:
        return self.encoded.notices + (self.matrix.notices if self.matrix else ())

    @property
    def partial(self) -> list[str]:
        """What rests on a sample, or was cut short."""
        reasons = list(self.recommendation.notices)
        if self.resampled_rows < len(self.table):
            reasons.append(
                f"Accuracy, rules and stability rest on a sample of {self.resampled_rows:,} of the "
                f"{len(self.table):,} rows."
            )
        if self.interrupted:
            reasons.append("The run was interrupted, so its last steps are missing.")
        return reasons + [f"Time ran out while {step}." for step in self._late_steps()]

    def _late_steps(self) -> Iterator[str]:
        if self.evidence.cut_short:
            done, folds = len(self.evidence.chosen), self.evidence.folds
            yield f"measuring accuracy, on {done} of {folds} held-out parts"
        if self.fallbacks and self.fallbacks.cut_short:
            yield "trying replacements"
        if self.rules and self.rules.cut_short:
            yield "learning the rules"
        if self.stability.cut_short and not self.interrupted:
            yield f"measuring stability, after {counted(self.stability.resamples, 'resample')}"
        if not self.weights.complete and not self.interrupted:
            yield "weighing the features, so no weights are given"


def study_table(
    table: Table,
    recipe: Recipe,
    *,
    group: str | None = None,
    seconds: float = _USUAL_SECONDS,
    n_jobs: int | None = None,
    progress: Callable[[float, str], None] = lambda share, state: None,
) -> Study:
    """`group` names the column of subjects. Once there is evidence, Ctrl-C keeps what is done."""
    check_number("--time-limit", seconds, 0, above=True)
    thread_count(n_jobs)
    budget, steps = Budget(seconds), iter(_STEPS.items())

    def next_step() -> float:
        name, (share, done) = next(steps)
        progress(done, name)
        return max(share * budget.seconds, 1e-3)

    recipe, groups = _set_aside_groups(table, recipe, group)
    encoded = recipe.encode(table)
    recipe = replace(recipe.settled(encoded), effort=min(max(seconds / _USUAL_SECONDS, 0.1), 10))
    found = recommend(table, encoded, recipe, groups=groups, seconds=next_step(), n_jobs=n_jobs)
    check_separable(encoded, found.separation)
    if not found.chosen.features:
        raise InputError("No feature that --forbid leaves separates any objects. Allow more.")
    rows, chosen = recipe.sample(table), found.chosen.features
    sample, groups = table.take(rows), groups_of(groups, rows)
    evidence = gather_evidence(sample, recipe, groups=groups, seconds=next_step(), n_jobs=n_jobs)
    study = Study(table, group, encoded, found, evidence, len(rows))
    try:
        study.fallbacks = try_fallbacks(sample, found, groups, next_step())
        study.rules = try_rules(sample.select(chosen), groups, recipe.seed, next_step())
        no_larger = replace(recipe, max_size=len(chosen))
        study.stability = measure_stability(
            sample, no_larger, groups=groups, seconds=next_step(), n_jobs=n_jobs
        )
        every = MinimalSets(
            TableSource(encoded), SearchOptions(time_limit=next_step(), n_jobs=n_jobs)
        )
        study.weights = every.summary()
        study.matrix = every.basic_matrix if every.basic_matrix.complete else None
    except KeyboardInterrupt:
        study.interrupted = True
    return study


def _set_aside_groups(table: Table, recipe: Recipe, group: str | None) -> tuple[Recipe, Groups]:
    if group is None:
        return recipe, None
    [column] = table.select(feature_names(group, table, "--group")).features
    ignore = (*recipe.encoding.get("ignore", ()), group)
    groups = group_codes([text or None for text in column.texts()], len(table))
    return replace(recipe, encoding={**recipe.encoding, "ignore": ignore}), groups
