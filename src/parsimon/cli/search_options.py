"""The options that `testors`, `keys` and `hitting-sets` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from parsimon.cli.groups import takes
from parsimon.errors import InputError
from parsimon.storage.atomic import check_output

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
        bool, typer.Option("--estimate", help="Only estimate the count, the time and the output.")
    ] = False
    checkpoint: Annotated[
        Path | None, takes("FILE", "Save open work here; the same command goes on from it.")
    ] = None

    def check(self, source: str, as_json: bool) -> None:
        """Refuse what cannot work, before the input is read."""
        if self.out is not None and self.out_parts is not None:
            raise InputError("--out and --out-parts are two ways to write the sets. Choose one.")
        if self.out == "-" and as_json:
            raise InputError("--out - and --json both need standard output. Give --out a file.")
        check_output(None if self.out == "-" else self.out, [source])
        check_output(self.checkpoint, [source])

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
