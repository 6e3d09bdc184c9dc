"""The default search beside RUNC-M and SHD, with every count checked."""

import argparse
import shutil
import statistics
import tempfile
from pathlib import Path

from benchmarks.environment import data_folder
from benchmarks.known_counts import MATRICES, TABLES
from benchmarks.running import check, least, parsimon, print_header, print_row, run
from benchmarks.wide_matrices import WIDE

REPEATS = 3
LEAST_PEER_SECONDS = 0.05
HIGHEST_RATIO = 50


def peer_time(count: int, command: list[object], cap: float | None) -> float | None:
    """Both peers print the count first."""
    finished = run(*command, cap=cap)
    if finished:
        check(str(command), int(finished.output.split()[0]), count)
    return finished.seconds if finished else None


def peer_times(count: int, file: Path, runcm: Path, shd: Path, cap: float) -> list[float | None]:
    """RUNC-M, then SHD in its two modes. Each is stopped once it is well behind one before it.

    The best of three is taken for each that comes within half as much again as the fastest.
    """
    commands: list[list[object]] = [[runcm, file], [shd, 0, file], [shd, "D", file]]
    times: list[float | None] = []
    for command in commands:
        fastest = least(times)
        times.append(peer_time(count, command, cap if fastest is None else max(1, 1.5 * fastest)))
    for index, seconds in enumerate(times):
        if seconds is not None and seconds < 1.5 * (least(times) or 0):
            again = (peer_time(count, commands[index], None) for _ in range(REPEATS - 1))
            times[index] = least([seconds, *again])
    return times


def our_time(file: Path, *options: object, repeats: int = REPEATS) -> tuple[int, float, float]:
    """The count, the best `search_seconds`, and the best time of the whole process."""
    runs = [parsimon("hitting-sets", file, "--count", *options) for _ in range(repeats)]
    searches = (each.json["search_seconds"] for each in runs)
    return runs[0].json["count"], min(searches), min(each.seconds for each in runs)


def counting(files: dict[str, Path], runcm: Path, shd: Path, cap: float) -> None:
    print_header("Matrix", "Sets", "RUNC-M", "SHD", "Our search", "Our command", "Ratio")
    searches, commands = [], []
    for name, file in files.items():
        count, ours, process = our_time(file, "--jobs", 1)
        check(f"parsimon on {name}", count, MATRICES.get(name, count))
        by_runcm, *by_shd = peer_times(count, file, runcm, shd, cap)
        peer = least([by_runcm, *by_shd])
        assert peer, f"no peer finished {name}"
        if peer >= LEAST_PEER_SECONDS:
            searches.append(min(peer / ours, HIGHEST_RATIO))
            commands.append(peer / process)
        others = ("slower" if each is None else f"{each:.3g}" for each in (by_runcm, least(by_shd)))
        print_row(
            name, f"{count:,}", *others, f"{ours:.3g}", f"{process:.2f}", f"{peer / ours:.1f}"
        )
    search, command = map(statistics.geometric_mean, (searches, commands))
    print(
        f"\nGeometric mean of {len(searches)}: the search {search:.1f}, the command {command:.2f}"
    )


def published_files(folder: Path) -> dict[str, Path]:
    """RUNC-M tells the format by the suffix."""
    return {
        name: Path(shutil.copy(data_folder() / f"matrices/{name}.dat", folder / f"{name}.hg"))
        for name in MATRICES
    }


def wide_files(folder: Path) -> dict[str, Path]:
    files = {name: folder / f"wide-{at}.hg" for at, name in enumerate(WIDE)}
    for name, file in files.items():
        file.write_text("".join(f"{' '.join(map(str, each))}\n" for each in WIDE[name]()))
    return files


def two_cores() -> None:
    """The best of seven each, taken in turn: a shared machine's speed drifts."""
    file = data_folder() / "matrices/random-100x100-p50.dat"
    runs = [our_time(file, "--jobs", jobs, repeats=1)[1] for jobs in (1, 2) * 7]
    one, two = min(runs[::2]), min(runs[1::2])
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runcm", type=Path, required=True, help="the RUNC-M program")
    parser.add_argument("--shd", type=Path, required=True, help="the SHD program")
    parser.add_argument("--cap", type=float, default=30, help="seconds allowed to a peer")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, small = Path(name), data_folder() / "matrices/zoo.dat"
        parsimon("hitting-sets", small, "--out", folder / "sets.txt")  # compile
        for files in (published_files(folder), wide_files(folder)):
            counting(files, arguments.runcm, arguments.shd, arguments.cap)
        two_cores()
        writing(arguments.shd, folder)


if __name__ == "__main__":
    main()
