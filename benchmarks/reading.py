"""Time and peak memory of reading generated files, beside pandas, with the cells checked equal."""

import argparse
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from parsimon.data.table import NumericColumn
from parsimon.io.families import read_family
from parsimon.io.reading import read_table


class Case(NamedTuple):
    cells: str
    rows: int
    columns: int
    form: dict[str, Any]
    """Keywords of both `to_csv` and `read_csv`."""


CASES = [
    Case("categories", 100_000, 20, {}),
    Case("categories", 1_000_000, 20, {}),
    Case("categories, quoted", 100_000, 20, {"quoting": 1}),
    Case("decimals", 100_000, 20, {}),
    Case("decimals", 1_000_000, 20, {}),
    Case("decimals, with commas", 100_000, 20, {"sep": ";", "decimal": ","}),
    Case("bits", 100, 5_000, {}),
    Case("categories", 100, 5_000, {}),
    Case("decimals", 100, 5_000, {}),
]


def write_case(case: Case, path: Path) -> None:
    random, shape = np.random.default_rng(0), (case.rows, case.columns)
    if case.cells.startswith("categories"):
        cells: Any = np.array(["red", "green", "blue", "grey"], object)[
            random.integers(0, 4, shape)
        ]
    elif case.cells.startswith("decimals"):
        cells = random.normal(50, 20, shape).round(4)
    else:
        cells = random.integers(0, 2, shape)
    frame = (
        pd.DataFrame(cells).add_prefix("f").assign(label=random.choice(["yes", "no"], case.rows))
    )
    frame.to_csv(path, index=False, **case.form)


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def measure(case: Case, path: Path) -> tuple[float, float, float]:
    """Our seconds, our peak memory, and the seconds of pandas."""
    start = time.perf_counter()
    table = read_table(path)
    ours, memory = time.perf_counter() - start, peak_megabytes()
    start = time.perf_counter()
    frame = pd.read_csv(path, **case.form)
    theirs = time.perf_counter() - start
    for column in table.features:
        cells = column.values if isinstance(column, NumericColumn) else column.texts()
        if not np.array_equal(cells, frame[column.name].to_numpy()):
            raise SystemExit(f"The readers disagree on {column.name} of {case}.")
    return ours, memory, theirs


def in_fresh_process(function: Any, *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def family_seconds(path: Path) -> float:
    """The time to read a million items, 16 to a set."""
    np.savetxt(path, np.random.default_rng(0).integers(0, 200, (62_500, 16)), "%d")
    start = time.perf_counter()
    read_family(path)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="Keep the generated files here between runs.")
    folder = parser.parse_args().folder
    print("| Cells | Shape | File, MB | Seconds | pandas, seconds | Peak memory, MB |")
    print("|---|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as temporary:
        for case in CASES:
            path = Path(folder or temporary) / f"{case.cells} {case.rows}.csv"
            if not path.exists():
                in_fresh_process(write_case, case, path)
            ours, memory, theirs = in_fresh_process(measure, case, path)
            print(
                f"| {case.cells} | {case.rows:,} × {case.columns:,} | "
                f"{path.stat().st_size / 1e6:.0f} | {ours:.2f} | {theirs:.2f} | {memory:.0f} |"
            )
        print(f"A family of a million items: {family_seconds(Path(temporary) / 'sets.txt'):.2f} s")


if __name__ == "__main__":
    main()
