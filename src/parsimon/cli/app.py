"""The `parsimon` program: its commands, and how it ends."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from parsimon import __version__
from parsimon.cli.commands.hitting_sets import hitting_sets
from parsimon.cli.commands.inspect import inspect
from parsimon.cli.commands.predict import predict
from parsimon.cli.commands.report import report
from parsimon.cli.commands.rules import rules
from parsimon.cli.commands.select import select
from parsimon.cli.commands.solve import solve
from parsimon.cli.commands.takeover import takeover
from parsimon.cli.commands.testors import testors
from parsimon.cli.groups import expand_groups
from parsimon.cli.terminal import printable
from parsimon.errors import InputError
from parsimon.wording import naming_flags

app = typer.Typer(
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
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Find the fewest features and the fewest rules that explain a labelled table."""


for _command in (inspect, testors, hitting_sets, select, report, rules, predict, solve):
    _summary = (_command.__doc__ or "").split("\n\n")[0]  # in full: by default it is cut short
    app.command(short_help=_summary)(expand_groups(_command))
app.add_typer(takeover, name="takeover", short_help=takeover.info.help)


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input exits 2 with one message; a closed pipe ends quietly."""
    # Numba makes so many long-lived objects that looking for garbage among them, while it loads
    # and again at exit, would take a third of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            with naming_flags():
                app(arguments, prog_name="parsimon")
        finally:
            sys.stdout.flush()
    except InputError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
