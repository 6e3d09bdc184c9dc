"""`parsimon takeover time`."""

from dataclasses import asdict

from parsimon.cli.commands.takeover.options import ContestOptions, Goal, Selection
from parsimon.cli.commands.takeover.wording import offspring, percent, setting
from parsimon.cli.groups import JsonFlag
from parsimon.cli.terminal import aligned, print_json, print_lines, print_notices


def time(
    *, selection: Selection = None, options: ContestOptions, p: Goal = 0.99, json: JsonFlag = False
) -> None:
    """Give the takeover time and the risk of extinction.

    The best rule of a niche competes with a less accurate rival. Time counts offspring, so one
    run of the genetic algorithm takes two steps.
    """
    from parsimon.takeover.advice import forecast

    contest = options.contest(selection)
    result = forecast(contest, p)
    print_notices(result.notices)
    if json:
        print_json({**result._asdict(), "settings": {**asdict(contest), "p": p}})
        return
    rows = [
        ["Selection", contest.scheme],
        [f"Time to reach {percent(p)}", offspring(result.time)],
    ]
    if result.extinction_probability is not None:
        rows.append(["Risk of extinction", percent(result.extinction_probability)])
    if result.expected_time is not None:
        rows.append(["Mean time if it survives", offspring(result.expected_time)])
    print_lines([*setting(contest), "", *aligned(rows, "<<")])
    if result.reasons:
        print_lines(["", *dict.fromkeys(result.reasons.values())])
    if contest.niches > 1:
        print_lines(["`parsimon takeover compare` estimates the risk for several niches."])
