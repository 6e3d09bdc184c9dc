"""Progress of long work, on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from parsimon.deadline import Progress
from parsimon.wording import printable

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LOG_LINES = 10.0


def duration(seconds: float) -> str:
    """A time in the largest unit that suits it."""
    for unit, size in (("years", 31_557_600), ("days", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.2g} s" if seconds < 10 else f"{seconds:.0f} s"


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """A bar with the time left, once work has run for a second. A log gets a line now and then."""
    bar: Any = None
    first: tuple[float, float] | None = None
    logged = 0.0

    def show(share: float, state: str = "") -> None:
        nonlocal bar, first, logged
        if first is None or share < first[1]:  # the work, or a new stage of it, begins
            first, logged = (monotonic(), share), 0.0
        elapsed, gained = monotonic() - first[0], share - first[1]
        if elapsed < _QUIET_SECONDS:
            return
        left = f"about {duration(elapsed * (1 - share) / gained)} left" if gained > 0 else ""
        words = ", ".join(filter(None, [printable(state), left]))
        if sys.stderr.isatty():
            bar = _new_bar(title) if bar is None else bar
            bar.update(bar.task_ids[0], completed=share, description=words)
            bar.start()
        elif elapsed - logged >= _SECONDS_BETWEEN_LOG_LINES:
            logged = elapsed
            print(f"{title}: {share:.0%}, {words}", file=sys.stderr)

    try:
        yield show
    finally:
        if bar is not None:
            bar.stop()


def _new_bar(title: str) -> Any:
    """Rich is imported only now: most runs are over before a bar is due."""
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn(title, markup=False),
        progress.BarColumn(bar_width=20),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=1.0)
    return bar
