"""A copy of the compiler with a few small kernels, to be run, upgraded and damaged."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import parsimon

FILES = {
    "toy/__init__.py": "",
    "toy/places.py": "BUNDLES, SETS = 0, 1",
    "toy/records.py": """
from collections import namedtuple
Span = namedtuple("Span", "low high")
""",
    "toy/inner.py": """
from parsimon.jit.kernel import kernel
from parsimon.toy.places import SETS

@kernel(inline=True)
def place():
    return SETS

@kernel(inline=True)
def add_sets(totals, sets):
    totals[place()] += sets
""",
    "toy/outer.py": """
from parsimon.jit.kernel import kernel
from parsimon.toy.inner import add_sets

@kernel
def search(totals):
    add_sets(totals, 433)
""",
    "toy/other.py": """
import numpy as np
from parsimon.jit.kernel import kernel

@kernel(allocates=True)
def width(span):
    return np.full(1, span.high - span.low)
""",
    "toy/warm_up.py": """
from parsimon.jit.warm_ups import warm_up

@warm_up("toy")
def count():
    import numpy as np
    from parsimon.toy.outer import search
    from parsimon.toy.places import SETS
    totals = np.zeros(2, np.int64)
    search(totals)
    return int(totals[SETS])

@warm_up("toy")
def measure():
    from parsimon.toy.other import width
    from parsimon.toy.records import Span
    return int(width(Span(low=2, high=7))[0])
""",
}

PROGRAM = """
import json, sys
from numba.core import event
from parsimon.toy.warm_up import count, measure

with event.install_recorder("numba:compile") as recorder:
    answers = [count.run(), measure.run()]
functions = [each.data["dispatcher"].py_func for _, each in recorder.buffer]
compiled = {each.__name__ for each in functions if each.__module__.startswith("parsimon")}
print(json.dumps([answers, sorted(compiled - {"place"}), "numba.np.linalg" in sys.modules]))
"""


class SmallPackage:
    def __init__(self, folder):
        self.source, self.cache = folder / "parsimon", folder / "cache"
        real = Path(parsimon.__file__).parent
        shutil.copytree(real / "jit", self.source / "jit", ignore=lambda *_: ["__pycache__"])
        shutil.copy(real / "deadline.py", self.source)
        (self.source / "toy").mkdir()
        for name, text in (FILES | {"__init__.py": ""}).items():
            (self.source / name).write_text(text)

    def edit(self, name, old, new):
        (self.source / name).write_text((self.source / name).read_text().replace(old, new))

    def run(self, cores=1, **settings):
        """Checks the answers, and returns the names of the kernels that the process compiled."""
        settings = {"NUMBA_CACHE_DIR": str(self.cache), "NUMBA_NUM_THREADS": str(cores)} | settings
        done = subprocess.run(
            [sys.executable, "-c", PROGRAM],
            cwd=self.source.parent,
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | settings,
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stderr) == (0, "")
        answers, compiled, self.readied_compiler = json.loads(done.stdout)
        assert answers == [433, 5]
        return compiled

    def entries(self, pattern="*"):
        return sorted(self.cache.glob(f"parsimon/kernels/*/{pattern}"))
