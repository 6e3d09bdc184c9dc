"""A tall table and a wide one."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.running import check, parsimon


def write_tall(path: Path) -> None:
    random = np.random.default_rng(0)
    cells = random.integers(0, 4, (1_000_000, 20), np.int8)
    frame = pd.DataFrame(np.array(list("pqrs"), object)[cells]).add_prefix("c")
    frame["class"] = random.integers(0, 2, (4,) * 5)[tuple(cells[:, 2::4].T)]
    frame.to_csv(path, index=False)


def check_tall(path: Path, sets: Path) -> int:
    """Each set must be a testor, and no longer one without any member, by pandas."""
    frame = pd.read_csv(path, dtype="category").apply(lambda column: column.cat.codes)

    def separates(names: list[str]) -> bool:
        key = frame[names].to_numpy(np.int64) @ 4 ** np.arange(len(names))
        return pd.Series(key).nunique() == pd.Series(2 * key + frame["class"]).nunique()

    testors = [line.split() for line in sets.read_text().splitlines()]
    for names in testors:
        spare = [name for name in names if separates([each for each in names if each != name])]
        check(" ".join(names), (separates(names), spare), (True, []))
    return len(testors)


def tall(folder: Path) -> None:
    path, sets = folder / "tall.csv", folder / "sets.txt"
    with ProcessPoolExecutor(1) as other:  # a child starts with its parent's peak memory
        other.submit(write_tall, path).result()
        parsimon("testors", path, "--out", sets)  # compile
        found = parsimon("testors", path, "--out", sets)
        check("the shortest", found.json["shortest"], [["c2", "c6", "c10", "c14", "c18"]])
        testors = other.submit(check_tall, path, sets).result()
    print(
        f"\n1,000,000 x 20: {testors} testors in {found.seconds:.1f} s and "
        f"{found.megabytes:.0f} MB (whole process)."
    )


def wide(folder: Path) -> None:
    cells = np.random.default_rng(0).integers(0, 2, (100, 5_000))
    frame = pd.DataFrame(cells).add_prefix("g")
    frame["class"] = cells[:, [700, 2_500, 4_900]].sum(axis=1) % 2
    frame.to_csv(folder / "wide.csv", index=False)
    small = parsimon("testors", folder / "wide.csv", "--max-size", 1)
    found = parsimon("testors", folder / "wide.csv", "--max-size", 3)
    check("the wide table", found.json["shortest"], [["g700", "g2500", "g4900"]])
    print(
        f"100 x 5,000, --max-size 3: {found.json['search_seconds']:.1f} s of search, "
        f"{found.megabytes:.0f} MB ({small.megabytes:.0f} MB with --max-size 1)."
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        wide(Path(name))
        tall(Path(name))


if __name__ == "__main__":
    main()
