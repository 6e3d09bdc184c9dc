"""Sweep the shape of a table, to find where the time for small sets jumps. Name the parts to run.

width   Keys of up to 3 columns beside a NumPy loop, from 50 to 1,000 columns.
shapes  Keys and testors of up to 3 columns, by rows, columns and values.
"""

import sys
import time
from itertools import combinations, product

import numpy as np

from benchmarks.running import check, print_header, print_row, shown
from parsimon import minimal_keys, typical_testors
from parsimon.testors.result import MinimalSets

CAP = 3
ROWS, COLUMNS, VALUES = (200, 2_000, 20_000), (20, 100, 400), (2, 10, 300)


def by_numpy(cells: np.ndarray) -> int:
    """A key needs two of the even columns, and a third that parts the rows which those leave."""
    keys = 0
    for a, b in combinations(range(0, len(cells), 2), 2):
        order = np.argsort(both := cells[a] * 10_000 + cells[b])
        both, ties = both[order], []
        while len(at := np.flatnonzero(both[len(ties) + 1 :] == both[: -len(ties) - 1])):
            ties.append((order[at], order[at + len(ties) + 1]))
        one, other = np.concatenate(ties, axis=1)
        parts = (cells[:, one] != cells[:, other]).all(axis=1)
        keys += int(parts[1::2].sum() + parts[b + 2 :: 2].sum())
    return keys


def width() -> None:
    """5,000 rows. Every other column has decimals, and the rest have five values."""
    print_header("Columns", "Keys", "NumPy", "parsimon", "Ratio")
    for columns in (50, 100, 200, 500, 1000):
        random, cells = np.random.default_rng(0), np.empty((columns, 5000), np.int64)
        cells[0::2] = (100 * random.normal(size=(columns // 2, 5000))).round() + 1000
        cells[1::2] = random.integers(0, 5, (columns // 2, 5000))
        began = time.process_time()
        expected, middle = by_numpy(cells), time.process_time()
        count = minimal_keys(cells.T, max_size=3, n_jobs=1).count()
        theirs, ours = middle - began, time.process_time() - middle
        check("parsimon", count, expected)
        print_row(columns, f"{count:,}", f"{theirs:.3g}", f"{ours:.3g}", f"{theirs / ours:.1f}")


def seconds_of(found: MinimalSets) -> str:
    began = time.process_time()
    complete = found.summary(details=False).complete
    return shown(time.process_time() - began if complete else None, CAP)


def shapes() -> None:
    print_header("Rows", "Columns", "Values", "Keys", "Testors", "Testors, 2% missing")
    search = {"max_size": 3, "n_jobs": 1, "time_limit": CAP}
    for rows, columns, values in product(ROWS, COLUMNS, VALUES):
        random = np.random.default_rng(0)
        cells, labels = random.integers(0, values, (rows, columns)), random.integers(0, 2, rows)
        gapped = np.where(random.random(cells.shape) < 0.02, np.nan, cells)
        found = (
            minimal_keys(cells, **search),
            typical_testors(cells, labels, strict=True, **search),
            typical_testors(gapped, labels, strict=True, missing="ignore", **search),
        )
        print_row(f"{rows:,}", columns, values, *map(seconds_of, found))


PARTS = {"width": width, "shapes": shapes}

if __name__ == "__main__":
    minimal_keys(np.random.default_rng(0).integers(0, 400, (6000, 100)), max_size=3).count()
    for part in sys.argv[1:] or PARTS:
        if part not in PARTS:
            raise SystemExit(__doc__)
        PARTS[part]()
