"""The stages from a table to a model, each of which leaves a model that can be handed over."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from parsimon.data.table import NumericColumn, Table
from parsimon.deadline import Deadline, Progress
from parsimon.errors import check_flag, check_number
from parsimon.evaluation.splitting import sample_rows
from parsimon.learners.regression.evolution import evolve
from parsimon.learners.regression.formulas import few_terms, rules_of
from parsimon.learners.regression.growing import few_rules
from parsimon.learners.regression.mixture import Mixture, one_rule
from parsimon.learners.regression.outliers import winsorised
from parsimon.learners.regression.population import (
    WeightedRules,
    is_small,
    tuned,
    with_synthetic_rows,
)
from parsimon.learners.regression.ranges import ranges_of
from parsimon.learners.regression.sample import RegressionRows, Standard
from parsimon.learners.regression.variables import coder_of, without_lone_categories
from parsimon.models.regression.rule import RegressionRule
from parsimon.wording import counted, option
from parsimon.xcs.settings import MAX_TRIALS

_ROWS_SEARCHED = 10_000
_ROWS_EVOLVED = 4000
_CELLS_SCREENED = 10_000_000
_ROWS_AT_ONCE = 50_000
_MOST_TERMS = 10
_CLEARLY_LESS = 0.4
"""Of the distilled rules' error. Rules from the real rows alone win below it, which spares a
table without noise one needless rule."""
_EVOLUTION_SHARE = 0.3
"""Of the time, where distillation follows."""


@dataclass(frozen=True)
class RegressionSettings:
    """`XCSRegressor` describes these."""

    compact: bool = True
    max_rules: int = 20
    max_tests: int = 4
    max_terms: int | None = None
    population_size: int = 400
    trials: int = 8000
    time_limit: float | None = None

    def __post_init__(self) -> None:
        check_flag(option("compact"), self.compact)
        for name, least, most in (
            ("max_rules", 1, 100),
            ("max_tests", 1, 100),
            ("population_size", 1, 10_000),
            ("trials", 1, MAX_TRIALS),
        ):
            check_number(option(name), getattr(self, name), least, most, whole=True)
        if self.max_terms is not None:
            check_number(option("max_terms"), self.max_terms, 0, whole=True)
        if self.time_limit is not None:
            check_number(option("time_limit"), self.time_limit, 0, above=True)


class RegressionTraining:
    """Conditions are sought on a sample of a long table. A short list's formulas use every row."""

    def __init__(
        self, table: Table, settings: RegressionSettings, seed: int | None, deadline: Deadline
    ) -> None:
        assert isinstance(table.target, NumericColumn)
        self._deadline, self._random = deadline, np.random.default_rng(seed)
        self._settings, self._targets = settings, table.target.values
        self._table = without_lone_categories(table)
        self.ranges = ranges_of(table)
        screened = self._some_rows(min(_ROWS_SEARCHED, _CELLS_SCREENED // len(table.features)))
        coder = coder_of(screened, self.ranges, Standard.of(winsorised(self._targets)))
        self._linear = self._best = one_rule(coder.sample(self._some_rows(_ROWS_SEARCHED)))
        self._population: WeightedRules | None = None
        self.complete = self._hurried = False

    def run(self, progress: Progress) -> None:
        settings = self._settings
        if not settings.compact:
            self._population = self._evolve(0.9, progress)
        elif settings.max_rules > 1:
            for best in self._deadline.while_time_lasts(self._few_rules(progress)):
                self._best, done = best, (1 - _EVOLUTION_SHARE) * len(best) / settings.max_rules
                progress(_EVOLUTION_SHARE + done, counted(len(best), "rule"))
        is_cut = settings.compact and settings.max_rules > 1 and self._deadline.passed
        self.complete = not (self._hurried or is_cut)

    def rules(self) -> tuple[RegressionRule, ...]:
        """The best so far."""
        best, population = self._best, self._population
        if population is None:
            most = _MOST_TERMS if self._settings.max_terms is None else self._settings.max_terms
            coefficients = few_terms(best, self._all_rows(best.sample), most)
            population = WeightedRules(best.conditions, np.ones(len(best)), coefficients)
        return rules_of(best.sample, population, best.noise)

    def _evolve(self, share: float, progress: Progress) -> WeightedRules:
        def show(done: float, state: str) -> None:
            progress(share * done, state)

        linear, settings, seed = self._linear, self._settings, int(self._random.integers(2**63))
        if len(linear.sample) > _ROWS_EVOLVED:
            linear = one_rule(linear.sample.coder.sample(self._some_rows(_ROWS_EVOLVED)))
        deadline = self._deadline.share(share)
        evolved = evolve(linear, settings.population_size, settings.trials, seed, deadline, show)
        self._hurried = evolved.trials < settings.trials
        return tuned(self._linear, evolved)

    def _few_rules(self, progress: Progress) -> Iterator[Mixture]:
        """The best mixture so far, again and again.

        On a small table they are distilled from XCSF, which adds 0.008 of R², and up to 0.07. Its
        errors only mislead where the real rows show no bend at all, or have hardly any noise.
        """
        linear, limits = self._linear, (self._settings.max_rules, self._settings.max_tests)
        for alone in few_rules(linear, *limits):
            yield alone
        if not is_small(linear.sample) or len(alone) == 1:
            return
        population = self._evolve(_EVOLUTION_SHARE, progress)
        larger = with_synthetic_rows(linear.sample, population, self._random)
        for distilled in few_rules(one_rule(larger), *limits):
            errors = (distilled.sample.weights * distilled.residuals**2)[: larger.real]
            yield alone if alone.expected_error < _CLEARLY_LESS * errors.mean() else distilled

    def _some_rows(self, most: int) -> Table:
        return self._table.take(sample_rows(self._targets, most, self._random))

    def _all_rows(self, searched: RegressionRows) -> Iterator[RegressionRows]:
        if searched.real == len(self._table):
            yield searched
            return
        for start in range(0, len(self._table), _ROWS_AT_ONCE):
            yield searched.coder.sample(self._table.take(slice(start, start + _ROWS_AT_ONCE)))
