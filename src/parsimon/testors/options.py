"""The options of a search, checked once."""

from dataclasses import dataclass
from typing import Any

from parsimon.deadline import Progress
from parsimon.errors import InputError, check_choice, check_number
from parsimon.storage.atomic import PathLike
from parsimon.testors.running.jobs import METHODS
from parsimon.testors.running.workers import check_jobs
from parsimon.wording import option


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
    progress: Progress | None = None

    def __post_init__(self) -> None:
        for name in ("max_size", "limit", "margin"):
            if (value := getattr(self, name)) is not None or name == "margin":
                check_number(option(name), value, 1, whole=True)
                object.__setattr__(self, name, int(value))
        if self.time_limit is not None:
            check_number(option("time_limit"), self.time_limit, 0)
        check_choice(option("method"), self.method, METHODS)
        check_jobs(self.n_jobs)
        if self.margin > 1 and self.method != "auto":
            raise InputError(
                f"Method {self.method} knows no margin. Use {option('method', 'auto')}."
            )
