"""Progress of long work, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from parsimon.cli.terminal import printable

ShowProgress = Callable[[float, str], None]
"""Takes the share of the work that is done, and a few words on its state."""

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LOG_LINES = 10.0


def duration(seconds: float) -> str:
    """A time in the largest unit that suits it."""
    for unit, size in (("years", 31_557_600), ("days", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.2g} s" if seconds < 10 else f"{seconds:.0f} s"


@contextmanager
def progress_bar(title: str) -> Iterator[ShowProgress]:
    """A bar with the time left, once work has run for a second. A log gets a line now and then."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    console = Console(stderr=True)
    bar = Progress(
        TextColumn(title, markup=False),
        BarColumn(bar_width=20),
        TaskProgressColumn(),
        TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task("", total=1.0)
    first: tuple[float, float] | None = None
    logged = 0.0

    def show(share: float, state: str = "") -> None:
        nonlocal first, logged
        if first is None or share < first[1]:  # the work, or a new stage of it, begins
            first, logged = (monotonic(), share), 0.0
        elapsed, gained = monotonic() - first[0], share - first[1]
        if elapsed < _QUIET_SECONDS:
            return
        left = f"about {duration(elapsed * (1 - share) / gained)} left" if gained > 0 else ""
        words = ", ".join(filter(None, [printable(state), left]))
        if console.is_terminal:
            bar.update(task, completed=share, description=words)
            bar.start()
        elif elapsed - logged >= _SECONDS_BETWEEN_LOG_LINES:
            logged = elapsed
            print(f"{title}: {share:.0%}, {words}", file=sys.stderr)

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
