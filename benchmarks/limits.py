"""How far time limits are overrun on awkward shapes, from a table in memory."""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

import parsimon
from benchmarks.running import print_header, print_row
from parsimon.data.table import Table
from parsimon.io.frames import as_table

LIMIT = 5
SHAPES = ((100, 50_000, 2), (500_000, 20, 2), (5000, 20, 500))
JOBS: dict[str, Callable[[Table], Any]] = {
    "testors": lambda table: parsimon.typical_testors(table, time_limit=LIMIT).summary(),
    "select": lambda table: parsimon.select_features(table, time_limit=LIMIT),
    "rules": lambda table: parsimon.XCSClassifier(time_limit=LIMIT).fit(table),
    "scorecard": lambda table: parsimon.ScorecardClassifier(time_limit=LIMIT).fit(table),
    "regression": lambda table: parsimon.XCSRegressor(time_limit=LIMIT).fit(table),
    "report": lambda table: parsimon.make_report(table, time_limit=LIMIT).to_html(),
}


def table_of(rows: int, columns: int, classes: int) -> Table:
    """The class follows three of the columns, with noise."""
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, columns)).round(3)
    ranks = np.argsort(np.argsort(X[:, :3].sum(axis=1) + random.normal(size=rows) / classes))
    return as_table(X, ranks * classes // rows)


def main() -> None:
    warnings.simplefilter("ignore")  # that the answer is partial
    for job in JOBS.values():  # compile and import first
        job(table_of(60, 4, 2))
    print_header(f"Seconds, with a limit of {LIMIT}", *JOBS)
    for shape in SHAPES:
        table, seconds = table_of(*shape), []
        for job in JOBS.values():
            began = time.perf_counter()
            job(table)
            seconds.append(f"{time.perf_counter() - began:.1f}")
        print_row("{:,} × {:,}, {} classes".format(*shape), *seconds)


if __name__ == "__main__":
    main()
