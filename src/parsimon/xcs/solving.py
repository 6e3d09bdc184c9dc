"""Run XCS on a problem: a benchmark, a maze, or the user's own."""

from typing import Any, Protocol

from parsimon.deadline import Progress
from parsimon.errors import InputError, check_number, with_python_scalars
from parsimon.wording import option
from parsimon.xcs.limits import Limits


class AnySolver(Protocol):
    """The state of one run, which outlives Ctrl-C."""

    def run(self, limits: Limits, progress: Progress = ...) -> None: ...

    def solution(self) -> Any: ...


def solve(
    problem: Any,
    rewards: Any = None,
    *,
    trials: int | None = None,
    noise: float = 0.0,
    seed: int | None = None,
    stop_when_solved: bool = True,
    episodes: int | None = None,
    time_limit: float | None = None,
    condense: int = 0,
    bounds: Any = None,
    **settings: Any,
) -> Any:
    """Learn by trial and reward which action is best in each state.

    Args:
        problem: "multiplexer:20", "parity:6", "count-ones:7" or "maze:FILE". Or your own states,
            as whole numbers from 0: an array of shape (states, features) to draw from, or a
            function `(numpy_generator, count)` that makes one.
        rewards: For your own states, an array of shape (states, actions), or a function of an
            array of states that makes one. A trial sees the reward of one action only.
        bounds: A pair (least, greatest) for each input of your own function, which XCSF then
            approximates. `problem` takes an array of shape (points, inputs), and returns a number
            for each point. "function:crossed-ridge" and "function:sine" need no bounds.
        trials: The most explore trials. By default 200 times the population size.
        noise: The standard deviation of normal noise on each reward, as a share of their range.
        seed: Fixes the result.
        episodes: The most explore episodes in a maze.
        time_limit: Stop after this many seconds, with `complete` False.
        condense: End with so many trials that make no new rules, which leaves few.
        settings: Fields of `parsimon.xcs.settings.Settings`, such as `population_size`,
            `selection` and `tournament_size`.
    """
    settings = with_python_scalars(settings)
    limits = Limits(trials, episodes, time_limit, stop_when_solved, condense)
    solver = new_solver(problem, rewards, noise=noise, seed=seed, changes=settings, bounds=bounds)
    solver.run(limits)
    return solver.solution()


def new_solver(
    problem: Any,
    rewards: Any = None,
    *,
    noise: float,
    seed: int | None,
    changes: dict[str, Any],
    bounds: Any = None,
) -> AnySolver:
    """The arguments are those of `solve`. Only the kernels of this kind of problem are imported."""
    if seed is not None:
        check_number(option("seed"), seed, 0, whole=True)
    kind, _, name = problem.partition(":") if isinstance(problem, str) else ("", "", "")
    if isinstance(problem, str) and rewards is not None:
        raise InputError(f"{problem} has its own rewards. Pass rewards only with your own states.")
    if kind == "function" or bounds is not None:
        from parsimon.xcs.functions.problems import function_of
        from parsimon.xcs.functions.solver import FunctionSolver

        return FunctionSolver(function_of(problem, rewards, bounds), noise, seed, changes)
    if kind == "gym":
        raise InputError(f"Use XCSAgent().learn(gymnasium.make({name!r})) for an environment.")
    if kind == "maze":
        from parsimon.xcs.multi_step.maze import read_maze
        from parsimon.xcs.multi_step.solver import MazeSolver

        if noise:
            raise InputError(f"{option('noise')} does not apply to a maze.")
        return MazeSolver(read_maze(name), seed, changes)
    from parsimon.xcs.single_step.problems import named_problem, own_problem
    from parsimon.xcs.single_step.solver import Solver

    found = named_problem(problem) if isinstance(problem, str) else own_problem(problem, rewards)
    return Solver(found, noise, seed, changes)
