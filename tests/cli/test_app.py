import subprocess
import sys

import pytest

import parsimon
from parsimon.cli import progress


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["testors", "--help"]])
def test_help_loads_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "parsimon", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numba", "numpy", "pandas", "sklearn", "matplotlib"}
    assert "parsimon" in done.stdout


def test_every_public_name_exists_and_none_looks_like_a_test():
    assert all(getattr(parsimon, name) for name in parsimon.__all__)
    assert not [name for name in parsimon.__all__ if name.lower().startswith("test")]


def test_progress_estimates_the_time_left(monkeypatch, capsys):
    moments = iter([0.0, 0.0, 60.0])
    monkeypatch.setattr(progress, "monotonic", lambda: next(moments))
    with progress.progress_bar("Working") as show:
        show(0.0, "")
        show(0.25, "7 found")
    assert capsys.readouterr().err == "Working: 25%, 7 found, about 3 min left\n"
