import errno
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import parsimon
from parsimon.cli import app, commands, progress
from tests.programs import start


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


def test_help_lists_every_command_in_the_order_of_use(cli):
    listed = re.findall(r"^  (\S+)", cli("--help").out.partition("Commands:")[2], re.MULTILINE)
    files = {path.stem for path in Path(commands.__file__).parent.glob("[a-z]*")}
    assert {name.replace("-", "_") for name in listed} == files
    assert listed == list(commands.NAMES)


def test_a_misspelt_command_is_refused(cli):
    outcome = cli("testers")
    assert outcome.status == 2
    assert "No such command 'testers'" in outcome.err


def replace_the_program(monkeypatch, action):
    monkeypatch.setattr(app, "app", lambda *arguments, **settings: action())


def test_sigterm_is_an_interrupt_while_a_command_runs(monkeypatch):
    before = signal.getsignal(signal.SIGTERM)
    replace_the_program(monkeypatch, lambda: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(KeyboardInterrupt):
        app.main([])
    assert signal.getsignal(signal.SIGTERM) is before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("option", ["--version", "--help"])
def test_output_on_a_full_disk_gives_one_message(option):
    with Path("/dev/full").open("w") as full:
        run = start(option, stdout=full)
    message = f"Error: Cannot write to standard output: {os.strerror(errno.ENOSPC)}.\n"
    assert (run.communicate()[1], run.returncode) == (message, 2)


def test_a_closed_pipe_ends_quietly_on_windows_alone(monkeypatch, tmp_path):
    def write():
        raise OSError(errno.EINVAL, "Invalid argument")

    replace_the_program(monkeypatch, write)
    with (tmp_path / "out").open("w") as out, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", out)
        patch.setattr(sys, "platform", "linux")
        with pytest.raises(OSError, match="Invalid argument"):
            app.main([])
        patch.setattr(sys, "platform", "win32")
        with pytest.raises(SystemExit, match="1"):
            app.main([])


def test_typer_is_told_not_to_expand_patterns(monkeypatch):
    given = {}
    monkeypatch.setattr(app, "app", lambda arguments, **settings: given.update(settings))
    app.main([])
    assert given["windows_expand_args"] is False
