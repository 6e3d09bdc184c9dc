"""Compile the kernels of mazes and agents ahead."""

from parsimon.jit.warm_ups import warm_up


@warm_up()
def multi_step() -> None:
    from parsimon.agents.learning import ReplayLearner
    from parsimon.agents.settings import AgentSettings
    from parsimon.agents.spaces import Feature, Spaces
    from parsimon.xcs.limits import Limits
    from parsimon.xcs.multi_step.maze import Maze
    from parsimon.xcs.multi_step.solver import MazeSolver

    MazeSolver(Maze(".F", "a maze"), 0, {}).run(Limits(episodes=1))
    spaces = Spaces((Feature("x", 0.0, 1.0, False),), ("go",), 0)
    learner = ReplayLearner(spaces, AgentSettings.of(spaces, {"random_steps": 1}), 0)
    learner.observe([0.0], [1.0], 0, 1.0, True, False)
    learner.best_action([0.0])
