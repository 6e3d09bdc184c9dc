"""Time and peak memory of reading generated files, beside pandas, with the cells checked equal.

Each time is the best of three, each in a fresh process.
"""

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

from parsimon.data.table import NumericColumn
from parsimon.io.families import read_family
from parsimon.io.reading import read_table


class Case(NamedTuple):
    cells: str
    rows: int
    columns: int
    form: dict[str, Any]
    """Keywords of both `to_csv` and `read_csv`."""


RUNS = 3
CASES = [
    Case("categories", 100_000, 20, {}),
    Case("categories", 1_000_000, 20, {}),
    Case("categories, quoted", 100_000, 20, {"quoting": 1}),
    Case("decimals", 100_000, 20, {}),
    Case("decimals", 1_000_000, 20, {}),
    Case("decimals, with commas", 100_000, 20, {"sep": ";", "decimal": ","}),
    Case("bits", 32_000, 15, {}),
    Case("bits", 100, 5_000, {}),
    Case("categories", 100, 5_000, {}),
    Case("decimals", 100, 5_000, {}),
]


def write_case(case: Case, path: Path) -> None:
    import pandas as pd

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


def our_cost(path: Path) -> tuple[float, float]:
    """Seconds, and peak memory."""
    start = time.perf_counter()
    read_table(path)
    return time.perf_counter() - start, peak_megabytes()


def pandas_seconds(case: Case, path: Path) -> float:
    import pandas as pd  # a process that only reads with parsimon does without

    start = time.perf_counter()
    pd.read_csv(path, **case.form)
    return time.perf_counter() - start


def check_equal(case: Case, path: Path) -> None:
    import pandas as pd

    frame = pd.read_csv(path, **case.form)
    for column in read_table(path).features:
        cells = column.values if isinstance(column, NumericColumn) else column.texts()
        if not np.array_equal(cells, frame[column.name].to_numpy()):
            raise SystemExit(f"The readers disagree on {column.name} of {case}.")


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
            in_fresh_process(check_equal, case, path)
            ours, memory = min(in_fresh_process(our_cost, path) for _ in range(RUNS))
            theirs = min(in_fresh_process(pandas_seconds, case, path) for _ in range(RUNS))
            print(
                f"| {case.cells} | {case.rows:,} × {case.columns:,} | "
                f"{path.stat().st_size / 1e6:.0f} | {ours:.3f} | {theirs:.3f} | {memory:.0f} |"
            )
        print(f"A family of a million items: {family_seconds(Path(temporary) / 'sets.txt'):.2f} s")


if __name__ == "__main__":
    main()
