"""The user's terms: what each feature costs, and which must or must not be chosen."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from parsimon.data.columns import ColumnChoice, feature_names
from parsimon.data.encoded import EncodedTable
from parsimon.data.table import Table
from parsimon.errors import InputError, check_number
from parsimon.jit.bits import Words
from parsimon.testors.selection.problem import Columns, Covering, Integers, hits, make_problem
from parsimon.wording import as_names, listed, named, option, quoted

Costs = Mapping[Any, float]
"""By the name of a feature; or by a tuple of names, for a panel that is paid for once."""

_PRICE_DIGITS = 18


@dataclass(frozen=True, eq=False)
class Terms:
    """Features are given by their places among those in use."""

    names: tuple[str, ...]
    costs: tuple[Decimal, ...]
    """Decimal, so that 0.1 + 0.2 ties with 0.3."""
    required: Columns
    forbidden: Columns
    panels: Columns
    """For each feature, the first of those that share its price: itself, if it is bought alone."""

    @cached_property
    def free(self) -> list[int]:
        """The features that the search chooses among."""
        return sorted(set(range(len(self.names))).difference(self.required, self.forbidden))

    @cached_property
    def bought(self) -> Columns:
        """The required features, and those that come in a panel with one."""
        return self._with_panels(self.required)

    def problem(self, rows: Words, pairs: Integers) -> Covering:
        """What is left to cover once the required features are in. A panel is one column."""
        if self.required:
            unhit = hits(rows, self.bought) == 0
            rows, pairs = rows[unhit], pairs[unhit]
        if shared := [members for members in self._members.values() if len(members) > 1]:
            rows = rows.copy()
        for first, *others in shared:
            rows[hits(rows, others) > 0, first >> 6] |= np.uint64(1 << (first & 63))
        # One is added to each price, too little to outweigh a cost: that ranks ties by size.
        step = len(self.names) + 1
        price = {cost: round(cost * self._scale) * step + 1 for cost in set(self.costs)}
        prices = np.array([price[cost] for cost in self.costs], np.int64)
        usable = {members[0] for members in self._members.values()}.difference(self.bought)
        return make_problem(rows, pairs, prices, usable)

    def features(self, problem: Covering, columns: Columns) -> Columns:
        """The whole set that `columns` of `problem` stand for, in the table's order."""
        return self._with_panels([*self.required, *problem.features[list(columns)].tolist()])

    def cost(self, features: Iterable[int]) -> float:
        return float(self._total(features))

    def cost_at(self, price: int) -> float:
        """The cost of a set whose free features come to `price`."""
        free = price // (len(self.names) + 1) / self._scale
        return float(self._total(self.required) + free)

    def names_of(self, features: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.names[feature] for feature in features)

    def _total(self, features: Iterable[int]) -> Decimal:
        return sum((self.costs[panel] for panel in {self.panels[at] for at in features}), Decimal())

    def _with_panels(self, features: Iterable[int]) -> Columns:
        return tuple(sorted({each for at in features for each in self._members[self.panels[at]]}))

    @cached_property
    def _members(self) -> dict[int, list[int]]:
        """The features of each panel that are not forbidden."""
        members: dict[int, list[int]] = {}
        for feature in sorted([*self.required, *self.free]):
            members.setdefault(self.panels[feature], []).append(feature)
        return members

    @cached_property
    def _scale(self) -> Decimal:
        """The power of ten that makes every cost whole, or as nearly as 64 bits allow."""
        places = max(-int(cost.normalize().as_tuple().exponent) for cost in set(self.costs))
        total = sum(self.costs, Decimal()) * (len(self.names) + 1)
        return Decimal(10) ** min(places, _PRICE_DIGITS - 1 - total.adjusted())


def check_terms(
    table: Table,
    columns: ColumnChoice | EncodedTable,
    costs: Costs | None = None,
    require: Iterable[str] = (),
    forbid: Iterable[str] = (),
    default_cost: float | None = None,
) -> Terms:
    require = feature_names(require, table, option("require"))
    forbid = feature_names(forbid, table, option("forbid"))
    if both := [name for name in require if name in forbid]:
        raise InputError(
            f"Both {option('require')} and {option('forbid')} name {listed(both)}. Choose one."
        )
    if aside := [name for name in require if name in columns.ignored]:
        raise InputError(
            f"{option('require')} names {listed(aside)}, set aside by {option('ignore')} or as an "
            f"identifier. {option('keep')} brings an identifier back."
        )
    if default_cost is not None:
        check_number(option("default_cost"), default_cost, 0)
    elif costs is None:
        default_cost = 1
    names, forbidden = columns.names, set(forbid)
    prices = _prices({} if costs is None else costs, table)
    lacking = [name for name in names if name not in prices and name not in forbidden]
    if lacking and default_cost is None:
        raise InputError(
            f"There is no cost for the {named('feature', lacking)}. Give each a cost, set "
            f"{option('default_cost')}, or leave it out with {option('forbid')} or "
            f"{option('ignore')}."
        )
    priced = [prices.get(name) or _Price((name,), default_cost or 0) for name in names]
    if math.isinf(sum(float(price.cost) for price in priced)):
        raise InputError("The costs are too large to add up. Give them in a larger unit.")
    first: dict[tuple[str, ...], int] = {}
    return Terms(
        names,
        tuple(Decimal(str(float(price.cost))) for price in priced),
        required=tuple(sorted(map(names.index, require))),
        forbidden=tuple(place for place, name in enumerate(names) if name in forbidden),
        panels=tuple(first.setdefault(price.panel, at) for at, price in enumerate(priced)),
    )


class _Price(NamedTuple):
    panel: tuple[str, ...]
    cost: float


def _prices(costs: Costs, table: Table) -> dict[str, _Price]:
    if not hasattr(costs, "items"):
        raise InputError(f"costs must map the name of each feature to a number; got {costs!r}.")
    prices = {}
    for key, cost in costs.items():
        panel = as_names(key)
        check_number(f"The cost of {listed(panel)}", cost, 0)
        for name in panel:
            if name in prices:
                raise InputError(f"{option('costs')} gives {quoted(name)} two prices. Keep one.")
            prices[name] = _Price(panel, cost)
    feature_names(prices, table, option("costs"))
    return prices
