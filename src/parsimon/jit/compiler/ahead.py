"""At the first kernel that is not in the cache, compile all that will follow it, on all cores."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import NamedTuple

from parsimon.deadline import Progress, no_progress
from parsimon.jit.warm_ups import WarmUp, declared_warm_ups

Announce = Callable[[], AbstractContextManager[Progress]]
"""Tells the user that compilation begins, and gives what shows its progress."""


class _Request(NamedTuple):
    command: str
    announce: Announce


_request: _Request | None = None
_served: set[str | None] = set()


@contextmanager
def compiling_for(command: str, announce: Announce) -> Iterator[None]:
    """If the block has to compile anything, first compile all that `command` usually needs."""
    global _request
    _request = _Request(command, announce)
    _served.discard(command)
    try:
        yield
    finally:
        _request = None


def before_compiling(module: str) -> None:
    """Called when a kernel of `module` is not in the cache. It may be there afterwards."""
    command = _request.command if _request else _command_of(module)
    if command in _served:
        return
    _served.add(command)
    from parsimon.jit.compiler import pool

    with _request.announce() if _request else nullcontext(no_progress) as progress:
        needed = [each for each in declared_warm_ups() if command in each.commands]
        if len(needed) > 1 and _may_start_processes() and pool.cores() > 1:
            with suppress(OSError, pool.WarmUpError):  # whatever is left is compiled on first use
                pending = pool.pending(needed)
                pool.run(pending if len(pending) > 1 else [], progress)


def _command_of(module: str) -> str | None:
    """In Python, a kernel's package stands for the first command that its warm-ups name."""

    def package(warm_up: WarmUp) -> str:
        return warm_up.run.__module__.removesuffix("warm_up")

    near = [e for e in declared_warm_ups() if e.commands and module.startswith(package(e))]
    return max(near, key=lambda each: len(package(each))).commands[0] if near else None


def _may_start_processes() -> bool:
    """Not in a worker of some other pool, nor in a program that has Python frozen into it."""
    from multiprocessing import parent_process

    frozen = getattr(sys, "frozen", False) or not sys.executable
    return not frozen and parent_process() is None
