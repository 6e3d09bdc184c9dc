"""When a run of `solve` ends."""

from dataclasses import dataclass

from parsimon.errors import InputError, check_number
from parsimon.wording import option
from parsimon.xcs.settings import MAX_TRIALS


@dataclass(frozen=True)
class Limits:
    """The fields are keywords of `solve`. Without `trials` or `episodes`, the problem decides."""

    trials: int | None = None
    episodes: int | None = None
    time_limit: float | None = None
    stop_when_solved: bool = True
    condense: int = 0

    def __post_init__(self) -> None:
        for name in ("trials", "episodes"):
            if getattr(self, name) is not None:
                check_number(option(name), getattr(self, name), 1, MAX_TRIALS, whole=True)
        if self.time_limit is not None:
            check_number(option("time_limit"), self.time_limit, 0, above=True)
        check_number(option("condense"), self.condense, 0, MAX_TRIALS, whole=True)

    def check_single_step(self, problem: str) -> None:
        if self.episodes is not None:
            raise InputError(f"{problem} has no episodes. Limit it with {option('trials')}.")
