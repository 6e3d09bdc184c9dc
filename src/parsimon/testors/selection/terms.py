"""The user's terms: what each feature costs, and which must or must not be chosen."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from parsimon.data.columns import ColumnChoice, feature_names
from parsimon.data.encoded import EncodedTable
from parsimon.data.table import Table
from parsimon.errors import InputError, check_number
from parsimon.jit.bits import Words
from parsimon.testors.selection.covering.problem import (
    Columns,
    Covering,
    Integers,
    hits,
    make_covering,
)
from parsimon.wording import as_names, listed, named, option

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
        whole = {cost: round(cost * self._scale) for cost in set(self.costs)}
        costs = np.array([whole[cost] for cost in self.costs], np.int64)
        usable = {members[0] for members in self._members.values()}.difference(self.bought)
        return make_covering(rows, pairs, costs, np.array(sorted(usable), np.int64))

    def features(self, problem: Covering, columns: Columns) -> Columns:
        """The whole set that `columns` of `problem` stand for, in the table's order."""
        return self._with_panels([*self.required, *problem.features[list(columns)].tolist()])

    def cost(self, features: Iterable[int]) -> float:
        return float(self._total(features))

    def cost_at(self, cost: int) -> float:
        """The cost of a set whose free features come to `cost` in the units of `problem`."""
        return float(self._total(self.required) + cost / self._scale)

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
    prices = _prices(costs, set())
    feature_names(prices, table, option("costs"))
    mend = f", or leave it out with {option('forbid')} or {option('ignore')}"
    terms = _priced(columns.names, prices, costs is None, default_cost, forbid, ("feature", mend))
    return replace(terms, required=tuple(sorted(map(columns.names.index, require))))


def item_terms(items: tuple[Any, ...], costs: Costs | None, default_cost: float | None) -> Terms:
    """The terms for the items of a family."""
    prices, known = _prices(costs, set(items)), set(items)
    if unknown := [item for item in prices if item not in known]:
        raise InputError(f"{option('costs')} names {listed(unknown)}, which no set holds.")
    return _priced(items, prices, costs is None, default_cost, (), ("item", ""))


class _Price(NamedTuple):
    panel: tuple[Any, ...]
    cost: float


def _prices(costs: Costs | None, items: set[Any]) -> dict[Any, _Price]:
    """A key that is not one of `items` is a name, or the names in a panel."""
    if costs is not None and not hasattr(costs, "items"):
        raise InputError(f"costs must map the name of each feature to a number; got {costs!r}.")
    prices = {}
    for key, cost in () if costs is None else costs.items():
        panel = as_names(key) if not items else key if _is_panel(key, items) else (key,)
        if not (type(cost) is float and 0 <= cost < math.inf):  # a family may have a million
            check_number(f"The cost of {listed(panel)}", cost, 0)
        for name in panel:
            if name in prices:
                raise InputError(f"{option('costs')} gives {listed([name])} two prices. Keep one.")
            prices[name] = _Price(panel, cost)
    return prices


def _is_panel(key: Any, items: set[Any]) -> bool:
    return isinstance(key, tuple) and key not in items


def _priced(
    names: tuple[Any, ...],
    prices: dict[Any, _Price],
    unpriced: bool,
    default_cost: float | None,
    forbid: Iterable[str],
    words: tuple[str, str],
) -> Terms:
    """`words` are the noun for a name, and any further way to mend a missing cost."""
    if default_cost is not None:
        check_number(option("default_cost"), default_cost, 0)
    elif unpriced:
        default_cost = 1
    forbidden = set(forbid)
    lacking = [name for name in names if name not in prices and name not in forbidden]
    if lacking and default_cost is None:
        raise InputError(
            f"There is no cost for the {named(words[0], lacking)}. Give each a cost, or set "
            f"{option('default_cost')}{words[1]}."
        )
    priced = [prices.get(name) or _Price((name,), default_cost or 0) for name in names]
    if math.isinf(sum(float(price.cost) for price in priced)):
        raise InputError("The costs are too large to add up. Give them in a larger unit.")
    decimals = {cost: Decimal(str(float(cost))) for cost in {price.cost for price in priced}}
    first: dict[tuple[Any, ...], int] = {}
    return Terms(
        names,
        tuple(decimals[price.cost] for price in priced),
        required=(),
        forbidden=tuple(place for place, name in enumerate(names) if name in forbidden),
        panels=tuple(first.setdefault(price.panel, at) for at, price in enumerate(priced)),
    )
