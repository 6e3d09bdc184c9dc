"""Write `reference.md` from the docstrings and the commands' help."""

import inspect
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

import parsimon
from parsimon.cli.app import app

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """# Reference

Every public [command](#commands), [function and class](#python), as the code describes it.
The other pages say how to use them. `python docs/make_reference.py` writes this one.

## Commands

Progress and notices go to standard error. Bad input exits 2, and Ctrl-C exits 130 after printing
the partial result. Options that name columns are repeated, and never split at commas."""
LEAST_SHARING = 3


def commands(group: Any, path: str) -> Iterator[tuple[str, Any]]:
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if hasattr(command, "list_commands"):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def option_rows(command: Any) -> dict[str, str]:
    """By flag, its row of a table."""
    rows, context = {}, typer.Context(command)
    for each in command.params:
        if each.param_type_name == "option" and not each.hidden:
            cells = (text.replace("|", r"\|") for text in each.get_help_record(context))
            rows[each.opts[0]] = "| `{}` | {} |".format(*(" ".join(e.split()) for e in cells))
    return rows


def option_table(rows: list[str]) -> str:
    return "\n".join(["| Option | Meaning |", "|---|---|", *rows]) if rows else ""


def command_sections() -> Iterator[str]:
    found = dict(commands(typer.main.get_command(app), "parsimon"))
    options = {name: option_rows(command) for name, command in found.items()}
    shared: dict[str, str] = {}
    for (flag, row), uses in Counter(
        e for rows in options.values() for e in rows.items()
    ).most_common():
        if uses >= LEAST_SHARING:
            shared.setdefault(flag, row)
    for name, command in found.items():
        arguments = [
            (e.metavar or e.name).upper() for e in command.params if e.param_type_name == "argument"
        ]
        own = [row for flag, row in options[name].items() if shared.get(flag) != row]
        others = [f"`{flag}`" for flag, row in options[name].items() if shared.get(flag) == row]
        yield f"### {' '.join([name, *arguments])}"
        yield inspect.cleandoc(command.help)
        yield option_table(own)
        if others:
            yield f"[Shared options](#shared-options): {', '.join(others)}."
    yield "### Shared options"
    yield option_table([row for _, row in sorted(shared.items())])


def signature(name: str, function: Any) -> str:
    """Without types, and with no object's address."""
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    text = re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(parameters)))
    return textwrap.fill(name + text, 100, subsequent_indent="    ")


def described(name: str, function: Any) -> str:
    docstring = textwrap.indent(inspect.getdoc(function) or "", "    ")
    return f"{signature(name, function)}\n{docstring}".rstrip()


def python_sections() -> Iterator[str]:
    for module in (parsimon, parsimon.takeover):
        for name in module.__all__:
            thing = getattr(module, name)
            if inspect.ismodule(thing):
                continue
            methods = [
                described(f".{method}", function)
                for method, function in inspect.getmembers(thing, inspect.isfunction)
                if not method.startswith("_") and function.__module__.startswith("parsimon")
            ]
            is_error = inspect.isclass(thing) and issubclass(thing, Exception)
            parts = [inspect.getdoc(thing)] if is_error else [described(name, thing), *methods]
            yield f"### {module.__name__}.{name}"
            yield "```text\n" + "\n\n".join(parts) + "\n```"
    yield "### What the takeover functions share"
    yield f"```text\n{inspect.getdoc(parsimon.takeover)}\n```"


def reference() -> str:
    parts = [INTRODUCTION, *command_sections(), "## Python", *python_sections()]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
