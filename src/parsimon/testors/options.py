"""The options of a search, checked once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from parsimon.errors import InputError, check_choice, check_number
from parsimon.storage.atomic import PathLike
from parsimon.testors.running.jobs import METHODS
from parsimon.testors.running.workers import thread_count


@dataclass(frozen=True)
class SearchOptions:
    """See `typical_testors`."""

    max_size: int | None = None
    limit: int | None = None
    time_limit: float | None = None
    method: str = "auto"
    margin: int = 1
    n_jobs: int | None = None
    client: Any = None
    checkpoint: PathLike | None = None
    progress: Callable[[float, str], None] | None = None

    def __post_init__(self) -> None:
        for name, label in (
            ("max_size", "--max-size"),
            ("limit", "--limit"),
            ("margin", "--margin"),
        ):
            if (value := getattr(self, name)) is not None or name == "margin":
                check_number(f"{name} ({label})", value, 1, whole=True)
                object.__setattr__(self, name, int(value))
        if self.time_limit is not None:
            check_number("time_limit (--time-limit)", self.time_limit, 0)
        check_choice("method (--method)", self.method, METHODS)
        thread_count(self.n_jobs)
        if self.margin > 1 and self.method != "auto":
            raise InputError(f"Method {self.method} knows no margin. Use --method auto.")
