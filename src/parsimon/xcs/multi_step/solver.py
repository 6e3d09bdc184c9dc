"""Run multi-step XCS in a maze until its policy stays near the shortest paths."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import Deadline, Progress, no_progress, working_time
from parsimon.jit.random import new_generator
from parsimon.xcs.conditions import new_features
from parsimon.xcs.learner import new_learner, no_rules, start_condensing
from parsimon.xcs.limits import Limits
from parsimon.xcs.listing import Classifier, classifiers, rule_count
from parsimon.xcs.multi_step.episodes import TOTALS, World, run_episodes
from parsimon.xcs.multi_step.maze import DIRECTIONS, Maze
from parsimon.xcs.multi_step.settings import EpisodeSettings, split_settings
from parsimon.xcs.pacing import Pacer
from parsimon.xcs.prediction import prediction_array
from parsimon.xcs.settings import MAX_POPULATION, MAX_TRIALS, Settings

TOLERANCE = 0.05
"""How far above the optimum the mean steps of a solved maze may lie, as a share of it."""

_REWARD = 1000
_ROUND = 10  # explore episodes between checks
_PROOF = 200  # explore episodes for which a policy must stay within the tolerance


class MazeCheckpoint(NamedTuple):
    episodes: int
    trials: int
    mean_steps: float
    rules: int


@dataclass(frozen=True)
class MazeSolution:
    problem: str
    solved_at: int | None
    """The explore episodes from which on every check was within 5% of the optimum."""
    episodes: int
    """Explore episodes. An exploit episode followed each."""
    trials: int
    """The steps of all the episodes."""
    seconds: float
    """Their time, without compilation and checks."""
    mean_steps: float
    """To food, over all cells, by the best actions. A start that fails counts `max_steps`."""
    optimum: float
    complete: bool
    """False if the time limit ended the run."""
    notices: list[str]
    settings: Settings = field(repr=False)
    episode_settings: EpisodeSettings = field(repr=False)
    curve: list[MazeCheckpoint] = field(repr=False)
    population: list[Classifier] = field(repr=False)
    """The rules, those with the most copies first. Food pays 1,000."""
    maze: Maze = field(repr=False, compare=False)
    policy: NDArray[np.intp] = field(repr=False, compare=False)
    """The best action in each of `maze.cells`, counted clockwise from north."""


def maze_settings(maze: Maze, changes: dict[str, Any]) -> tuple[Settings, EpisodeSettings]:
    """What suits a maze, with the user's `changes`."""
    for_rules, for_episodes = split_settings(changes)
    views, farthest = len(np.unique(maze.sensors, axis=0)), maze.distances.max()
    episodic = replace(EpisodeSettings(fitness_power=8, teleport_interval=10), **for_episodes)
    usual = Settings(
        population_size=min(max(1000, 120 * views), MAX_POPULATION),
        error_threshold=max(0.05 * episodic.discount ** (farthest - 1), 1e-30),
        # Until the food's reward has spread, any rule looks accurate. So rules start specific, and
        # widen no faster than all their cells can be visited.
        wildcard_rate=0.0,
        mutation_rate=0.01,
        ga_interval=max(200, 10 * views),
        subsumption_experience=200,
    )
    return replace(usual, **for_rules), episodic


class MazeSolver:
    """The state of one run, which outlives Ctrl-C."""

    def __init__(self, maze: Maze, seed: int | None, changes: dict[str, Any]) -> None:
        self._maze = maze
        self._settings, self._episodic = maze_settings(maze, changes)
        features = new_features([2] * maze.sensors.shape[1], False, False)
        self._learner = new_learner(
            features, len(DIRECTIONS), self._settings, new_generator(seed), no_rules(features)
        )
        self._world = World(
            np.ascontiguousarray(maze.sensors + features["first"], np.int32),
            maze.moves,
            np.zeros(len(DIRECTIONS)),
            self._episodic.record(),
            np.zeros(1, TOTALS)[0],
        )
        self._curve: list[MazeCheckpoint] = []
        self._solved_at: int | None = None
        self._seconds, self._complete, self._pacer = 0.0, True, Pacer()

    def run(self, limits: Limits, progress: Progress = no_progress) -> None:
        episodes = limits.episodes or (MAX_TRIALS if limits.trials else _usual_episodes(self._maze))
        deadline, last_step = Deadline(limits.time_limit), limits.trials or MAX_TRIALS
        while self._episodes < episodes and self._steps < last_step and not self._is_late(deadline):
            self._learn(min(_ROUND, episodes - self._episodes), last_step, deadline)
            state = f"{self._episodes:,} episodes, {self._curve[-1].mean_steps:.2f} steps to food"
            progress(max(self._episodes / episodes, self._steps / last_step), state)
            proof = self._episodes - (self._solved_at or self._episodes)
            if limits.stop_when_solved and proof >= _PROOF:
                break
        start_condensing(self._learner)
        last_step = self._steps + limits.condense
        while self._steps < last_step and not self._is_late(deadline):
            self._learn(_ROUND, last_step, deadline)
            progress(1 - (last_step - self._steps) / limits.condense, "condensing")

    def solution(self) -> MazeSolution:
        policy = self._policy()
        return MazeSolution(
            problem=f"maze:{self._maze.name}",
            solved_at=self._solved_at,
            episodes=self._episodes,
            trials=self._steps,
            seconds=self._seconds,
            mean_steps=self._mean_steps(policy),
            optimum=self._maze.optimum,
            complete=self._complete,
            notices=self._maze.notices(),
            settings=self._settings,
            episode_settings=self._episodic,
            curve=self._curve,
            population=classifiers(self._learner, 0, _REWARD),
            maze=self._maze,
            policy=policy,
        )

    @property
    def _episodes(self) -> int:
        return int(self._world.totals["episodes"])

    @property
    def _steps(self) -> int:
        return int(self._world.totals["steps"])

    def _is_late(self, deadline: Deadline) -> bool:
        self._complete = self._complete and not deadline.passed
        return not self._complete

    def _learn(self, episodes: int, last_step: int, deadline: Deadline) -> None:
        """Run episodes, and then check the policy from every cell."""
        began = working_time()
        try:
            for part in deadline.while_time_lasts(self._pacer.slices(episodes), at_least=1):
                run_episodes(self._learner, self._world, part.stop - part.start, last_step)
        finally:
            self._seconds += working_time() - began
        steps = self._mean_steps(self._policy())
        near = steps <= (1 + TOLERANCE) * self._maze.optimum
        self._solved_at = (self._solved_at or self._episodes) if near else None
        rules = rule_count(self._learner)
        self._curve.append(MazeCheckpoint(self._episodes, self._steps, steps, rules))

    def _policy(self) -> NDArray[np.intp]:
        population, conditions = self._learner.population, self._learner.conditions
        power = self._episodic.fitness_power
        return prediction_array(population, conditions, self._world.levels, power).argmax(axis=1)

    def _mean_steps(self, policy: NDArray[np.intp]) -> float:
        steps = self._maze.steps_under(policy)
        return float(np.where(np.isinf(steps), self._episodic.max_steps, steps).mean())


def _usual_episodes(maze: Maze) -> int:
    return max(5000, 50 * len(maze.cells))
