"""`parsimon takeover`, with one file a sub-command."""

import typer

from parsimon.cli.commands.takeover import compare, figures, observe, simulate, time
from parsimon.cli.groups import expand_groups

takeover = typer.Typer(
    help="Find the selection scheme and population with which XCS keeps its best rules.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

for _command in (time.time, compare.compare, simulate.simulate, observe.observe, figures.figures):
    takeover.command()(expand_groups(_command))
