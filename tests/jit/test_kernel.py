import os
import subprocess
import sys

PROGRAM = """
from parsimon.jit.kernel import kernel

@kernel
def double(number):
    return 2 * number

print(double(21), double.stats.cache_path)
"""


def test_a_kernel_compiles_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file where each folder would go stops even root
    nowhere = {name: str(blocked) for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME")}
    command = [sys.executable, tmp_path / "program.py"]
    done = subprocess.run(command, env=os.environ | nowhere, capture_output=True, text=True)
    assert done.stdout == "42 None\n"
