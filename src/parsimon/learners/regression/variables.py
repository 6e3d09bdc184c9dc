"""Choose the features that conditions may use, and the variables that formulas may use."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.bin_mapper import FEWEST_ROWS, BinMapper, Bins
from parsimon.data.table import NominalColumn, NumericColumn, Table
from parsimon.learners.regression.outliers import winsorised
from parsimon.learners.regression.sample import RegressionCoder, Standard
from parsimon.learners.stepwise import PlainPenalty, Quadratic, best_subset
from parsimon.models.conditions import condition_on
from parsimon.models.regression.formulas import Numbers, Range, Variable, feature_of, values_of

_MOST_VARIABLES = 16
"""The search takes time by their cube."""
_MOST_TESTED = 24
_MOST_OFFERS = 300
_MOST_SETS = 32
"""Of one column's categories, of each kind."""
_SPREAD_OF_A_CONDITION = 0.5


class _Offer(NamedTuple):
    variable: Variable
    penalty: float = 0.0
    """What it is expected to explain by chance, for having been picked by the target."""


def without_lone_categories(table: Table) -> Table:
    """A category of a few rows, or a few missing values, is learnt as the commonest category.

    Otherwise tests of the other categories could single those rows out, and fit them exactly.
    """
    features = []
    for column in table.features:
        if isinstance(column, NominalColumn):
            sizes = np.bincount(column.codes + 1)
            is_lone = sizes[column.codes + 1] < _fewest_of(len(table))
            column = replace(column, codes=np.where(is_lone, sizes.argmax() - 1, column.codes))
        features.append(column)
    return replace(table, features=tuple(features))


def coder_of(table: Table, ranges: dict[str, Range], target: Standard) -> RegressionCoder:
    assert isinstance(table.target, NumericColumn)
    targets = winsorised(target(table.target.values))
    mapper, columns = BinMapper.fit(table), {each.name: each for each in table.features}
    codes = mapper.codes(table).T

    def values(variable: Variable) -> Numbers:
        return values_of(variable, columns[feature_of(variable)], ranges)

    offers = [o for each in zip(mapper.bins, codes, strict=True) for o in _offers(*each, targets)]
    offers = [offer for offer in offers if np.ptp(values(offer.variable)) > 0]
    design = np.empty((len(offers), len(table)))
    for row, offer in zip(design, offers, strict=True):
        row[:] = Standard.of(own := values(offer.variable))(own)
    chosen, residuals = _linear_choice(design, targets, np.array([o.penalty for o in offers]))
    certain = {feature_of(offers[at].variable) for at in chosen}
    # A variable may matter only in some regions, or with opposite signs. That shows in the errors.
    for at in np.argsort(-_links(design, residuals), kind="stable").tolist():
        if len(chosen) < _MOST_VARIABLES and at not in chosen and not offers[at].penalty:
            chosen.append(at)
    variables = {}
    for variable in (offers[at].variable for at in chosen):
        standard = Standard.of(values(variable))
        spread = standard.spread if isinstance(variable, str) else _SPREAD_OF_A_CONDITION
        variables[variable] = standard._replace(spread=spread)
    promises = [
        (bins.column.name in certain, _excess(own, residuals) + _excess(own, abs(residuals)))
        for bins, own in zip(mapper.bins, codes, strict=True)
    ]
    tested = sorted(range(len(codes)), key=promises.__getitem__)[-_MOST_TESTED:]
    mapper = BinMapper(tuple(mapper.bins[at] for at in sorted(tested)))
    return RegressionCoder(mapper, variables, ranges, target)


def _offers(bins: Bins, codes: NDArray[np.integer], targets: Numbers) -> Iterator[_Offer]:
    """A number, its special values, a category, those up to each mean target, and being missing.

    A condition needs a few rows on each side, or its coefficient would be that of one row.
    """
    counts = np.bincount(codes, minlength=bins.size + 1)
    sets = [[bins.size], *([code] for code in bins.special_codes.tolist())]
    if bins.ordered:
        yield _Offer(bins.column.name)
    else:
        means = np.bincount(codes, targets - targets.mean(), len(counts)) / (counts + 1)
        order = [code for code in np.argsort(means[:-1], kind="stable").tolist() if counts[code]]
        commonest = sorted(order, key=lambda code: -counts[code])[:_MOST_SETS]
        sets += [[code] for code in (order[1:] if len(order) == 2 else commonest)]
        stops = range(2, len(order) - 1, 1 + len(order) // _MOST_SETS)
        sets += [min(order[:at], order[at:], key=len) for at in stops]
    fewest = _fewest_of(len(codes))
    for chosen in sets:
        if max(fewest, 1) <= counts[chosen].sum() <= len(codes) - fewest:
            ways = math.comb(bins.size, len(chosen)) if len(chosen) > 1 else 1
            yield _Offer(condition_on(bins, np.isin(range(len(counts)), chosen)), math.log(ways))


def _fewest_of(rows: int) -> int:
    return min(FEWEST_ROWS, rows // 10)


def _linear_choice(
    design: Numbers, targets: Numbers, penalties: Numbers
) -> tuple[list[int], Numbers]:
    """The rows of `design` that a stepwise linear regression takes, and what it leaves."""
    residuals, held = targets - targets.mean(), np.zeros(0, np.intp)
    centred, chance = residuals, 2 * math.log(1 + len(design) / _MOST_VARIABLES) + 2
    for _ in range(2):  # the first pass finds the noise, and what the shortlist lacks
        scores = abs(design @ residuals)
        scores[held] = np.inf
        short = np.sort(np.argsort(-scores, kind="stable")[:_MOST_OFFERS])
        gram = design[short] @ design[short].T + 1e-6 * len(targets) * np.eye(len(short))
        each = (np.mean(residuals**2) + 1e-6) * (chance + penalties[short]) / 2
        start = Quadratic.of(gram, design[short] @ centred, np.isin(short, held))
        best = best_subset(start, PlainPenalty(each, _MOST_VARIABLES))
        held, residuals = short[best.held], centred - best.coefficients @ design[short]
    return held.tolist(), residuals


def _links(design: Numbers, residuals: Numbers) -> Numbers:
    """How strongly each variable goes with the residuals in ways that one line cannot show.

    It is worth 0.3 of R² where the target is the product of two columns of 60.
    """
    errors = np.column_stack([Standard.of(each)(each) for each in (residuals, abs(residuals))])
    sizes = abs(design)
    spreads = sizes.var(axis=1) + 1e-9
    return (design @ errors[:, 1]) ** 2 + ((sizes @ errors) ** 2).sum(axis=1) / spreads


def _excess(codes: NDArray[np.integer], values: Numbers) -> float:
    """By how many standard deviations the codes explain more of `values` than chance would."""
    counts = np.bincount(codes)
    sums = np.bincount(codes, Standard.of(values)(values))[counts > 0]
    freedom = max(len(sums) - 1, 1)
    return float((sums**2 / counts[counts > 0]).sum() - freedom) / math.sqrt(2 * freedom)
