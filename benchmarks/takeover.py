"""Time the experiments, and `parsimon takeover figures` with and without compilation.

With a folder as its argument, it also leaves small copies of the figures there, for the docs.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from parsimon import takeover


def seconds_to_draw(folder: Path) -> float:
    command = [sys.executable, "-m", "parsimon", "takeover", "figures", "--out", str(folder)]
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(folder / "cache")}
    started = time.perf_counter()
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return time.perf_counter() - started


def offspring_per_second(n_jobs: int) -> float:
    started = time.perf_counter()
    simulation = takeover.simulate(rho=0.9, runs=200, n_jobs=n_jobs)
    return simulation.runs * simulation.offspring[-1] / (time.perf_counter() - started)


def main() -> None:
    takeover.simulate(runs=2)  # compiles
    for n_jobs in (1, 2):
        print(f"{n_jobs} at a time: {offspring_per_second(n_jobs):,.0f} offspring a second")
    with TemporaryDirectory() as name:
        for state in ("first run, with compilation", "later runs"):
            print(f"Six figures, {state}: {seconds_to_draw(Path(name)):.1f} s")
        if len(sys.argv) > 1:
            for path in Path(name).glob("*.png"):
                small = Image.open(path).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
                small.save(Path(sys.argv[1], f"takeover-{path.name}"), optimize=True)


if __name__ == "__main__":
    main()
