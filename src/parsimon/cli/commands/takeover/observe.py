"""`parsimon takeover observe`."""

import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from parsimon.cli.commands.takeover.wording import offspring, percent
from parsimon.cli.groups import JsonFlag, takes
from parsimon.cli.progress import progress_bar
from parsimon.cli.terminal import aligned, print_json, print_lines, print_notices
from parsimon.cli.xcs_options import EvolutionOptions
from parsimon.errors import InputError
from parsimon.storage.atomic import check_output

if TYPE_CHECKING:
    from parsimon.takeover.observation import Observation


@dataclass(frozen=True)
class BothSchemes(EvolutionOptions):
    selection: Annotated[
        str, Option(metavar="tournament|roulette", help="By default, one after the other.")
    ] = "roulette,tournament"


def observe(
    problem: Annotated[str, Argument(metavar="PROBLEM", help="Such as multiplexer:11.")],
    evolution: BothSchemes,
    noise: Annotated[float, takes("SD", "Normal noise on each reward.")] = 0.0,
    runs: Annotated[int, Option(min=1, help="The runs with each scheme.")] = 5,
    out: Annotated[Path | None, takes("FILE", "Write the curves to this CSV file.")] = None,
    plot: Annotated[Path | None, takes("FILE", "Draw them: PNG, SVG or PDF.")] = None,
    json: JsonFlag = False,
) -> None:
    """Watch the best rule of each niche take over in whole runs of XCS, beside the models."""
    from parsimon.io.writing import write_records
    from parsimon.report.figures import check_figure_path, save_figure
    from parsimon.report.takeover_plots import observation_figure
    from parsimon.takeover.observation import lineages, observation
    from parsimon.xcs.solving import run_maker

    check_figure_path(plot)
    check_output(out, [plot])
    changes: dict[str, Any] = {"noise": noise} | evolution.given()
    make, seen, notices = run_maker(problem), [], []
    schemes = given if isinstance(given := changes["selection"], list) else [given]
    with progress_bar("Observing") as show:
        for at, scheme in enumerate(schemes):
            found = []
            for done in range(runs):
                seed = evolution.seed + done
                run = make(seed, changes | {"selection": scheme})
                found += lineages(run, evolution.trials)
                show((at * runs + done + 1) / (len(schemes) * runs), scheme)
            if observed := observation(found, run.settings):
                seen.append(observed)
            else:
                notices.append(f"Under {scheme}, no best rule lasted. Try more --trials.")
    if not seen:
        raise InputError(" ".join(notices))
    if out:
        write_records(out, [row for each in seen for row in each.rows()])
    if plot:
        save_figure(observation_figure(f"{problem}, noise {noise:g}", seen), plot)
    print_notices(notices)
    if json:
        print_json({each.contest.selection: _keys(each) for each in seen} | {"notices": notices})
    else:
        columns = [_column(each) for each in seen]
        table = [[name, *(each[name] for each in columns)] for name in columns[0]]
        print_lines(aligned(table, "<" + ">" * len(seen)))


def _keys(seen: "Observation") -> dict[str, Any]:
    figures = {name: getattr(seen, name) for name in ("lasted", "lost", "model_lost", "time")}
    model_time = seen.model_time if math.isfinite(seen.model_time) else None
    return figures | {
        "model_time": model_time,
        "contest": asdict(seen.contest),
        "curve": seen.rows(),
    }


def _column(seen: "Observation") -> dict[str, str]:
    return {
        "": seen.contest.scheme,
        "Niche size n, measured": f"{seen.contest.n:,}",
        "Accuracy ratio ρ, measured": f"{seen.contest.rho:.2g}",
        "Best rules that lasted": f"{seen.lasted:,}",
        "Time to half of the niche": offspring(seen.time) if seen.time else "not seen",
        "  by the model": offspring(_keys(seen)["model_time"]),
        "Lost before that": percent(seen.lost),
        "  by the chain": percent(seen.model_lost),
        "Share in the end": percent(seen.mean[-1]),
    }
