"""Compile the kernels of mazes, agents and XCSF ahead. Rule lists compile the plain trial."""

from parsimon.jit.warm_ups import warm_up


@warm_up()
def multi_step() -> None:
    from parsimon.xcs.agents.learning import ReplayLearner
    from parsimon.xcs.agents.settings import AgentSettings
    from parsimon.xcs.agents.spaces import Feature, Spaces
    from parsimon.xcs.multi_step.maze import Maze
    from parsimon.xcs.multi_step.run import MazeRun
    from parsimon.xcs.runs import RunLimits

    MazeRun(Maze(".F", "a maze"), 0, {}).go(RunLimits(episodes=1))
    spaces = Spaces((Feature("x", 0.0, 1.0, False),), ("go",), 0)
    learner = ReplayLearner(spaces, AgentSettings(random_steps=1), 0)
    learner.observe([0.0], [1.0], 0, 1.0, True, False)
    learner.best_action([0.0])


@warm_up()
def functions() -> None:
    from parsimon.xcs.solving import solve

    first = solve("function:sine", trials=1)  # one rule leaves gaps, so the nearest box is sought
    solve("function:sine", trials=2, resume=first)
