"""How an agent's run in an environment is shown."""

from collections.abc import Iterator
from typing import Any

from parsimon.agents.solver import GymSolution
from parsimon.cli.commands.solve.common import speed_line
from parsimon.wording import counted


def keys(solution: GymSolution) -> dict[str, Any]:
    agent, policy = solution.agent, solution.policy
    return {
        "problem": solution.problem,
        "solved_at": agent.solved_at_,
        "episodes": agent.episodes_,
        "trials": agent.steps_,
        "seconds": solution.seconds,
        "settings": agent.settings_,
        "curve": [point._asdict() for point in agent.curve_],
        "mean_return": solution.mean_return,
        "test_episodes": solution.tested,
        "policy": [rule.text for rule in policy.rules] if policy else [],
        "policy_return": policy and policy.mean_return,
    }


def lines(solution: GymSolution) -> Iterator[str]:
    agent, goal = solution.agent, solution.goal
    outcome = "Played" if goal is None else "Solved" if agent.solved_at_ else "Did not solve"
    episodes = counted(agent.solved_at_ or agent.episodes_, "explore episode")
    yield f"{outcome} {solution.problem} in {episodes}."
    aim = "" if goal is None else f" The goal is {goal:g}."
    yield f"Mean return over {solution.tested:,} new episodes: {solution.mean_return:.4g}.{aim}"
    yield speed_line(agent.steps_, "step", solution.seconds)
    if policy := solution.policy:
        yield ""
        yield f"The policy as {counted(len(policy.rules), 'rule')}. The first that matches decides."
        yield from (f"  {rule.text}" for rule in policy.rules)
        yield policy.verdict


def figure(solution: GymSolution) -> Any:
    from parsimon.report.agent_plots import return_curve

    return return_curve(solution)
