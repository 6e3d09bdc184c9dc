"""Choose the features that rules may test, and the variables that formulas may use."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.data.binning import candidate_cuts
from parsimon.data.table import Column, NominalColumn, NumericColumn, Table
from parsimon.learners.regression.encoding import Encoding, Standard
from parsimon.learners.regression.outliers import winsorised
from parsimon.learners.rule_list.schema import Scale, Schema
from parsimon.models.conditions import Interval, membership
from parsimon.models.formulas import Numbers, Range, Variable, feature_of, values_of

_MOST_VARIABLES = 64
_MOST_SEARCHED = 16
"""The search takes time by the cube of the variables, so any more are pooled into one."""
_MOST_TESTED = 24
_BINS = 32
_FEWEST_ROWS = 5
_SIGNIFICANT = 3.0
"""What a variable must explain to be sure of a place, in units of the noise variance."""
_SPREAD_OF_A_TEST = 0.5


class _Offer(NamedTuple):
    variable: Variable
    charge: float = 0.0
    """What it is expected to explain by chance, for having been picked by the target."""


def encoding_of(table: Table, ranges: dict[str, Range], target: Standard) -> Encoding:
    assert isinstance(table.target, NumericColumn)
    targets = winsorised(target(table.target.values))
    columns = {column.name: column for column in table.features}
    pools = {
        name: _pools_of(column, targets)
        for name, column in columns.items()
        if isinstance(column, NominalColumn)
    }

    def values(variable: Variable) -> Numbers:
        return values_of(variable, columns[feature_of(variable)], ranges)

    offers = [o for each in table.features for o in _offers(each, pools.get(each.name), targets)]
    offers = [offer for offer in offers if np.ptp(values(offer.variable)) > 0]
    design = np.empty((len(offers), len(table)))
    for row, offer in zip(design, offers, strict=True):
        row[:] = Standard.of(own := values(offer.variable))(own)
    chosen, residuals = _select_forward(design, targets, np.array([o.charge for o in offers]))
    certain = {feature_of(offers[at].variable) for at in chosen}
    # A variable may matter only in some regions, or with opposite signs. That shows in the errors.
    for at in np.argsort(-_links(design, residuals), kind="stable").tolist():
        if len(chosen) < _MOST_SEARCHED and at not in chosen and not offers[at].charge:
            chosen.append(at)
    variables = {}
    for variable in (offers[at].variable for at in chosen):
        standard = Standard.of(values(variable))
        is_number = isinstance(variable, str)
        variables[variable] = standard if is_number else standard._replace(spread=_SPREAD_OF_A_TEST)
    tested = _tested(table, pools, residuals, certain)
    scales = tuple(_scale_of(column, pools.get(column.name), targets) for column in tested)
    pooling = _pooling([standard(values(each)) for each, standard in variables.items()], targets)
    names = tuple(column.name for column in tested)
    return Encoding(names, Schema(scales), variables, ranges, target, pooling)


def _pooling(variables: list[Numbers], targets: Numbers) -> Numbers:
    """The last variables of too many are added up as a linear regression adds them."""
    pooling = np.eye(1 + len(variables), 1 + min(len(variables), _MOST_SEARCHED))
    if len(variables) > _MOST_SEARCHED:
        design = np.column_stack([np.ones(len(targets)), *variables])
        slopes = np.linalg.lstsq(design, targets)[0][_MOST_SEARCHED:]
        pooling[_MOST_SEARCHED:, -1] = slopes / np.linalg.norm(slopes)
    return pooling


def _pools_of(column: NominalColumn, targets: Numbers) -> NDArray[np.int32]:
    """Each category alone. Of too many, the rare ones together, and the rest by their target."""
    size = len(column.categories)
    if size <= _BINS:
        return np.arange(size, dtype=np.int32)
    counts, means = _means_by(column.codes, targets, size)
    common = np.flatnonzero(counts >= _FEWEST_ROWS)
    pools = np.zeros(size, np.int32)
    if len(common) < _BINS or _excess(column.codes, targets) > _SIGNIFICANT:
        ranks = np.arange(len(common)) * min(len(common), _BINS - 1) // max(len(common), 1)
        pools[common[np.argsort(means[common], kind="stable")]] = 1 + ranks
    return pools


def _means_by(codes: NDArray[np.integer], values: Numbers, size: int) -> tuple[Numbers, Numbers]:
    """The count of each code, and the mean of its centred `values`, drawn a little towards 0."""
    known = codes >= 0
    counts = np.bincount(codes[known], minlength=size).astype(np.float64)
    return counts, np.bincount(codes[known], (values - values.mean())[known], size) / (counts + 1)


def _excess(codes: NDArray[np.integer], values: Numbers) -> float:
    """By how many standard deviations the codes explain more of `values` than chance would."""
    counts = np.bincount(codes + 1)
    sums = np.bincount(codes + 1, Standard.of(values)(values))[counts > 0]
    freedom = max(len(sums) - 1, 1)
    return float((sums**2 / counts[counts > 0]).sum() - freedom) / math.sqrt(2 * freedom)


def _offers(column: Column, pools: NDArray[np.int32] | None, targets: Numbers) -> Iterator[_Offer]:
    """A number, each category, the categories up to each mean target, and being missing."""
    if isinstance(column, NumericColumn):
        yield _Offer(column.name)
        if not column.known.all():
            yield _Offer(Interval(column.name, math.inf, -math.inf, True))
        return
    assert pools is not None
    if not column.known.all():
        yield _Offer(membership(column, (), True))
    categories, size = np.array(column.categories, object), int(pools.max(initial=0)) + 1
    counts, means = _means_by(np.append(pools, -1)[column.codes], targets, size)
    order = [pool for pool in np.argsort(means, kind="stable").tolist() if counts[pool]]
    sets = [[pool] for pool in order[len(order) == 2 :]]
    sets += [min(order[:at], order[at:], key=len) for at in range(2, len(order) - 1)]
    for chosen in sets:
        inside = categories[np.isin(pools, chosen)]
        ways = math.comb(len(categories), len(inside)) if len(inside) > 1 else 1
        yield _Offer(membership(column, inside, False), math.log(ways))


def _select_forward(
    design: Numbers, targets: Numbers, charges: Numbers
) -> tuple[list[int], Numbers]:
    """The rows of `design` that a stepwise linear regression takes, and what it leaves."""
    residuals, lengths = targets - targets.mean(), np.full(len(design), float(len(targets)))
    chosen: list[int] = []
    basis = np.empty((0, len(targets)))
    while len(chosen) < min(_MOST_VARIABLES, len(design)):
        noise = max(float(np.mean(residuals**2)), 1e-12)
        gains = (design @ residuals) ** 2 / (noise * (lengths + 1e-6 * len(targets))) - charges
        gains[chosen] = 0
        # The best of many explains this much by chance.
        if gains.max() <= max(_SIGNIFICANT, 2 * math.log(len(design) / (1 + len(chosen)))):
            break
        chosen.append(int(gains.argmax()))
        direction = design[chosen[-1]] - basis @ design[chosen[-1]] @ basis
        direction /= np.linalg.norm(direction)
        basis = np.vstack([basis, direction])
        residuals = residuals - direction * (direction @ residuals)
        lengths = np.maximum(lengths - (design @ direction) ** 2, 0)
    return chosen, residuals


def _links(design: Numbers, residuals: Numbers) -> Numbers:
    """How strongly each variable goes with the residuals in ways that one line cannot show."""
    errors = np.column_stack([Standard.of(each)(each) for each in (residuals, abs(residuals))])
    sizes = abs(design)
    spreads = sizes.var(axis=1) + 1e-9
    return (design @ errors[:, 1]) ** 2 + ((sizes @ errors) ** 2).sum(axis=1) / spreads


def _tested(
    table: Table, pools: dict[str, NDArray[np.int32]], residuals: Numbers, certain: set[str]
) -> list[Column]:
    """Of too many features, the `certain` ones and those that tell most of the residuals."""

    def promise(column: Column) -> float:
        if isinstance(column, NominalColumn):
            codes = np.append(pools[column.name], -1)[column.codes]
        else:
            ranks = np.searchsorted(np.sort(column.values), column.values)
            codes = np.where(column.known, 8 * ranks // len(ranks), -1)
        return _excess(codes, residuals) + _excess(codes, abs(residuals))

    if len(table.features) <= _MOST_TESTED:
        return list(table.features)
    ranked = sorted(table.features, key=lambda each: (each.name not in certain, -promise(each)))
    return [column for column in table.features if column in ranked[:_MOST_TESTED]]


def _scale_of(column: Any, pools: NDArray[np.int32] | None, targets: Numbers) -> Scale:
    has_gaps = not column.known.all()
    if pools is None:
        return Scale(
            has_gaps,
            cuts=candidate_cuts(column.values, _BINS, targets, np.ones(len(targets)), np.empty(0)),
        )
    return Scale(has_gaps, pools=tuple(pools.tolist()))
