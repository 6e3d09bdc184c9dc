"""The one driver: it learns, checks and reports until a limit, on any kind of problem.

A run does not depend on where it was cut into calls, or on how often it was checked. So one that
is stopped, stored and taken up again is the run that was never stopped.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from secrets import randbits
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import Deadline, Progress, no_progress, working_time
from parsimon.errors import InputError, check_number
from parsimon.jit.random import new_generator
from parsimon.models.json_data import JsonDict, json_data, stored_array
from parsimon.wording import option
from parsimon.xcs.conditions import Features
from parsimon.xcs.learner import new_learner, no_rules
from parsimon.xcs.listing import classifiers
from parsimon.xcs.pacing import Pacer
from parsimon.xcs.settings import MAX_TRIALS, Settings
from parsimon.xcs.stored import learner_from_dict, learner_to_dict

Callback = Callable[[Any], object]
"""Takes the run after each check. A true answer ends it."""

Draw = Callable[[np.random.Generator, int], tuple[NDArray[Any], ...]]
"""Makes so many random trials, as arrays that have a row for each."""

FIRST_SAMPLE = 10_000
"""The inputs that show the ranges of a problem. They are the same for every seed."""

_BATCH = 2000


@dataclass(frozen=True)
class RunLimits:
    """The fields are keywords of `solve`. Where they are None, the problem decides."""

    trials: int | None = None
    episodes: int | None = None
    time_limit: float | None = None
    stop_when_solved: bool = True
    condense: int = 0
    every: int | None = None

    def __post_init__(self) -> None:
        for name in ("trials", "episodes", "every"):
            if getattr(self, name) is not None:
                check_number(option(name), getattr(self, name), 1, MAX_TRIALS, whole=True)
        if self.time_limit is not None:
            check_number(option("time_limit"), self.time_limit, 0, above=True)
        check_number(option("condense"), self.condense, 0, MAX_TRIALS, whole=True)


class XCSRun(ABC):
    """A run of XCS, and what it has found so far. It outlives Ctrl-C.

    Attributes:
        curve: A named tuple for each check.
        solved_at: The first field of the check that found the problem solved, or None.
        seconds: The time of learning, without compilation and checks.
        complete: False if the time limit or Ctrl-C ended the run.
    """

    _point: ClassVar[Any]
    """The class of the points of `curve`."""
    _unit: ClassVar[str] = "trials"
    """What `every` and the usual length of a run count: trials or episodes."""
    _proof: ClassVar[float] = 0
    """For how long every check must find the problem solved before the run may stop."""
    every = 1000

    def __init__(self, problem: str, settings: Settings, seed: int | None, usual: int) -> None:
        self.problem, self.settings = problem, settings
        self.seed, self._seed_given = randbits(32) if seed is None else seed, seed is not None
        self.curve: list[Any] = []
        self.solved_at: int | None = None
        self.seconds, self.complete = 0.0, False
        self._usual_end, self._condensed, self._pacer = usual, 0, Pacer()
        self._layout: list[Any] = []
        """What rules mean. They can go on only in a problem that has the same."""
        self._digest, self._scale = problem, (0.0, 1.0)
        """A payoff p of the kernels is scale[0] + scale[1] × p in the problem's own units."""
        self._checked: tuple[int, int, int | None] = (0, 0, None)
        """At the last regular check: the clock, the length of the curve, and `solved_at`."""
        self._drawn: tuple[int, tuple[NDArray[Any], ...]] = (-1, ())

    def __repr__(self) -> str:
        return f"<XCS on {self.problem}: {self.trials:,} trials, solved_at={self.solved_at}>"

    @property
    def trials(self) -> int:
        return int(self.learner.population.ledger["trials"])

    @property
    def episodes(self) -> int:
        return 0

    @property
    def notices(self) -> list[str]:
        return []

    @property
    def population(self) -> list[Any]:
        """The rules, those with the most copies first."""
        return classifiers(self.learner, *self._scale)

    def go(
        self, limits: RunLimits, callback: Callback | None = None, progress: Progress = no_progress
    ) -> None:
        if limits.episodes and "episodes" not in self._point._fields:
            raise InputError(f"{self.problem} has no episodes. Limit it with {option('trials')}.")
        self.every, self._deadline = limits.every or self.every, Deadline(limits.time_limit)
        for share in self._stages(limits):
            spent = 1 - self._deadline.left / limits.time_limit if limits.time_limit else 0
            progress(min(max(share, spent), 1), self._status() if self.curve else "")
            if callback and callback(self):
                break
            if self._deadline.passed and share < 1:
                return
        self.complete = True

    def _stages(self, limits: RunLimits) -> Iterator[float]:
        """Learn, and then condense. Gives the share of the stage that is done after each check."""
        ends = {"trials": limits.trials or MAX_TRIALS, "episodes": limits.episodes or MAX_TRIALS}
        if not (limits.trials or limits.episodes):
            ends[self._unit] = self._usual_end
        self._last_trial, over = ends["trials"], self._condensed > 0
        while not (over or (limits.stop_when_solved and self._is_proven)):
            self._round(ends)
            share = max(self.trials / ends["trials"], self.episodes / ends["episodes"])
            over = share >= 1
            yield share
        if limits.condense:
            self._start_condensing()
            self._checked = (self._checked[0], len(self.curve), self.solved_at)
            began = self.trials - self._condensed
            ends, over = {"trials": began + limits.condense, "episodes": MAX_TRIALS}, False
            while not over:
                try:
                    self._round(ends)
                finally:
                    self._condensed = self.trials - began
                over = self._condensed >= limits.condense
                yield self._condensed / limits.condense

    @property
    def _is_proven(self) -> bool:
        return self.solved_at is not None and self.curve[-1][0] - self.solved_at >= self._proof

    def _round(self, ends: dict[str, int]) -> None:
        """Learn up to the next multiple of `every`, or else up to a limit, and then check."""
        due = (self._checked[0] // self.every + 1) * self.every
        trials, episodes = (ends | {self._unit: min(due, ends[self._unit])}).values()
        while self.trials < trials and self.episodes < episodes:
            before, began = self.trials, working_time()
            try:
                self._learn(min(trials - before, self._pacer.size), episodes)
            except (IndexError, ZeroDivisionError) as error:
                self._blame_own_operators(error)
                raise
            finally:
                self.seconds += working_time() - began
            self._pacer.note(self.trials - before, working_time() - began)
            if self._deadline.passed:
                break
        clock = getattr(self, self._unit)
        if not self.curve or self.curve[-1].trials < self.trials:
            self._check()
        if clock >= due:
            self._checked = (clock, len(self.curve), self.solved_at)

    def _blame_own_operators(self, error: Exception) -> None:
        """Compiled code leaves no traceback, so the error would seem to be ours."""
        if names := " or ".join(self.settings.own_operators):
            error.add_note(f"If no line of yours is shown above, your own {names} raised this.")

    def _record(self, point: Any, solved: bool) -> None:
        self.curve.append(point)
        if solved and self.solved_at is None:
            self.solved_at = point[0]
        elif not solved and 0 < self._proof < np.inf:
            self.solved_at = None

    def _start(self, features: Features, actions: int, *problem: Any) -> None:
        """Make the empty population. The arrays and numbers in `problem` tell it from others."""
        generator = new_generator(self.seed)
        self.learner = new_learner(features, actions, self.settings, generator, no_rules(features))
        self._layout += [features["missing"].tolist(), actions]
        self._digest = hashlib.sha256(b"".join(np.array(e).tobytes() for e in problem)).hexdigest()

    def _next_trials(self, draw: Draw, count: int) -> list[NDArray[Any]]:
        """At most `count`. They are drawn in batches, each of which its number fixes."""
        number, start = divmod(self.trials, _BATCH)
        if self._drawn[0] != number:
            self._drawn = number, draw(np.random.default_rng([self.seed, 1, number]), _BATCH)
        return [each[start : start + count] for each in self._drawn[1]]

    def _start_condensing(self) -> None:
        """From now on children are plain copies, so the fittest rules crowd out the rest."""
        self.learner.settings["crossover_rate"] = self.learner.settings["mutation_rate"] = 0.0

    @abstractmethod
    def _learn(self, trials: int, last_episode: int) -> None:
        """Run some trials, and no more than so many."""

    @abstractmethod
    def _check(self) -> None:
        """Measure what has been learnt, without changing it, and `_record` that."""

    @abstractmethod
    def _status(self) -> str:
        """The last check, in a few words."""

    def identity(self) -> JsonDict:
        """The keys of `to_dict` that a checkpoint must share with this run."""
        return {"problem": self._digest} | ({"seed": self.seed} if self._seed_given else {})

    def to_dict(self) -> JsonDict:
        """All that the run needs to go on, as of its last regular check and the trials since."""
        clock, points, solved_at = self._checked
        return json_data(
            {
                "layout": [type(self).__name__, *self._layout],
                "problem": self._digest,
                "seed": self.seed,
                "scale": self._scale,
                "curve": self.curve[:points],
                "checked": clock,
                "solved_at": solved_at,
                "condensed": self._condensed,
                "seconds": self.seconds,
                "learnt": self._learnt(),
            }
        )

    def restore(self, stored: JsonDict) -> None:
        """Take over the rules and the curve of an earlier run, before this one has begun."""
        if stored["layout"] != [type(self).__name__, *self._layout]:
            raise InputError(
                f"The rules of the earlier run do not fit {self.problem}. They need a problem of "
                "the same kind, with the same inputs and actions."
            )
        if not self._seed_given:
            self.seed = int(stored_array(stored, "seed", (), 0, dtype=object))
        self._restore(stored["learnt"], self.seed == stored["seed"])
        self.curve[:] = [self._point(*each) for each in stored["curve"]]
        self._scale = tuple(stored_array(stored, "scale", (2,)).tolist())
        self.seconds, self._condensed = float(stored["seconds"]), int(stored["condensed"])
        if stored["problem"] == self._digest and stored["solved_at"] is not None:
            self.solved_at = int(stored["solved_at"])
        self._checked = (int(stored["checked"]), len(self.curve), self.solved_at)

    def resume(self, earlier: "XCSRun", limits: RunLimits) -> None:
        """Finish what `earlier` left unfinished. After a whole run, or on a new problem, go on."""
        self.restore(earlier.to_dict())
        self.every = earlier.every
        if earlier.complete or earlier._digest != self._digest:
            self._usual_end += getattr(self, self._unit)
            self._condensed = 0
            for name in ("trials", "episodes"):
                done = getattr(self, name)
                if (getattr(limits, name) or np.inf) <= done and not limits.condense:
                    raise InputError(
                        f"{name} counts from the start of the earlier run, so it must be above "
                        f"{done:,}."
                    )

    def _learnt(self) -> JsonDict:
        return learner_to_dict(self.learner)

    def _restore(self, learnt: JsonDict, same_seed: bool) -> None:
        self.learner = learner_from_dict(learnt, self.learner, self.settings)
        if not same_seed:
            self.learner.generator[:] = new_generator(self.seed)
