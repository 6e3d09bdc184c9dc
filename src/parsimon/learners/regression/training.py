"""The stages from a table to a model, each of which leaves a model that can be handed over."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from parsimon.data.table import NumericColumn, Table
from parsimon.deadline import Deadline, Progress
from parsimon.errors import check_flag, check_number
from parsimon.evaluation.splitting import sample_rows
from parsimon.learners.regression.compaction import compact
from parsimon.learners.regression.encoding import Sample, Standard
from parsimon.learners.regression.evolution import Evolved, evolve
from parsimon.learners.regression.formulas import few_terms, rules_of
from parsimon.learners.regression.mixture import (
    Mixture,
    one_rule,
)
from parsimon.learners.regression.outliers import winsorised
from parsimon.learners.regression.population import Population, is_small, tuned, with_made_up_rows
from parsimon.learners.regression.ranges import ranges_of
from parsimon.learners.regression.screening import encoding_of
from parsimon.models.regression_rule import RegressionRule
from parsimon.wording import counted, option
from parsimon.xcs.settings import MAX_TRIALS

_ROWS_SEARCHED = 10_000
_ROWS_EVOLVED = 4000
_CELLS_SCREENED = 10_000_000
_ROWS_AT_ONCE = 50_000
_CLEARLY_LESS = 0.4
_EVOLUTION_SHARE = 0.3
"""Of the time, where compaction follows."""


@dataclass(frozen=True)
class Plan:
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


class Training:
    """Conditions are sought on a sample of a long table. A short list's formulas use every row."""

    def __init__(self, table: Table, plan: Plan, seed: int | None, deadline: Deadline) -> None:
        assert isinstance(table.target, NumericColumn)
        self._deadline, self._random = deadline, np.random.default_rng(seed)
        self._table, self._plan, self._targets = table, plan, table.target.values
        self.ranges = ranges_of(table)
        screened = self._some_rows(min(_ROWS_SEARCHED, _CELLS_SCREENED // len(table.features)))
        encoding = encoding_of(screened, self.ranges, Standard.of(winsorised(self._targets)))
        self._linear = self._best = one_rule(encoding.sample(self._some_rows(_ROWS_SEARCHED)))
        self._population: Population | None = None
        self.complete = False

    def run(self, progress: Progress) -> None:
        plan = self._plan
        if plan.compact and plan.max_rules == 1:
            self.complete = True
        elif plan.compact:
            evolved = self._evolve(_EVOLUTION_SHARE, progress)
            for best in self._deadline.while_time_lasts(self._compact(evolved)):
                self._best, done = best, (1 - _EVOLUTION_SHARE) * len(best) / plan.max_rules
                progress(_EVOLUTION_SHARE + done, counted(len(best), "rule"))
            self.complete = evolved.trials == plan.trials and not self._deadline.passed
        else:
            evolved = self._evolve(0.9, progress)
            self._population = tuned(self._linear, evolved)
            self.complete = evolved.trials == plan.trials

    def rules(self) -> tuple[RegressionRule, ...]:
        """The best so far."""
        best, population = self._best, self._population
        searched, encoding = best.sample, best.sample.encoding
        sample = encoding.unpooled().sample(searched.table, searched.real)
        sample = replace(sample, targets=searched.targets)
        if population is None:
            coefficients = few_terms(best, self._all_rows(sample), self._plan.max_terms)
            population = Population(best.conditions, np.ones(len(best)), coefficients)
        else:
            coefficients = population.coefficients @ encoding.pooling.T
            population = population._replace(coefficients=coefficients)
        return rules_of(sample, population, best.noise)

    def _evolve(self, share: float, progress: Progress) -> Evolved:
        def show(done: float, state: str) -> None:
            progress(share * done, state)

        linear, plan, seed = self._linear, self._plan, int(self._random.integers(2**63))
        if len(linear.sample) > _ROWS_EVOLVED:
            linear = one_rule(linear.sample.encoding.sample(self._some_rows(_ROWS_EVOLVED)))
        deadline = self._deadline.share(share)
        return evolve(linear, plan.population_size, plan.trials, seed, deadline, show)

    def _compact(self, evolved: Evolved) -> Iterator[Mixture]:
        """The best mixture so far, again and again.

        On a small table the population teaches the rules. Where there is hardly any noise, its
        own errors would only mislead them: then rules from the real rows alone fit far better.
        """
        linear, limits = self._linear, (self._plan.max_rules, self._plan.max_tests)
        alone = compact(linear, evolved.conditions, *limits)
        if not is_small(linear.sample):
            yield from alone
            return
        larger = with_made_up_rows(linear.sample, tuned(linear, evolved), self._random)
        for taught in compact(one_rule(larger), evolved.conditions, *limits):
            yield taught
        to_beat = _CLEARLY_LESS * np.mean(
            (taught.sample.weights * taught.residuals**2)[: larger.real]
        )
        for mixture in alone:
            yield mixture if mixture.expected_error < to_beat else taught

    def _some_rows(self, most: int) -> Table:
        return self._table.take(sample_rows(self._targets, most, self._random))

    def _all_rows(self, searched: Sample) -> Iterator[Sample]:
        if searched.real == len(self._table):
            yield searched
            return
        for start in range(0, len(self._table), _ROWS_AT_ONCE):
            yield searched.encoding.sample(self._table.take(slice(start, start + _ROWS_AT_ONCE)))
