"""Warm-ups: functions that call kernels on tiny input, so that these can be compiled ahead.

A package declares its own in a file named `warm_up.py`. All such files are imported to list
them, so they import their engines inside the functions.
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

_PACKAGE = Path(__file__).parent.parent


class WarmUp(NamedTuple):
    run: Callable[[], object]
    commands: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.run.__module__}:{self.run.__name__}"


def warm_up(*commands: str) -> Callable[[Callable[[], object]], WarmUp]:
    """Declare a warm-up for the `commands` that need its kernels in an ordinary run.

    With none, only `parsimon compile` runs it.
    """
    return lambda run: WarmUp(run, commands)


def declared_warm_ups() -> list[WarmUp]:
    files = sorted(file.relative_to(_PACKAGE.parent) for file in _PACKAGE.rglob("warm_up.py"))
    modules = [import_module(".".join(file.with_suffix("").parts)) for file in files]
    return [each for module in modules for each in vars(module).values() if type(each) is WarmUp]
