"""How often each command claims skill on tables whose class is a coin toss.

python -m benchmarks.noise [SEEDS [COMMAND ...]]

The report is run as far as its headline: the later steps change none of these figures.
"""

import contextlib
import io
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from parsimon.cli.app import main as run_command
from parsimon.deadline import NEVER
from parsimon.feature_selection.settings import SelectionSettings
from parsimon.io.frames import as_table
from parsimon.report.study.fitting import Answer, fit_fold
from parsimon.report.study.request import Request


def plain(random: Generator) -> pd.DataFrame:
    """80 rows of 6 columns."""
    frame = pd.DataFrame(random.normal(size=(80, 6)).round(2)).add_prefix("v")
    return frame.assign(y=random.choice(["a", "b"], 80))


def repeated(random: Generator) -> pd.DataFrame:
    """Each of those rows three times."""
    return plain(random).iloc[random.permutation(240) % 80]


def grouped(random: Generator) -> pd.DataFrame:
    """50 patients with 5 like visits each."""
    frame = plain(random).iloc[np.arange(50).repeat(5)]
    values = (frame.drop(columns="y") + random.normal(0, 0.05, (250, 6))).round(2)
    return values.assign(patient_id=[f"P{each}" for each in frame.index], y=frame["y"].to_numpy())


NOISES = {"plain": plain, "repeated": repeated, "grouped": grouped}


def held_out(command: str, frame: pd.DataFrame) -> dict[str, Any]:
    if command == "report":
        request = Request.checked(as_table(frame, "y"), SelectionSettings(scoring=None))
        fits = [fit_fold(request, fold, NEVER, final=False) for fold in request.folds]
        return Answer(request, fits[0], fits).validation.to_dict()
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.redirect_stdout(io.StringIO()) as printed,
        contextlib.redirect_stderr(io.StringIO()),
        contextlib.suppress(SystemExit),
    ):
        frame.to_csv(path := Path(folder, "noise.csv"), index=False)
        run_command([command, str(path), "--cv", "5", "--json"])
    return json.loads(printed.getvalue())["held_out"]


def main(seeds: str = "100", *commands: str) -> None:
    print("| Command | Noise | Says better than chance | Interval above 50% | Mean accuracy |")
    print("|---|---|--:|--:|--:|")
    for command in commands or ("scorecard", "rules", "report"):
        for name, draw in NOISES.items():
            runs = [held_out(command, draw(np.random.default_rng(s))) for s in range(int(seeds))]
            claims = sum(run["better_than_chance"] for run in runs)
            above = sum(run["intervals"]["balanced_accuracy"][0] > 0.5 for run in runs)
            accuracy = np.mean([run["accuracy"] for run in runs])
            print(f"| `{command}` | {name} | {claims} | {above} | {accuracy:.1%} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
