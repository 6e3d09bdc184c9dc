"""The pairs of objects from different classes, and the share of them that features separate."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import Deadline
from parsimon.errors import InputError
from parsimon.jit.bits import Words, pack, unpack
from parsimon.testors.matrix.differences import pairs_to_spare
from parsimon.testors.selection.covering.problem import (
    Columns,
    Covering,
    Integers,
    hits,
    tally,
)
from parsimon.testors.selection.covering.shortlist import Shortlist
from parsimon.testors.selection.curve import trace_curve
from parsimon.testors.selection.terms import Terms
from parsimon.wording import counted, listed, option

_NEAREST = 3


@dataclass(frozen=True)
class FeatureSet:
    features: tuple[str, ...]
    """In column order."""
    cost: float
    separated: float
    """The share that it separates, of the pairs that all features together separate."""


@dataclass(frozen=True)
class CurvePoint(FeatureSet):
    optimal: bool
    """It is proven that no set of the same cost and size, or of lower cost, separates more."""


@dataclass(frozen=True)
class Member:
    """One feature of a set, and what the set could do without it."""

    feature: str
    separated_without: float
    """The share that the other members separate."""
    stand_ins: tuple[str, ...]
    """Each feature that, in its place, keeps the share asked of the set; cheapest first."""
    nearest: dict[str, float]
    """The few features that do best in its place, and the share that the set then separates."""


@dataclass(frozen=True, eq=False)
class Separation:
    terms: Terms
    rows: Words
    """Shape (rows, words); the features on which a pair differs. None is empty."""
    pairs: Integers
    """Shape (rows,); how many pairs each row stands for."""
    sampled: bool = False
    unseparated: int = 0
    """How many further pairs no feature separates. A sample does not tell."""

    @cached_property
    def problem(self) -> Covering:
        return self.terms.problem(self.rows, self.pairs)

    @cached_property
    def total(self) -> int:
        return int(self.pairs.sum())

    @cached_property
    def lost(self) -> int:
        """The pairs that only forbidden features separate."""
        return self.missed(self.terms.bought) - int(self.problem.pairs.sum())

    @property
    def notices(self) -> tuple[str, ...]:
        sample = f"Shares are estimates from a sample of {self.total:,} pairs of objects."
        alike = (
            f"Left out {counted(self.unseparated, 'pair')} of objects that have different classes "
            "but that nothing separates. Shares are of the other pairs."
        )
        return (sample,) if self.sampled else (alike,) if self.unseparated else ()

    def slack(self, share: float) -> int:
        return pairs_to_spare(self.total, share)

    def share(self, missed: int) -> float:
        return (self.total - int(missed)) / self.total if self.total else 1.0

    def missed(self, features: Columns) -> int:
        return int(self.pairs[hits(self.rows, features) == 0].sum())

    def describe(self, columns: Columns, missed: int | None = None) -> FeatureSet:
        """The set that `columns` of `problem` stand for. `missed` saves counting again."""
        terms, features = self.terms, self.terms.features(self.problem, columns)
        missed = self.lost + (tally(self.problem, columns).missed if missed is None else missed)
        return FeatureSet(terms.names_of(features), terms.cost(features), self.share(missed))

    def check_reachable(self, share: float) -> None:
        """Refuse a share that the features which are not forbidden cannot separate."""
        if self.lost <= self.slack(share):
            return
        terms = self.terms
        allowed = pack(~np.isin(np.arange(len(terms.names)), terms.forbidden))
        lost = self.rows[~(self.rows & allowed).any(axis=1)]
        lightest = unpack(lost[np.bitwise_count(lost).sum(axis=1).argmin()], len(terms.names))
        needed = terms.names_of(np.flatnonzero(lightest))
        most = f"{math.floor(1e6 * self.share(self.lost)) / 1e6:f}".rstrip("0")
        fewer = f", or ask for {option('separate', float(most))} or less" if float(most) else ""
        raise InputError(
            f"No set separates {'every pair' if share == 1 else f'{share} of the pairs'} under "
            f"{option('forbid')}: some objects of different classes differ only in "
            f"{listed(needed)}. Allow {'it' if len(needed) == 1 else 'one of these'}{fewer}."
        )

    def shortlist(self, share: float, top: int) -> Shortlist:
        """A list, yet to be improved, of the `top` cheapest sets that separate `share`."""
        self.check_reachable(share)
        return Shortlist(self.problem, top, self.slack(share) - self.lost)

    def curve(self, work: float, deadline: Deadline, max_size: int | None) -> list[CurvePoint]:
        """The best set at each size or cost, each sought for about `work`."""
        room = (max_size or len(self.terms.names)) - len(self.terms.required)
        if room < 0:
            raise InputError(f"More features are required than the {max_size} that a set may hold.")
        points = []
        for point in trace_curve(self.problem, deadline, work, room):
            described = self.describe(point.columns, point.missed)
            points.append(CurvePoint(**vars(described), optimal=point.proven and not self.sampled))
        return [point for point in points if point.features] or points

    def members(self, features: Columns, slack: int) -> list[Member]:
        """A stand-in must keep the misses within `slack`, or within the set's own if more."""
        terms, slack = self.terms, max(slack, self.missed(features))
        places = np.arange(len(terms.names))
        whole = Covering(self.rows, self.pairs, np.ones_like(places), places)
        outside = np.setdiff1d(places, [*features, *terms.forbidden])
        members = []
        for feature in features:
            missed, gains = tally(whole, [each for each in features if each != feature])
            useful = outside[gains[outside] > 0]
            best_first = useful[np.argsort(-gains[useful], kind="stable")].tolist()
            enough = [each for each in best_first if missed - gains[each] <= slack]
            stand_ins = terms.names_of(sorted(enough, key=terms.costs.__getitem__))
            nearest = {
                terms.names[each]: self.share(missed - gains[each])
                for each in best_first[:_NEAREST]
            }
            members.append(Member(terms.names[feature], self.share(missed), stand_ins, nearest))
        return members

    def credits(self, features: Columns) -> NDArray[np.float64]:
        """Shapley values: each pair is shared equally by the members that separate it."""
        portions = self.pairs / np.maximum(hits(self.rows, features), 1)
        credits = np.array([portions @ hits(self.rows, [feature]) for feature in features])
        return credits / credits.sum() if credits.any() else credits
