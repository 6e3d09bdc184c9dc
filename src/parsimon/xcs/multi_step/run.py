"""Multi-step XCS in a maze, until its policy stays near the shortest paths."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from parsimon.models.json_data import JsonDict, stored_array
from parsimon.wording import counted
from parsimon.xcs.conditions import new_features
from parsimon.xcs.listing import census
from parsimon.xcs.multi_step.maze import DIRECTIONS, Maze
from parsimon.xcs.multi_step.settings import EpisodeSettings
from parsimon.xcs.multi_step.steps import POSITION, World, walk
from parsimon.xcs.prediction import prediction_array
from parsimon.xcs.runs import XCSRun
from parsimon.xcs.settings import MAX_POPULATION, MAX_TRIALS

TOLERANCE = 0.05
"""How far above the optimum the mean steps of a solved maze may lie, as a share of it."""

_REWARD = 1000.0


class MazeCheck(NamedTuple):
    episodes: int
    trials: int
    mean_steps: float
    rules: int
    system_error: float
    """The mean gap between the prediction and the value of each cell's move, where food pays 1."""
    numerosity: int
    generality: float


def maze_settings(maze: Maze, changes: dict[str, Any]) -> EpisodeSettings:
    """What suits a maze, with the user's `changes`."""
    views, farthest = len(np.unique(maze.sensors, axis=0)), maze.distances.max()
    discount = EpisodeSettings().changed(**changes).discount
    return EpisodeSettings(
        population_size=min(max(1000, 120 * views), MAX_POPULATION),
        error_threshold=max(float(0.05 * discount ** (farthest - 1)), 1e-30),
        # Until the food's reward has spread, any rule looks accurate. So rules start specific, and
        # widen no faster than all their cells can be visited.
        wildcard_rate=0.0,
        mutation_rate=0.01,
        ga_interval=max(200, 10 * views),
        subsumption_experience=200,
        fitness_power=8,
        teleport_interval=10,
    ).changed(**changes)


class MazeRun(XCSRun):
    """It is solved from the explore episode after which every check is within the tolerance."""

    _point, _unit, _proof, every = MazeCheck, "episodes", 200, 10
    settings: EpisodeSettings

    def __init__(self, maze: Maze, seed: int | None, changes: dict[str, Any]) -> None:
        usual = max(5000, 50 * len(maze.cells))
        super().__init__(f"maze:{maze.name}", maze_settings(maze, changes), seed, usual)
        self.maze, self.optimum, self._scale = maze, maze.optimum, (0.0, _REWARD)
        self._failed_steps = max(EpisodeSettings.max_steps, len(maze.cells))
        features = new_features([2] * maze.sensors.shape[1], False, False)
        self._start(features, len(DIRECTIONS), maze.sensors, maze.moves)
        levels = np.ascontiguousarray(maze.sensors + features["first"], np.int32)
        position = np.zeros(1, POSITION)[0]
        self._world = World(levels, maze.moves, self.settings.own_record(), position)

    @property
    def trials(self) -> int:
        """The steps of all episodes."""
        return int(self._world.position["steps"])

    @property
    def episodes(self) -> int:
        """Explore episodes. An exploit episode followed each."""
        return int(self._world.position["episodes"]) // 2

    @property
    def policy(self) -> NDArray[np.intp]:
        """The best action in each of `maze.cells`, counted clockwise from north."""
        return self._payoffs().argmax(axis=1)

    @property
    def mean_steps(self) -> float:
        """To food, over all cells, by the best actions."""
        return float(np.minimum(self.maze.steps_under(self.policy), self._failed_steps).mean())

    @property
    def notices(self) -> list[str]:
        failed = int(np.isinf(self.maze.steps_under(self.policy)).sum())
        circling = (
            f"From {counted(failed, 'cell')}, the best moves never reach food. In the mean, each "
            f"counts as {self._failed_steps:,} steps."
        )
        return self.maze.notices() + [circling] * (failed > 0)

    def _learn(self, trials: int, last_episode: int) -> None:
        walk(self.learner, self._world, trials, last_episode)

    def _check(self) -> None:
        payoffs, maze = self._payoffs(), self.maze
        policy = payoffs.argmax(axis=1)
        steps, reached = maze.steps_under(policy), maze.moves[np.arange(len(policy)), policy]
        values = self.settings.discount ** np.append(maze.distances, 0)[reached]
        error = float(abs(payoffs.max(axis=1).clip(0) - values).mean())
        mean_steps, counts = (
            float(np.minimum(steps, self._failed_steps).mean()),
            census(self.learner),
        )
        point = MazeCheck(self.episodes, self.trials, mean_steps, system_error=error, **counts)
        self._record(point, steps.mean() <= (1 + TOLERANCE) * self.optimum)

    def _payoffs(self) -> NDArray[np.float64]:
        population, conditions = self.learner.population, self.learner.conditions
        power = self.settings.fitness_power
        return prediction_array(population, conditions, self._world.levels, power)

    def _status(self) -> str:
        return f"{self.episodes:,} episodes, {self.curve[-1].mean_steps:.2f} steps to food"

    def _learnt(self) -> JsonDict:
        return super()._learnt() | {"position": self._world.position.item()}

    def _restore(self, learnt: JsonDict, same_seed: bool) -> None:
        super()._restore(learnt, same_seed)
        position = stored_array(learnt, "position", (4,), 0, MAX_TRIALS, np.int64)
        self._world = self._world._replace(position=position.view(POSITION)[0])
        self._world.position["cell"] %= len(self.maze.cells)  # the maze may be another
