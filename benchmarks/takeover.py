"""Time `parsimon takeover figures`, first with nothing compiled and then from the cache.

With a folder as its argument, it also leaves small copies of the figures there, for the docs.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image


def seconds_to_draw(folder: Path) -> float:
    command = [sys.executable, "-m", "parsimon", "takeover", "figures", "--out", str(folder)]
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(folder / "cache")}
    started = time.perf_counter()
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    with TemporaryDirectory() as name:
        for state in ("first run, with compilation", "later runs"):
            print(f"Six figures, {state}: {seconds_to_draw(Path(name)):.1f} s")
        if len(sys.argv) > 1:
            for path in Path(name).glob("*.png"):
                small = Image.open(path).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE)
                small.save(Path(sys.argv[1], f"takeover-{path.name}"), optimize=True)


if __name__ == "__main__":
    main()
