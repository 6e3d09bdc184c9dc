"""The `parsimon` program: how it starts, and how it ends."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, NoReturn

import typer

from parsimon import __version__
from parsimon.cli.compiling import announce_compilation
from parsimon.cli.groups import CommandFiles
from parsimon.errors import InputError
from parsimon.jit.compiler.ahead import compiling_for
from parsimon.wording import naming_flags, printable

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

app = typer.Typer(
    cls=CommandFiles,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"parsimon {__version__}")
        raise typer.Exit


@app.callback()
def _program(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find the fewest features and the fewest rules that explain a labelled table."""
    context.with_resource(compiling_for(str(context.invoked_subcommand), announce_compilation))


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input exits 2 with one message; a closed pipe ends quietly."""
    # Numba makes so many long-lived objects that looking for garbage among them, while it loads
    # and again at exit, would take a third of a short run.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    try:
        with _checked_output(), _termination_as_interrupt(), naming_flags():
            # On Windows, Typer would put the names of files in place of `--na "*"`.
            app(arguments, prog_name="parsimon", windows_expand_args=False)
    except InputError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)


@contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    """Batch schedulers stop a job with SIGTERM, which should save what Ctrl-C saves."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def _checked_output() -> Iterator[None]:
    """Let standard output take any text, and end without a traceback if it cannot be written."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        _end_on_output_error(error)


def _end_on_output_error(error: OSError) -> NoReturn:
    """Files report their own failures as `InputError`, so one without a name is the output's."""
    closed = error.errno == errno.EPIPE or (error.errno == errno.EINVAL and sys.platform == "win32")
    if error.filename is not None or not (closed or error.errno in _NO_ROOM):
        raise error
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again at exit
    if closed:
        sys.exit(1)
    raise InputError(f"Cannot write to standard output: {error.strerror}.") from error
