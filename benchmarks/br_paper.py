"""Table 1 and Figure 1 of the BR paper on our BR, LEX and CT-EXT, and at other densities."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.environment import data_folder
from benchmarks.known_counts import TABLES
from benchmarks.running import check, print_header, print_row, shown
from parsimon import read_table
from parsimon.data.encoding import encode_table
from parsimon.jit.bits import Words, pack
from parsimon.report.figures import new_figure, save_figure
from parsimon.testors.api import hitting_sets_of
from parsimon.testors.matrix.basic_matrix import basic_matrix

METHODS = {"ct-ext": "CT-EXT", "lex": "LEX", "br": "BR", "auto": "Default"}
DENSITIES = (0.1, 0.3, 0.5, 0.7, 0.9)
FEATURES = range(15, 76, 10)

Times = dict[str, float | None]


def random_matrix(rows: int, columns: int, density: float) -> Words:
    flags = np.random.default_rng(0).random((rows, columns)) < density
    return pack(flags[flags.any(axis=1)])


def race(rows: Words, columns: int, cap: float, methods: list[str]) -> tuple[int | None, Times]:
    """The count, which all that finish must agree on, and each method's time on one core."""
    times: Times = dict.fromkeys(METHODS)
    count = None
    for method in methods:
        found = hitting_sets_of(rows, range(columns), method=method, n_jobs=1, time_limit=cap)
        summary = found.summary(details=False)
        if summary.complete:
            check(method, summary.count, summary.count if count is None else count)
            count, times[method] = summary.count, summary.search_seconds
    return count, times


def print_race(name: str, count: int | None, times: Times, cap: float) -> None:
    def against_br(method: str) -> str:
        seconds, by_br = times[method], times["br"]
        if by_br is None:
            return ""
        return f"over {cap / by_br:.1f}" if seconds is None else f"{seconds / by_br:.1f}"

    cells = [shown(times[method], cap) for method in METHODS]
    print_row(name, f"{count:,}" if count else "", *cells, against_br("lex"), against_br("ct-ext"))


def print_race_header(first: str) -> None:
    print_header(first, "Testors", *METHODS.values(), "LEX / BR", "CT-EXT / BR")


def table_1(cap: float) -> None:
    print_race_header("Matrix")
    for name, (_, columns, expected) in TABLES.items():
        table = encode_table(read_table(data_folder() / f"tables/{name}.csv"), strict=True)
        count, times = race(basic_matrix(table).rows, columns, cap, list(METHODS))
        check(name, count, expected)
        print_race(name, count, times, cap)
    for rows, columns in ((150, 70), (100, 100)):
        count, times = race(random_matrix(rows, columns, 0.5), columns, cap, list(METHODS))
        print_race(f"random {rows} × {columns}", count, times, cap)


def curves(density: float, cap: float) -> dict[str, dict[int, float]]:
    """Seconds by method and features, on 50 rows. A method that meets the cap goes no further."""
    seconds: dict[str, dict[int, float]] = {method: {} for method in METHODS}
    running, last = list(METHODS), None
    for columns in FEATURES:
        count, times = race(random_matrix(50, columns, density), columns, cap, running)
        running = [method for method in running if times[method] is not None]
        for method in running:
            seconds[method][columns] = times[method] or 0
        if len(running) == len(METHODS):
            last = f"{density}, {columns}", count, times
    if last:
        print_race(*last, cap)
    return seconds


def figure_1(cap: float, path: Path) -> None:
    print("\nThe widest matrix of 50 rows that every method finished:")
    print_race_header("Density, features")
    with new_figure(1, len(DENSITIES), size=(10, 3), sharey=True) as (figure, panels):
        for density, axes in zip(DENSITIES, panels, strict=True):
            for method, seconds in curves(density, cap).items():
                axes.plot(list(seconds), list(seconds.values()), "o-", label=METHODS[method], ms=3)
            axes.set(title=f"Density {density}", xlabel="Features", yscale="log", xlim=(12, 78))
        panels[0].set_ylabel("Seconds")
        panels[-1].legend()
    save_figure(figure, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cap", type=float, default=15, help="seconds for a run of the table")
    parser.add_argument("--figure-cap", type=float, default=5, help="and for one of the figure")
    parser.add_argument("--figure", type=Path, default=Path("docs/images/published-methods.png"))
    arguments = parser.parse_args()
    table_1(arguments.cap)
    figure_1(arguments.figure_cap, arguments.figure)


if __name__ == "__main__":
    main()
