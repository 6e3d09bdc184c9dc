"""The options that `testors`, `keys` and `hitting-sets` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from parsimon.cli.groups import refuse_others, takes
from parsimon.errors import InputError, check_number
from parsimon.storage.atomic import check_output

_WITH_A_SAMPLE = ("sample", "seed", "out", "max_size", "margin", "time_limit", "jobs", "matrix_out")

TargetTolerance = Annotated[
    float | None,
    takes("T", "The target is a number: tell apart the rows whose targets are over T apart."),
]


@dataclass(frozen=True)
class SearchFlags:
    count: Annotated[bool, typer.Option("--count", help="Only count: the fastest way.")] = False
    out: Annotated[
        str | None,
        takes("FILE", "Write a set a line, tab-separated; - for standard output."),
    ] = None
    out_parts: Annotated[
        Path | None, takes("FOLDER", "Let the workers write the sets as files in a folder.")
    ] = None
    max_size: Annotated[int | None, takes("N", "Find only the sets of up to N members.")] = None
    limit: Annotated[int | None, takes("N", "Stop after N sets.")] = None
    time_limit: Annotated[float | None, takes("SECONDS", "Stop after this long.")] = None
    jobs: Annotated[int | None, takes("N", "Threads. By default, one for each core.")] = None
    method: Annotated[
        str, takes("auto|br|lex|ct-ext", "The default search, or a published method.")
    ] = "auto"
    margin: Annotated[
        int, takes("N", "Need N members to separate each pair, or to meet each set.")
    ] = 1
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only estimate the count, the sizes and the weights.")
    ] = False
    sample: Annotated[int | None, takes("N", "Only draw N of the sets at random.")] = None
    seed: Annotated[int, takes("N", "Fixes an estimate or a sample.")] = 0
    plot: Annotated[Path | None, takes("FILE", "Draw the weights, as .png, .svg or .pdf.")] = None
    matrix_out: Annotated[
        Path | None, takes("FILE", "Write the basic matrix as numbers, and FILE.names.")
    ] = None
    checkpoint: Annotated[
        Path | None, takes("FILE", "Save open work here; the same command goes on from it.")
    ] = None

    def check(self, source: str, as_json: bool) -> None:
        """Refuse what cannot work, before the input is read."""
        if self.out is not None and self.out_parts is not None:
            raise InputError("--out and --out-parts are two ways to write the sets. Choose one.")
        if self.out == "-" and as_json:
            raise InputError("--out - and --json both need standard output. Give --out a file.")
        if self.sample is not None:
            check_number("--sample", self.sample, 1, whole=True)
            refuse_others("--sample", self, _WITH_A_SAMPLE)
        check_number("--seed", self.seed, 0, whole=True)
        if self.plot:
            from parsimon.report.figures import check_figure_path  # slow to load

            if self.count and not self.estimate:
                raise InputError("--count gives no weights for --plot to draw. Leave one out.")
            check_figure_path(self.plot)
        out, names = (
            None if self.out == "-" else self.out,
            self.matrix_out and f"{self.matrix_out}.names",
        )
        files = [source, out, self.checkpoint, self.plot, self.matrix_out, names]
        for place, file in enumerate(files[1:], 1):
            check_output(file, files[:place])

    def keywords(self) -> dict[str, Any]:
        """The search keywords of `typical_testors`."""
        return {
            "max_size": self.max_size,
            "limit": self.limit,
            "time_limit": self.time_limit,
            "method": self.method,
            "margin": self.margin,
            "n_jobs": self.jobs,
            "checkpoint": self.checkpoint,
        }
