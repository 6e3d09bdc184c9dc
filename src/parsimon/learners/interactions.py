"""Find the columns that matter only together, which no search by single steps can see.

Each column is cut into at most four groups, and a set of columns then cuts the rows into cells.
Every pair and triple is scored on bit sets, by how far the residuals agree within its cells. The
best are tested exactly, for what none of their subsets explains, allowing for the number tried.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import NEVER, Deadline
from parsimon.jit.bits import Words, pack, popcount
from parsimon.jit.kernel import kernel

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]
Mask = NDArray[np.bool_]

BUDGET = 6e8
"""Word operations for the sets of each size: about 0.3 s. On 2,000 rows it covers the
pairs of 1,600 columns of four groups, and the triples of 120."""

_GROUPS = 4
_SHARE_FOR_LARGER = 0.2  # of the budget, for each size above three
_COST_OF_A_CELL = 8  # in word operations
_FEWEST_ROWS, _MOST_ROWS = 2000, 16_000
_WORK_A_CALL = 5e7
_TESTED = 24  # of each size
_MARGIN = 3.0  # in nats: noise passes in fewer than 1 of 20 scans
_NAMES = {2: "pairs", 3: "triples"}


class Interaction(NamedTuple):
    columns: tuple[int, ...]
    groups: tuple[Indices, ...]
    """For each column, the group of each of its codes."""
    splits: tuple[Mask, ...]
    """For each column, the codes on one side of the cut in two that shows the interaction best.
    Those of an ordered column are a run."""
    evidence: float
    """At least −ln p, after allowing for the number of sets tried."""

    def conjunctions(self) -> Iterator[tuple[tuple[int, Mask], ...]]:
        """Every subset of the splits, as (column, codes), the longest first. A sum of these, or a
        list in this order, can give each side of the cuts a value of its own.
        """
        sides = list(zip(self.columns, self.splits, strict=True))
        for size in range(len(sides), 0, -1):
            yield from combinations(sides, size)


class InteractionScan(NamedTuple):
    found: tuple[Interaction, ...]
    """The strongest first."""
    notices: tuple[str, ...]
    """What the budget or the deadline left out, in sentences for the user."""


def scan_interactions(
    codes: NDArray[Any],
    ordered: Sequence[bool] | Mask,
    residuals: Floats,
    weights: Floats | None = None,
    *,
    most_columns: int = 3,
    budget: float = BUDGET,
    deadline: Deadline = NEVER,
) -> InteractionScan:
    """Scan the sets of 2 to `most_columns` columns. Nothing in it is random.

    Args:
        codes: Shape (columns, rows); bin codes, from 0. The masks of a column in the result end
            at its highest code here.
        ordered: For each column, whether its codes are in order.
        residuals: Shape (rows,) or (rows, outputs); the target less what a model predicts, or the
            target itself. Of several outputs, the two main directions are scanned.
        weights: How many rows each stands for.
        most_columns: Sets of more than three are scanned only where they are few.
        budget: Where it is too small, fewer rows are scored, and then only the columns that say
            most on their own.
    """
    weights = np.ones(codes.shape[1]) if weights is None else weights
    groups = [_grouped(each, weights) for each in codes]
    found: dict[tuple[int, ...], Interaction] = {}
    covered: dict[int, int] = {}
    usable = sum(bool(each.any()) for each in groups)
    for direction in _directions(residuals, weights) if usable > 1 else ():
        scanner = _Scanner(codes, groups, direction, weights)
        for size in range(2, min(most_columns, usable) + 1):
            sets, reached = scanner.best_sets(size, budget, deadline)
            covered[size] = min(covered.get(size, reached), reached)
            for columns, evidence, cells in scanner.confirmed(sets, math.comb(reached, size)):
                own = tuple(groups[at] for at in columns)
                sides = _best_sides(cells, [ordered[at] for at in columns])
                splits = tuple(side[each] for side, each in zip(sides, own, strict=True))
                found.setdefault(columns, Interaction(columns, own, splits, evidence))
    notices = tuple(
        f"Of the {usable:,} columns, the {_NAMES[size]} of only {count:,} were scanned for "
        "interactions: those that say most on their own."
        for size, count in covered.items()
        if size in _NAMES and count < usable
    )
    return InteractionScan(tuple(sorted(found.values(), key=lambda each: -each.evidence)), notices)


def _grouped(codes: NDArray[Any], weights: Floats) -> Indices:
    """The group of each code: its own if there are few, or else its quartile."""
    sizes = np.bincount(codes, weights)
    keys = np.cumsum(sizes > 0)
    if keys[-1] > _GROUPS:
        keys = (_GROUPS * (np.cumsum(sizes) - sizes / 2) / sizes.sum()).astype(np.int64)
    return np.maximum(np.unique(keys[sizes > 0]).searchsorted(keys, "right") - 1, 0)


def _directions(residuals: Floats, weights: Floats) -> list[Floats]:
    """Each with a mean of 0 and a variance of 1."""
    centred = residuals.reshape(len(weights), -1).astype(np.float64)
    centred -= weights @ centred / weights.sum()
    variances, axes = np.linalg.eigh((centred.T * weights) @ centred / weights.sum())
    main = [at for at in np.argsort(-variances)[:2] if variances[at] > 1e-9 * variances[-1] + 1e-24]
    return [centred @ axes[:, at] / math.sqrt(variances[at]) for at in main]


class _Cells(NamedTuple):
    """Sums over the rows of each cell of a set, with an axis for each column."""

    residuals: Floats
    weights: Floats


class _Bits(NamedTuple):
    """Rows sorted by their residual, so that those of one word can share a value."""

    rows: Words
    """Shape (groups of all columns, words)."""
    starts: Indices
    """Shape (columns + 1,); each column's first group."""
    values: NDArray[np.int32]
    """Shape (words,); the mean residual, as a whole number."""
    variance: float
    """Of the rows' values."""


class _Scanner:
    """Takes what it has found out of the residuals, so that no larger set scores by it."""

    def __init__(
        self, codes: NDArray[Any], groups: list[Indices], residuals: Floats, weights: Floats
    ) -> None:
        self._residuals, self._weights = residuals, weights
        self._sizes = np.array([each.max() + 1 for each in groups])
        pairs = zip(groups, codes, strict=True)
        self._groups = np.array([group.astype(np.uint8)[each] for group, each in pairs])
        usable = np.flatnonzero(self._sizes > 1)
        alone = np.array([self._evidence((at,))[0] for at in usable.tolist()])
        self._columns = usable[np.argsort(-alone, kind="stable")]
        for column in self._columns[: np.count_nonzero(alone > 1)]:
            self._explain((column,))

    def best_sets(self, size: int, budget: float, deadline: Deadline) -> tuple[list[Any], int]:
        """The sets that score best, and the number of columns whose sets were all scored."""
        budget *= 1 if size in _NAMES else _SHARE_FOR_LARGER
        groups, rows = self._sizes[self._columns].mean(), len(self._weights)
        cells = groups ** (size - 1) * (groups - 1)
        counts = np.arange(size, len(self._columns) + 1)
        sets = np.array([math.comb(count, size) for count in counts], float)
        words = budget / (cells * sets) - _COST_OF_A_CELL
        rows = min(rows, int(np.clip(64 * words[-1], _FEWEST_ROWS, _MOST_ROWS)))
        count = int(counts[words >= rows // 64].max(initial=0))
        if not count or deadline.passed or (size not in _NAMES and count < counts[-1]):
            return [], 0
        bits = self._bits(self._columns[:count], rows)
        # A set is its last column and the others. All the sets of the first columns come first.
        others = (
            (last, *rest)
            for last in range(size - 1, count)
            for rest in combinations(range(last), size - 2)
        )
        batch = max(1, int(_WORK_A_CALL / (count * cells * len(bits.values))))
        room = np.empty((_GROUPS ** (size - 1), len(bits.values)), np.uint64)
        best: list[tuple[float, list[int]]] = []
        while stems := list(islice(others, batch)):
            if deadline.passed:
                count = stems[0][0]
                break
            members, scores = np.column_stack([stems, [0] * len(stems)]), np.zeros(len(stems))
            _score(bits, members, room, np.empty((2, len(room)), np.int64), scores)
            top = np.argsort(-scores, kind="stable")[:_TESTED]
            best += [(scores[at], members[at].tolist()) for at in top if scores[at] > 0]
        best = sorted(best, reverse=True)[:_TESTED]
        return [tuple(sorted(self._columns[members].tolist())) for _, members in best], count

    def confirmed(
        self, sets: list[tuple[int, ...]], tried: int
    ) -> Iterator[tuple[tuple[int, ...], float, _Cells]]:
        for columns in sets:
            evidence, cells = self._evidence(columns)
            if evidence > math.log(tried) + _MARGIN:
                self._explain(columns)
                yield columns, evidence - math.log(tried), cells

    def _bits(self, columns: Indices, count: int) -> _Bits:
        """`count` rows, evenly spread over the residuals. A few rows take eight words still."""
        values = self._residuals * self._weights
        spread = np.linspace(0, len(values) - 1, count).astype(np.intp)
        rows = np.argsort(values, kind="stable")[spread]
        words = np.arange(count) // min(64, -(-count // 8))
        places = 64 * words + np.arange(count) - words.searchsorted(words)
        means = np.bincount(words, values[rows] - values[rows].mean()) / np.bincount(words)
        whole = np.rint(means * 1000 / (np.abs(means).max() + 1e-300)).astype(np.int32)
        groups = np.full((len(columns), 64 * len(whole)), _GROUPS, np.uint8)
        groups[:, places] = self._groups[np.ix_(columns, rows)]
        each = np.stack([pack(groups == group) for group in range(_GROUPS)], axis=1)
        used = np.arange(_GROUPS) < self._sizes[columns, None]
        starts = np.concatenate([[0], np.cumsum(self._sizes[columns])])
        return _Bits(each[used], starts, whole, float(whole[words].var()) + 1e-9)

    def _cells(self, columns: tuple[int, ...]) -> tuple[Indices, _Cells]:
        """Each row's cell, and their sums."""
        shape = self._sizes[list(columns)]
        cell = np.ravel_multi_index(tuple(self._groups[list(columns)]), tuple(shape))
        sums = (
            np.bincount(cell, each, shape.prod()).astype(float).reshape(shape)
            for each in (self._weights * self._residuals, self._weights)
        )
        return cell, _Cells(*sums)

    def _explain(self, columns: tuple[int, ...]) -> None:
        cell, (sums, weights) = self._cells(columns)
        self._residuals = self._residuals - (sums / (weights + 1e-12)).ravel()[cell]

    def _evidence(self, columns: tuple[int, ...]) -> tuple[float, _Cells]:
        """Against chance, of what is left in the cells when each subset has taken its part."""
        cell, (sums, weights) = self._cells(columns)
        for axis in list(range(sums.ndim)) * (8 if sums.ndim > 1 else 1):
            along = weights.sum(axis, keepdims=True) + 1e-12
            sums = sums - weights * sums.sum(axis, keepdims=True) / along
        squares = np.bincount(cell, self._weights * self._residuals**2, sums.size)
        # Either variance alone flatters a small cell, where the residuals are skewed.
        variances = np.maximum(squares, weights.ravel() * squares.sum() / weights.sum())
        statistic = float((sums.ravel() ** 2 / (variances + 1e-9)).sum())
        freedom = float(np.prod(np.array(sums.shape) - 1))
        return _surprise(statistic, freedom), _Cells(sums, weights)


def _best_sides(cells: _Cells, ordered: list[bool]) -> list[Mask]:
    """For each column in turn, the cut of its groups in two that keeps most of the statistic."""
    sides = []
    for axis, size in enumerate(cells.weights.shape):
        offers = [np.array(each) for each in product([False, True], repeat=size)][1:-1]
        if ordered[axis]:
            offers = [each for each in offers if np.ptp(np.flatnonzero(each)) < each.sum()]
        merged = [
            _Cells(
                *(np.moveaxis(np.tensordot([side, ~side], x, (1, axis)), 0, axis) for x in cells)
            )
            for side in offers
        ]
        best = int(np.argmax([(sums**2 / (weights + 1)).sum() for sums, weights in merged]))
        cells = merged[best]
        sides.append(offers[best])
    return sides


@kernel
def _surprise(statistic: float, freedom: float) -> float:
    """Chernoff's bound on −ln p of a chi-squared."""
    ratio = max(statistic / freedom, 1.0)
    return freedom * (ratio - 1 - np.log(ratio)) / 2


@kernel
def _score(bits: _Bits, members: Indices, room: Words, rest: Indices, scores: Floats) -> None:
    """Write into the last place of each row of `members` the column that completes it best.

    That is one before the row's first column, and after all its others.
    """
    for stem in range(len(members)):
        own, cells = members[stem], _fill_cells(bits, members[stem], room)
        for cell in range(cells):
            rest[0, cell], rest[1, cell] = _count(room[cell], room[cell], bits.values)
        for column in range(own[-2] + 1 if len(own) > 2 else 0, own[0]):
            statistic, freedom = 0.0, 0
            for cell in range(cells):
                left, left_sum = rest[0, cell], rest[1, cell]
                if not left:
                    continue
                statistic -= left_sum * left_sum / (left + 1)
                for group in range(bits.starts[column] + 1, bits.starts[column + 1]):
                    count, total = _count(room[cell], bits.rows[group], bits.values)
                    statistic += total * total / (count + 1)
                    left, left_sum, freedom = left - count, left_sum - total, freedom + (count > 0)
                statistic += left_sum * left_sum / (left + 1)
            score = _surprise(statistic / bits.variance, max(float(freedom), 1.0))
            if score > scores[stem]:
                scores[stem], own[-1] = score, column


@kernel(inline=True)
def _fill_cells(bits: _Bits, members: Indices, room: Words) -> int:
    """The rows of each cell of all the `members` but the last. Returns the number of cells."""
    cells = 1
    room[0] = ~np.uint64(0)
    for column in members[:-1]:
        first, size = bits.starts[column], bits.starts[column + 1] - bits.starts[column]
        for cell in range(cells * size - 1, -1, -1):
            for word in range(len(bits.values)):
                room[cell, word] = room[cell // size, word] & bits.rows[first + cell % size, word]
        cells *= size
    return cells


@kernel(inline=True)
def _count(some: Words, others: Words, values: NDArray[np.int32]) -> tuple[int, int]:
    """The rows that are in both sets, and the sum of their values."""
    count = total = 0
    for word in range(len(values)):
        ones = popcount(some[word] & others[word])
        count += ones
        total += ones * values[word]
    return count, total
