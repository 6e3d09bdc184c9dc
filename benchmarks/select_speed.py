"""How long selection takes: on promoters beside a full count, and on wide tables.

Every time starts from a table in memory, on one thread, with the kernels compiled.
"""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.environment import data_folder
from parsimon import read_table, select_features, typical_testors
from parsimon.data.table import Table
from parsimon.io.frames import as_table
from parsimon.jit.bits import words_for

_WIDE_COLUMNS = 5_000
_TELLING = (1_700, 3_100, 4_800)
_FUNCTIONS = {"majority": lambda ones: ones >= 2, "parity": lambda ones: ones % 2}


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[Any, float]:
    """The result, and the least time of the repeats."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - started)
    return result, min(times)


def promoters() -> None:
    table = read_table(data_folder() / "tables/promoters.csv")
    costs = {name: 7 * place % 11 + 1 for place, name in enumerate(table.names)}
    every = partial(typical_testors, table, strict=True, n_jobs=1)
    count, counting = timed(lambda: every().count(), repeats=4)
    print(f"promoters, count of all {count:,}: {counting:.3f} s")
    for label, priced in (("smallest", None), ("cheapest", costs)):
        select = partial(select_features, table, strict=True, n_jobs=1, top=10, costs=priced)
        found, seconds = timed(select, repeats=4)
        assert found.optimal
        if priced is None:
            assert tuple(each.features for each in found.best) == every().summary().shortest
        print(f"promoters, 10 {label}: {seconds:.3f} s, 1/{counting / seconds:.0f} of the count")


def wide() -> None:
    X = np.random.default_rng(0).integers(2, size=(100, _WIDE_COLUMNS))
    for label, function in _FUNCTIONS.items():
        y = function(X[:, _TELLING].sum(axis=1))
        table = as_table(X, y)
        found, seconds = timed(partial(select_features, table, n_jobs=1))
        assert found.optimal
        assert found.best[0].features == tuple(f"x{column}" for column in _TELLING)
        packed = int(y.sum() * (len(y) - y.sum())) * 8 * words_for(_WIDE_COLUMNS)
        print(
            f"100 x {_WIDE_COLUMNS:,}, {label} of 3: proven in {seconds:.1f} s; "
            f"{_peak_bytes(table) / 1e6:.1f} MB at most, for a matrix of {packed / 1e6:.1f} MB"
        )


def _peak_bytes(table: Table) -> int:
    """Measured apart, since tracing slows Python. The stacks are full long before the limit."""
    tracemalloc.start()
    select_features(table, n_jobs=1, time_limit=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


if __name__ == "__main__":
    promoters()
    wide()
