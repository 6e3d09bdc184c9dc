"""The program's group of commands, and the groups of options that several commands share."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from parsimon.cli import commands
from parsimon.errors import InputError

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


def takes(metavar: str, text: str) -> Any:
    """An option that takes a value, with the flag that its field's name gives."""
    return typer.Option(metavar=metavar, help=text, show_default=False)


def refuse_others(mode: str, flags: Any, allowed: Collection[str], *others: Any) -> None:
    """Refuse each option of these groups that is given, but for the `allowed` fields."""
    for group in (flags, *others):
        for field in dataclasses.fields(group):
            if field.name not in allowed and getattr(group, field.name) != field.default:
                raise InputError(f"{mode} does not go with --{field.name.replace('_', '-')}.")


def expand_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each dataclass parameter of `command` as that dataclass's fields."""
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if dataclasses.is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            parameters += inspect.signature(groups[name]).parameters.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            fields = {field.name: values.pop(field.name) for field in dataclasses.fields(group)}
            values[name] = group(**fields)
        command(**values)

    keywords = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in parameters]
    run.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in keywords}
    return run


class CommandFiles(TyperGroup):
    """Finds the commands by their files in `commands/`, and imports only the one that is run."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _Commands()  # type: ignore[assignment]

    def list_commands(self, ctx: Any) -> list[str]:
        return list(self.commands)


class _Commands(Mapping[str, Any]):
    def __iter__(self) -> Iterator[str]:
        return iter(commands.NAMES)

    def __len__(self) -> int:
        return len(commands.NAMES)

    def __getitem__(self, name: str) -> Any:
        if name not in commands.NAMES:
            raise KeyError(name)
        file = name.replace("-", "_")
        command = getattr(import_module(f"{commands.__name__}.{file}"), file)
        parent = typer.Typer(rich_markup_mode=None)
        # Each summary is given in full: by default it is cut short.
        if isinstance(command, typer.Typer):
            parent.add_typer(command, name=name, short_help=command.info.help)
        else:
            parent.command(name, short_help=(command.__doc__ or "").split("\n\n")[0])(
                expand_groups(command)
            )
        return typer.main.get_group(parent).commands[name]
