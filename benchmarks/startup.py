"""Whole commands beside those of an earlier version: the first run, and runs once compiled."""

import argparse
import io
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.environment import ROOT, data_folder
from benchmarks.known_counts import MATRICES, TABLES
from benchmarks.running import Run, check, print_header, print_row, run

RELEASE = "816d15b"
REPEATS = 7
FIT_SELECTORS = """
import statistics, sys, timeit, parsimon
tables = [parsimon.read_table(each) for each in ["sklearn:wine", *sys.argv[1:]]]
fit = parsimon.TypicalTestorSelector(random_state=0).fit
print(statistics.median([timeit.timeit(lambda: fit(each), number=1) for each in tables][1:]))
"""


class Version(NamedTuple):
    source: Path
    folder: Path
    """For its cache and the files that it writes."""

    def run(self, *arguments: object, cache: str = "cache") -> Run:
        """`{}` in an argument stands for the folder."""
        filled = [str(each).replace("{}", str(self.folder)) for each in arguments]
        return self.python("-m", "parsimon", *filled, "--json", cache=cache)

    def python(self, *arguments: object, cache: str = "cache") -> Run:
        settings = {"PYTHONPATH": str(self.source), "NUMBA_CACHE_DIR": str(self.folder / cache)}
        finished = run(sys.executable, *arguments, environment=os.environ | settings)
        assert finished is not None
        return finished


def source_of(version: str, folder: Path) -> Path:
    """The `src` of a checkout, or of a commit, which is unpacked into `folder`."""
    if Path(version).is_dir():
        return Path(version, "src").absolute()
    archive = subprocess.check_output(["git", "-C", ROOT, "archive", version, "src"])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder / "src"


def in_turn(versions: list[Version], *arguments: object, repeats: int = REPEATS) -> list[list[Run]]:
    """Each version's runs. They take turns, since a shared machine's speed drifts."""
    turns = [[version.run(*arguments) for version in versions] for _ in range(repeats)]
    return [list(runs) for runs in zip(*turns, strict=True)]


def print_times(name: str, old: float, new: float) -> None:
    print_row(name, f"{old:.3g}", f"{new:.3g}", f"{new / old:.2f}")


def first_report(versions: list[Version]) -> None:
    times = []
    for version in versions:
        with tempfile.TemporaryDirectory(dir=version.folder) as empty:
            finished = version.run("report", "sklearn:wine", "--out", "{}/report.html", cache=empty)
        check("The report", finished.json["complete"], True)
        times.append(finished.seconds)
    print_times("`report sklearn:wine`, with an empty cache", *times)


def small_commands(versions: list[Version]) -> None:
    table, matrix = data_folder() / "tables/zoo.csv", data_folder() / "matrices/zoo.dat"
    commands: dict[str, list[object]] = {
        "hitting-sets": [matrix],
        "testors": [table, "--strict"],
        "rules": [table, "--seed", 0, "--out", "{}/model.json"],
        "predict": ["{}/model.json", table],
    }
    for name, arguments in commands.items():
        runs = in_turn(versions, name, *arguments, repeats=1 + REPEATS)
        for each in runs:
            _check_answer(name, each[-1].json)
        print_times(f"`{name}` on zoo", *(min(one.seconds for one in each[1:]) for each in runs))


def _check_answer(command: str, result: Any) -> None:
    if "count" in result:
        check(command, result["count"], TABLES["zoo"][2])
    elif command == "predict":
        check("The accuracy of predict, above 0.9,", result["accuracy"] > 0.9, True)


def engines(versions: list[Version]) -> None:
    """The time that each command gives for its own work, which leaves out starting."""
    for name in ("promoters", "random-50x50-p20", "win-6400"):
        file = data_folder() / f"matrices/{name}.dat"
        runs = in_turn(versions, "hitting-sets", file, "--count", "--jobs", 1)
        for each in runs:
            check(name, each[0].json["count"], MATRICES[name])
        seconds = (min(one.json["search_seconds"] for one in each) for each in runs)
        print_times(f"The search alone, on {name}", *seconds)
    runs = in_turn(versions, "solve", "multiplexer:20", "--seed", 0)
    rates = (min(1e5 * one.json["seconds"] / one.json["trials"] for one in each) for each in runs)
    print_times("100,000 trials of XCS, on the 20-multiplexer", *rates)


def selector(versions: list[Version]) -> None:
    tables = sorted((data_folder() / "classification").glob("*.arff"))
    runs = (each.python("-c", FIT_SELECTORS, *tables) for each in versions)
    print_times("The selector's median fit, on 18 tables", *(float(each.output) for each in runs))


PARTS = {
    "first": first_report,
    "compiled": small_commands,
    "engines": engines,
    "selector": selector,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", default=RELEASE, help="a commit, or the folder of a checkout")
    parser.add_argument("--only", choices=PARTS, action="append", help="by default, every part")
    parser.add_argument("--keep", type=Path, help="a folder in which the caches outlast this run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        old, new = (Path(arguments.keep or temporary).absolute() / name for name in ("old", "new"))
        for folder in (old, new):
            folder.mkdir(parents=True, exist_ok=True)
        versions = [Version(source_of(arguments.against, old), old), Version(ROOT / "src", new)]
        for version in versions:  # as pip does
            run(sys.executable, "-m", "compileall", "-q", version.source)
        print_header("Seconds", "Before", "Now", "Share")
        for name in arguments.only or PARTS:
            PARTS[name](versions)


if __name__ == "__main__":
    main()
