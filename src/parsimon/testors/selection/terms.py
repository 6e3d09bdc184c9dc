"""The user's terms: what each feature costs, and which must or must not be chosen."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from parsimon.errors import InputError, check_number
from parsimon.jit.bits import Words
from parsimon.tables.criteria import feature_names
from parsimon.tables.encoded import EncodedTable
from parsimon.tables.table import Table
from parsimon.testors.selection.problem import Columns, Covering, Integers, hits, make_problem
from parsimon.wording import listed, named, quoted

_PRICE_DIGITS = 18


@dataclass(frozen=True, eq=False)
class Terms:
    """Features are given by their places among those in use."""

    names: tuple[str, ...]
    costs: tuple[Decimal, ...]
    """Decimal, so that 0.1 + 0.2 ties with 0.3."""
    required: Columns
    forbidden: Columns

    @property
    def free(self) -> list[int]:
        """The features that the search chooses among."""
        return sorted(set(range(len(self.names))).difference(self.required, self.forbidden))

    def problem(self, rows: Words, pairs: Integers) -> Covering:
        """What is left to cover once the required features are in."""
        if self.required:
            unhit = hits(rows, self.required) == 0
            rows, pairs = rows[unhit], pairs[unhit]
        # One is added to each price, too little to outweigh a cost: that ranks ties by size.
        scale, step = self._scale, len(self.names) + 1
        prices = np.array([round(cost * scale) * step + 1 for cost in self.costs], np.int64)
        return make_problem(rows, pairs, prices, self.free)

    def features(self, problem: Covering, columns: Columns) -> Columns:
        """The whole set that `columns` of `problem` stand for, in the table's order."""
        return tuple(sorted([*self.required, *problem.features[list(columns)].tolist()]))

    def cost(self, features: Iterable[int]) -> float:
        return float(sum(self.costs[feature] for feature in features))

    def cost_at(self, price: int) -> float:
        """The cost of a set whose free features come to `price`."""
        free = price // (len(self.names) + 1) / self._scale
        return float(sum((self.costs[feature] for feature in self.required), free))

    def names_of(self, features: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.names[feature] for feature in features)

    @property
    def _scale(self) -> Decimal:
        """The power of ten that makes every cost whole, or as nearly as 64 bits allow."""
        places = max(-int(cost.normalize().as_tuple().exponent) for cost in self.costs)
        total = sum(self.costs, Decimal()) * (len(self.names) + 1)
        return Decimal(10) ** min(places, _PRICE_DIGITS - 1 - total.adjusted())


def check_terms(
    table: Table,
    encoded: EncodedTable,
    costs: Mapping[str, float] | None = None,
    require: Iterable[str] = (),
    forbid: Iterable[str] = (),
) -> Terms:
    require = feature_names(require, table, "--require")
    forbid = feature_names(forbid, table, "--forbid")
    if both := [name for name in require if name in forbid]:
        raise InputError(f"Both --require and --forbid name {listed(both)}. Choose one.")
    if aside := [name for name in require if name in encoded.ignored]:
        raise InputError(
            f"--require names {listed(aside)}, set aside by --ignore or as an identifier. "
            "--keep NAME brings an identifier back."
        )
    names = encoded.names
    return Terms(
        names,
        (Decimal(1),) * len(names) if costs is None else _costs(costs, table, names, set(forbid)),
        required=tuple(sorted(map(names.index, require))),
        forbidden=tuple(place for place, name in enumerate(names) if name in forbid),
    )


def _costs(
    costs: Mapping[str, float], table: Table, names: tuple[str, ...], forbid: set[str]
) -> tuple[Decimal, ...]:
    if not hasattr(costs, "items"):
        raise InputError(f"costs must map the name of each feature to a number; got {costs!r}.")
    by_name = {str(name): cost for name, cost in costs.items()}
    feature_names(by_name, table, "--costs")
    for name, cost in by_name.items():
        check_number(f"The cost of {quoted(name)}", cost, 0)
    if lacking := [name for name in names if name not in by_name and name not in forbid]:
        raise InputError(
            f"There is no cost for the {named('feature', lacking)}. Give each a cost, or leave it "
            "out with --forbid or --ignore."
        )
    if math.isinf(sum(map(float, by_name.values()))):
        raise InputError("The costs are too large to add up. Give them in a larger unit.")
    return tuple(Decimal(str(float(by_name.get(name, 0)))) for name in names)
