"""What is said of a run on each kind of problem, and of many runs."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from parsimon.cli.progress import duration
from parsimon.cli.terminal import aligned
from parsimon.wording import counted, percent
from parsimon.xcs.experiments import SHARES, RunSet
from parsimon.xcs.runs import XCSRun

if TYPE_CHECKING:  # a run loads the kernels of its own kind alone
    from parsimon.xcs.agents.run import AgentRun
    from parsimon.xcs.functions.run import Box, FunctionRun
    from parsimon.xcs.multi_step.run import MazeRun

Description = tuple[dict[str, Any], list[str], list[str]]
"""The keys of the JSON object, the lines of text, and the notices."""

_RULES_SHOWN = 8
_LARGEST_SIDE_SHOWN = 40
_MOST_EPISODES, _STEPS_TESTED = 1000, 40_000


def described(found: Any) -> Description:
    if isinstance(found, RunSet):
        return _several(found)
    kinds: dict[str, Any] = {"function": _function, "gym": _agent, "maze": _maze}
    own, lines, notices = kinds.get(found.problem.partition(":")[0], _single_step)(found)
    keys = {name: getattr(found, name) for name in ("problem", "solved_at", "trials", "seconds")}
    keys |= {"settings": found.settings.to_dict(), "curve": [e._asdict() for e in found.curve]}
    return keys | own, lines, found.notices + notices


def _single_step(run: XCSRun) -> Description:
    last = f": {percent(run.curve[-1].accuracy)} right" if run.curve else ""
    outcome = f"Did not solve {run.problem} in {run.trials:,} explore trials{last}."
    if run.solved_at:
        outcome = f"Solved {run.problem} in {run.solved_at:,} explore trials."
    return {}, [outcome, _speed(run, "trial"), *_classifiers(run)], []


def _maze(run: "MazeRun") -> Description:
    from parsimon.xcs.multi_step.maze import DIRECTIONS

    keys = {name: getattr(run, name) for name in ("episodes", "mean_steps", "optimum", "notices")}
    drawn = run.maze.drawn(run.policy)
    lines = [
        _episodes(run, "Did not solve"),
        f"Mean steps to food: {keys['mean_steps']:.2f}. The optimum is {run.optimum:.2f}.",
        _speed(run, "step"),
    ]
    if max(run.maze.grid.shape) <= _LARGEST_SIDE_SHOWN:
        lines += ["", *(f"  {' '.join(row)}" for row in drawn)]
    return keys | {"policy": drawn}, [*lines, *_classifiers(run, list(DIRECTIONS))], []


def _agent(run: "AgentRun") -> Description:
    from parsimon.learners.policies import MOST_RULES, distilled

    earned = run.player.earnings(run.agent.best_action, 0, _MOST_EPISODES, _STEPS_TESTED)
    keys: dict[str, Any] = {"episodes": run.episodes, "mean_return": earned.mean_return}
    keys |= {"test_episodes": earned.episodes, "policy": [], "policy_return": None}
    aim = "" if run.goal is None else f" The goal is {run.goal:g}."
    tested = counted(earned.episodes, "new episode")
    lines = [
        _episodes(run, "Played" if run.goal is None else "Did not solve"),
        f"Mean return over {tested}: {earned.mean_return:.4g}.{aim}",
        _speed(run, "step"),
    ]
    if run.curve:
        policy = distilled(run.agent, run.player, MOST_RULES, earned.episodes, 0)
        keys |= {
            "policy": [rule.text for rule in policy.rules],
            "policy_return": policy.mean_return,
        }
        title = (
            f"The policy as {counted(len(policy.rules), 'rule')}. The first that matches decides."
        )
        lines += ["", title, *(f"  {text}" for text in keys["policy"]), policy.earnings_text]
    return keys, lines, earned.notices


def _function(run: "FunctionRun") -> Description:
    def cells(box: "Box") -> tuple[str, ...]:
        terms = (
            f" {'-' if slope < 0 else '+'} {abs(slope):.3f} × {name}"
            for slope, name in zip(box.slopes, "xy", strict=True)
        )
        sides = (f"{low:5.2f} to {high:5.2f}" for low, high in box.bounds)
        line = f"{box.intercept:6.3f}{''.join(terms)}"
        return *sides, line, f"{box.error:.4f}", f"{box.numerosity:,}"

    mae, boxes = run.mae, run.population
    lines = [
        f"Approximated {run.problem} with a mean absolute error of {mae:.2g}.",
        _speed(run, "trial"),
        *_population(("x", "y"), [*map(cells, boxes)], "<<<>>"),
    ]
    return {"mae": mae, "rules": len(boxes)}, lines, []


def _several(found: RunSet) -> Description:
    runs, variants, columns = [], [], []
    for each in found.variants:
        curve, median = each.curve, each.solved_at
        runs += [
            run._asdict() | {"values": each.values, "curve": [e._asdict() for e in run.curve]}
            for run in each.runs
        ]
        figures = {"runs": len(each.runs), "solved": each.solved, "solved_at": median}
        variants.append({"values": each.values, **figures, "curve": curve})
        last = curve[-1] if curve else {}
        columns.append(
            {name: str(value) for name, value in each.values.items()}
            | {"solved": f"{each.solved} of {len(each.runs)}"}
            | {"median solved_at": "none" if median is None else f"{median:,.0f}"}
            | {name: _with_band(name, last) for name in last if f"{name}_low" in last}
        )
    lines = ["No run has ended."]
    if columns:
        rows = [[name, *(each.get(name, "") for each in columns)] for name in max(columns, key=len)]
        title = f"{counted(len(runs), 'run')} on {found.problem}"
        lines = [f"{title}. The means at the end, with their 95% confidence bands:", ""]
        lines += aligned(rows, "<" + ">" * len(columns))
    return {"problem": found.problem, "runs": runs, "variants": variants}, lines, []


def _with_band(name: str, point: dict[str, float]) -> str:
    mean = point[name]
    margin = max(point[f"{name}_high"] - mean, mean - point[f"{name}_low"])
    form = ".1%" if name in SHARES else ",.0f" if abs(mean) >= 100 else ".3g"
    return f"{mean:{form}}" + (f" ± {margin:{form.replace('3g', '2g')}}" if margin else "")


def _episodes(run: XCSRun, unsolved: str) -> str:
    episodes = counted(run.solved_at or run.episodes, "explore episode")
    return f"{'Solved' if run.solved_at else unsolved} {run.problem} in {episodes}."


def _speed(run: XCSRun, noun: str) -> str:
    rate = f", at {run.trials / run.seconds:,.0f} a second" if run.seconds else ""
    return f"{counted(run.trials, noun)} took {duration(run.seconds)}{rate}."


def _classifiers(run: XCSRun, actions: Sequence[str] = ()) -> Iterator[str]:
    """`actions` names them, in place of their numbers."""
    rows = [
        (text, actions[at] if actions else str(at), f"{payoff:.2f}", f"{error:.3f}", f"{copies:,}")
        for text, at, payoff, error, _, copies, *_ in run.population
    ]
    return _population(("condition", "action"), rows, "<>>>>")


def _population(first: Sequence[str], rows: Sequence[Sequence[str]], sides: str) -> Iterator[str]:
    if rows:
        yield ""
        yield f"The population has {counted(len(rows), 'rule')}. Those with the most copies:"
        yield from aligned([(*first, "prediction", "error", "copies"), *rows[:_RULES_SHOWN]], sides)
