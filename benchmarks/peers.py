"""The default search beside RUNC-M, SHD and our own BR, with every count checked."""

import argparse
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.environment import data_folder
from benchmarks.known_counts import MATRICES, TABLES
from benchmarks.running import check, least, parsimon, print_header, print_row, run, shown
from parsimon import read_table
from parsimon.tables.encoding import encode_table
from parsimon.testors.matrix.basic_matrix import basic_matrix
from parsimon.testors.matrix.objects import distinct_objects

REPEATS = 3
LEAST_PEER_SECONDS = 0.05
HIGHEST_RATIO = 50


def peer_time(name: str, command: list[object], cap: float | None) -> float | None:
    """Both peers print the count first."""
    finished = run(*command, cap=cap)
    if finished:
        check(f"{command[0]} on {name}", int(finished.output.split()[0]), MATRICES[name])
    return finished.seconds if finished else None


def peer_times(name: str, file: Path, runcm: Path, shd: Path, cap: float) -> list[float | None]:
    """RUNC-M, then SHD in its two modes. SHD is stopped once it is past `cap` and RUNC-M's time.

    The best of three is taken for each that comes within half as much again as the fastest.
    """
    commands: list[list[object]] = [[runcm, file], [shd, 0, file], [shd, "D", file]]
    times = [peer_time(name, commands[0], None)]
    times += [peer_time(name, each, max(cap, times[0] or 0)) for each in commands[1:]]
    fastest = least(times) or 0
    for index, seconds in enumerate(times):
        if seconds is not None and seconds < 1.5 * fastest:
            again = (peer_time(name, commands[index], None) for _ in range(REPEATS - 1))
            times[index] = least([seconds, *again])
    return times


def our_time(name: str, *options: object, repeats: int = REPEATS) -> tuple[float | None, float]:
    """The best `search_seconds`, or None if time ran out, and the best time of the process."""
    file = data_folder() / f"matrices/{name}.dat"
    runs = [parsimon("hitting-sets", file, "--count", *options) for _ in range(repeats)]
    complete = [each.json for each in runs if each.json["complete"]]
    for result in complete:
        check(f"parsimon on {name}", result["count"], MATRICES[name])
    return least(each["search_seconds"] for each in complete), min(each.seconds for each in runs)


def counting(runcm: Path, shd: Path, cap: float, folder: Path) -> None:
    print_header("Matrix", "Sets", "RUNC-M", "SHD", "Our BR", "Default", "Whole process", "Ratio")
    ratios, losses = [], []
    for name, count in MATRICES.items():
        file = Path(shutil.copy(data_folder() / f"matrices/{name}.dat", folder / "matrix.hg"))
        by_runcm, *by_shd = peer_times(name, file, runcm, shd, cap)
        by_br, _ = our_time(name, "--jobs", 1, "--method", "br", "--time-limit", cap, repeats=1)
        ours, process = our_time(name, "--jobs", 1)
        peer = least([by_runcm, *by_shd])
        assert ours and peer and by_runcm
        losses.append(ours - peer)
        if peer >= LEAST_PEER_SECONDS:
            ratios.append(min(peer / ours, HIGHEST_RATIO))
        others = shown(by_runcm, 0), shown(least(by_shd), max(cap, by_runcm)), shown(by_br, cap)
        print_row(
            name, f"{count:,}", *others, f"{ours:.3g}", f"{process:.2f}", f"{peer / ours:.1f}"
        )
    print(f"\nGeometric mean of {len(ratios)} ratios: {statistics.geometric_mean(ratios):.1f}")
    print(f"Greatest loss to the better peer: {max(losses):+.3f} s")


def two_cores() -> None:
    """The best of seven each, taken in turn: a shared machine's speed drifts."""
    runs = [our_time("random-100x100-p50", "--jobs", jobs, repeats=1)[0] for jobs in (1, 2) * 7]
    one, two = least(runs[::2]) or 0, least(runs[1::2]) or 0
    print(
        f"random-100x100-p50: {one:.2f} s on one core, {two:.2f} s on two ({one / two:.2f} times)"
    )


def writing(shd: Path, folder: Path) -> None:
    file, out = data_folder() / "matrices/promoters.dat", folder / "sets.txt"

    def lines() -> int:
        with out.open("rb") as written:
            return sum(1 for line in written if line.strip())

    ours = parsimon("hitting-sets", file, "--out", out, "--jobs", 1)
    check("parsimon's file", lines(), TABLES["promoters"][2])
    peers = []
    for mode in (0, "D"):
        if finished := run(shd, mode, file, out, cap=least(peers)):
            check("SHD's file", lines(), TABLES["promoters"][2])
            peers.append(finished.seconds)
    print(
        f"Writing promoters, whole process on one core: {ours.seconds:.1f} s in "
        f"{ours.megabytes:.0f} MB; SHD {min(peers):.1f} s"
    )


def pair_rate() -> None:
    table = read_table(data_folder() / "tables/adult.csv")
    for strict in (True, False):
        encoded = encode_table(table, strict=strict)
        seconds = best_of(lambda encoded=encoded: basic_matrix(encoded, n_jobs=1))
        pairs = distinct_objects(encoded)[0].pairs_before[-1] / 1e6
        print(
            f"Basic matrix of adult, strict={strict}: {pairs:.0f} million distinct pairs in "
            f"{seconds:.2f} s on one core ({pairs / seconds:.0f} million a second)"
        )


def best_of(work: Callable[[], object]) -> float:
    def once() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return min(once() for _ in range(REPEATS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runcm", type=Path, required=True, help="the RUNC-M program")
    parser.add_argument("--shd", type=Path, required=True, help="the SHD program")
    parser.add_argument("--cap", type=float, default=5, help="seconds allowed to the slower ones")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, small = Path(name), data_folder() / "matrices/zoo.dat"
        for method in ("auto", "br"):  # compile
            parsimon("hitting-sets", small, "--method", method, "--out", folder / "sets.txt")
        counting(arguments.runcm, arguments.shd, arguments.cap, folder)
        two_cores()
        writing(arguments.shd, folder)
    pair_rate()


if __name__ == "__main__":
    main()
