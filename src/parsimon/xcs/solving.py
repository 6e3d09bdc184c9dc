"""Run XCS on a problem: a benchmark, a maze, an environment, or the user's own."""

from functools import partial
from typing import Any

from parsimon.errors import InputError, check_number, with_python_scalars
from parsimon.storage.atomic import PathLike
from parsimon.wording import option
from parsimon.xcs.checkpoints import go_with_checkpoint
from parsimon.xcs.experiments import MakeRun, RunSet, asks_for_several
from parsimon.xcs.multi_step.maze import Maze, read_maze
from parsimon.xcs.runs import Callback, RunLimits, XCSRun


def solve(
    problem: Any,
    rewards: Any = None,
    *,
    trials: int | None = None,
    noise: Any = 0.0,
    seed: int | None = None,
    stop_when_solved: bool = True,
    episodes: int | None = None,
    time_limit: float | None = None,
    condense: int = 0,
    bounds: Any = None,
    every: int | None = None,
    callback: Callback | None = None,
    resume: XCSRun | None = None,
    checkpoint: PathLike | None = None,
    runs: int | None = None,
    n_jobs: int | None = None,
    **settings: Any,
) -> Any:
    """Learn by trial and reward which action is best in each state.

    Args:
        problem: "multiplexer:20", "parity:6", "count-ones:7", "maze:FILE" or "gym:NAME". Or your
            own states, as whole numbers from 0: an array of shape (states, features) to draw from,
            or a function `(numpy_generator, count)` that makes one.
        rewards: For your own states, an array of shape (states, actions), or a function of an
            array of states that makes one. A trial sees the reward of one action only.
        bounds: A pair (least, greatest) for each input of your own function, which XCSF then
            approximates. `problem` takes an array of shape (points, inputs), and returns a number
            for each point. "function:crossed-ridge" and "function:sine" need no bounds.
        trials: The most explore trials. By default 200 times the population size.
        noise: The standard deviation of normal noise on each reward, as a share of their range.
        seed: Fixes the result.
        episodes: The most explore episodes in a maze or an environment.
        time_limit: Stop after this many seconds, with `complete` False.
        condense: End with so many trials that make no new rules, which leaves few.
        every: The trials between the points of the curve; in a maze, the episodes.
        callback: Called with the run at each of those points. If it returns True, the run ends.
        resume: An earlier run to go on with. Its settings and seed stay, but for those given here,
            and `trials` counts from its start. The problem and the noise may be others.
        checkpoint: A file that holds the run as it goes, and from which the same call goes on.
        runs: Run so many seeds, on `n_jobs` cores (by default all), and return a `RunSet`.
        settings: Fields of `parsimon.xcs.settings.Settings`, such as `population_size`,
            `selection` and `crossover`. A list of values, here or for `noise`, compares them.
    """
    changes = with_python_scalars(settings | {"noise": noise})
    counts = {"trials": trials, "episodes": episodes, "condense": condense, "every": every}
    limits = RunLimits(
        time_limit=time_limit, stop_when_solved=stop_when_solved, **with_python_scalars(counts)
    )
    make = run_maker(problem, rewards, bounds)
    if asks_for_several(runs, changes):
        if callback or resume:
            raise InputError("callback and resume take one run, so they cannot go with several.")
        found = RunSet(make, changes, runs, seed)
        found.go(limits, checkpoint, n_jobs)
        return found
    if callback is not None and not callable(callback):
        raise InputError(f"callback must be a function of the run; got {callback!r}.")
    if resume is None:
        run = make(seed, changes)
    elif isinstance(resume, XCSRun) and checkpoint is None:
        run = make(seed, vars(resume.settings) | changes)
        run.resume(resume, limits)
    else:
        raise InputError("resume takes what solve returned. For a file, pass checkpoint alone.")
    go_with_checkpoint(run, checkpoint, limits, callback)
    return run


def run_maker(problem: Any, rewards: Any = None, bounds: Any = None) -> MakeRun:
    """A maze is read here, since a worker may be in another folder or on another machine."""
    maze = None
    if isinstance(problem, str) and problem.partition(":")[0] == "maze":
        maze = read_maze(problem.partition(":")[2])
    return partial(_new_run, problem, rewards, bounds, maze)


def _new_run(
    problem: Any,
    rewards: Any,
    bounds: Any,
    maze: Maze | None,
    seed: int | None,
    changes: dict[str, Any],
) -> XCSRun:
    """`changes` are settings, and the noise. Only the kernels of this problem are imported."""
    changes = dict(changes)
    check_number(option("noise"), noise := changes.pop("noise", 0.0), 0, 10)
    if seed is not None:
        check_number(option("seed"), seed, 0, whole=True)
        seed = int(seed)
    kind, _, name = problem.partition(":") if isinstance(problem, str) else ("", "", "")
    if isinstance(problem, str) and rewards is not None:
        raise InputError(f"{problem} has its own rewards. Pass rewards only with your own states.")
    if noise and kind in ("gym", "maze"):
        raise InputError(f"{option('noise')} does not apply to a maze or an environment.")
    if kind == "function" or bounds is not None:
        from parsimon.xcs.functions.problems import function_of
        from parsimon.xcs.functions.run import FunctionRun

        return FunctionRun(function_of(problem, rewards, bounds), noise, seed, changes)
    if kind == "gym":
        from parsimon.xcs.agents.run import registered_run

        return registered_run(name, seed, changes)
    if maze is not None:
        from parsimon.xcs.multi_step.run import MazeRun

        return MazeRun(maze, seed, changes)
    from parsimon.xcs.single_step.problems import named_problem, own_problem
    from parsimon.xcs.single_step.run import SingleStepRun

    found = named_problem(problem) if isinstance(problem, str) else own_problem(problem, rewards)
    return SingleStepRun(found, noise, seed, changes)
