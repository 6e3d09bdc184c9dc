import subprocess
import sys

COMMANDS = """
rules sklearn:wine --max-tests 1
rules sklearn:iris --target "petal length (cm)"
scorecard sklearn:iris --select
testors sklearn:wine --out sets.txt
keys sklearn:iris
select sklearn:wine
solve multiplexer:6
solve function:sine --trials 2000
solve maze:maze.txt
takeover simulate --runs 2 --jobs 1
"""
PROGRAM = """
import contextlib, gc, io, shlex, sys
from parsimon.cli.app import main
from parsimon.jit.compiler.dispatchers import Kernel
from parsimon.jit.warm_ups import declared_warm_ups

def in_use():
    kernels = (each for each in gc.get_objects() if type(each) is Kernel)
    return {(each.py_func, types) for each in kernels for types in each.overloads}

for warm_up in declared_warm_ups():
    warm_up.run()
warmed = in_use()
for line in sys.argv[1].strip().splitlines():
    with contextlib.redirect_stdout(io.StringIO()):
        try:
            main(shlex.split(line))
        except SystemExit as ended:
            assert not ended.code, line
print(len(warmed) > 20, sorted(f"{f.__module__}.{f.__name__}" for f, _ in in_use() - warmed))
"""


def test_a_warm_start_of_rules_loads_no_slow_library(tmp_path):
    (tmp_path / "rows.csv").write_text("odor,size,kind\n" + "foul,1,bad\nanise,2,good\n" * 20)
    command = [sys.executable, "-X", "importtime", "-m", "parsimon", "rules", "rows.csv"]
    for _ in range(2):  # the first may have to compile
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert loaded & {"numba", "pandas", "scipy.linalg", "sklearn"} == {"numba"}


def test_commands_need_no_kernel_that_compile_leaves_out(tmp_path):
    (tmp_path / "maze.txt").write_text("OOOO\nO.FO\nOOOO\n")
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, COMMANDS], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout == "True []\n", done.stderr
