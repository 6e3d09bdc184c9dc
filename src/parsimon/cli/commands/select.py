"""`parsimon select`: the smallest or cheapest sets of features."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parsimon.cli.groups import JsonFlag
from parsimon.cli.progress import progress_bar
from parsimon.cli.search_options import TargetTolerance
from parsimon.cli.selection_options import TermOptions
from parsimon.cli.table_options import EncodeOptions, ReadOptions, TableArgument, table_keys
from parsimon.cli.terminal import (
    INTERRUPTED,
    aligned,
    placed,
    print_json,
    print_lines,
    print_notices,
)
from parsimon.storage.atomic import check_output
from parsimon.wording import cost_text, counted, number_text, percent

if TYPE_CHECKING:
    from parsimon.testors.selection.api import Selection
    from parsimon.testors.selection.separation import CurvePoint, FeatureSet, Member

_STAND_INS_SHOWN = 4


@dataclass
class _Answer:
    selection: "Selection"
    members: Sequence["Member"] = ()
    curve: Sequence["CurvePoint"] = ()
    interrupted: bool = False


def select(
    table: TableArgument,
    terms: TermOptions,
    top: Annotated[int, typer.Option(metavar="K", help="How many sets to give.")] = 1,
    separate: Annotated[
        float,
        typer.Option(metavar="SHARE", help="Separate only this share of the pairs, such as 0.99."),
    ] = 1.0,
    target_tolerance: TargetTolerance = None,
    curve: Annotated[
        bool, typer.Option("--curve", help="Also give the most that each size or cost separates.")
    ] = False,
    time_limit: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Then give the best sets so far.")
    ] = None,
    out_table: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the best set's columns and the class as CSV."),
    ] = None,
    *,
    reading: ReadOptions,
    encoding: EncodeOptions,
    json: JsonFlag = False,
) -> None:
    """Find the smallest or cheapest sets of features that tell the classes apart."""
    from parsimon.io.writing import write_columns
    from parsimon.testors.matrix.numeric_targets import encode_for_testors
    from parsimon.testors.selection.api import Search, deadline_after
    from parsimon.testors.selection.terms import check_terms

    check_output(out_table, [table, terms.costs])
    deadline, source = deadline_after(time_limit), reading.read(table)
    encoded = encode_for_testors(source, target_tolerance, **encoding.keywords())
    checked = check_terms(source, encoded, **terms.keywords())
    with progress_bar("Selecting") as progress:
        search = Search(encoded, checked, top, separate, deadline, progress=progress)
        answer = None
        try:
            search.run()
            answer = _Answer(search.result())
            answer.members = answer.selection.alternatives()
            seconds = time_limit and max(deadline.left, 1e-9)
            answer.curve = answer.selection.curve(seconds) if curve else ()
        except KeyboardInterrupt:
            answer = answer or _Answer(search.result())
            answer.interrupted = True
    if out_table:
        complete = answer.selection.optimal or not (answer.interrupted or deadline.passed)
        out_table = placed(out_table, complete, by_name=answer.interrupted)
        write_columns(out_table, source, answer.selection.best[0].features)
    notices = _notices(answer)
    print_notices(notices)
    if json:
        print_json(table_keys(encoded) | _keys(answer) | {"notices": notices})
    else:
        print_lines(
            _lines(answer, _objects(encoded.target, target_tolerance), top, separate, terms.priced)
        )
    if answer.interrupted:
        raise typer.Exit(INTERRUPTED)


def _notices(answer: _Answer) -> list[str]:
    notices = list(answer.selection.notices)
    if answer.interrupted:
        notices.append("Interrupted: this is what had been found.")
    elif answer.selection.sampled:
        notices.append("The shares that are below 100% are estimates from a sample of the pairs.")
    return notices


def _keys(answer: _Answer) -> dict[str, Any]:
    selection = answer.selection
    keys = {
        "best": [asdict(each) for each in selection.best],
        "optimal": selection.optimal,
        "lower_bound": selection.lower_bound,
        "alternatives": [asdict(member) for member in answer.members],
    }
    return keys | ({"curve": [asdict(point) for point in answer.curve]} if answer.curve else {})


def _objects(target: str, tolerance: float | None) -> str:
    if tolerance is None:
        return f"objects of different {target!r}"
    return f"objects whose {target!r} differs by more than {number_text(tolerance)}"


def _lines(answer: _Answer, objects: str, top: int, share: float, priced: bool) -> Iterator[str]:
    yield from _heading(answer.selection, objects, top, share, priced)
    yield from _set_lines(answer.selection.best, priced)
    if answer.members:
        yield ""
        yield "If one feature of the first set is lost:"
        rows = [
            (each.feature, percent(each.separated_without), _stand_ins(each))
            for each in answer.members
        ]
        yield from aligned([("feature", "the rest separate", "can stand in"), *rows], "<><")
    if answer.curve:
        yield ""
        yield f"The most that each {'cost' if priced else 'size'} separates:"
        yield from _set_lines(answer.curve, priced)
        if not all(point.optimal for point in answer.curve):
            yield "* The best found, not proven."


def _heading(
    selection: "Selection", objects: str, top: int, share: float, priced: bool
) -> Iterator[str]:
    found, best = len(selection.best), "cheapest" if priced else "smallest"
    pairs = "every pair" if share == 1 else f"{100 * share:.10g}% of the pairs"
    sets = f"{best} set that separates" if found == 1 else f"{found:,} {best} sets that separate"
    yield f"The {sets} {pairs} of {objects}"
    if selection.optimal:
        yield "Proven optimal." + (" There is no other." if found < top else "")
        return
    yield "Not proven optimal: the best found so far."
    if bound := selection.lower_bound:
        least = f"costs {cost_text(bound)}" if priced else f"has {counted(int(bound), 'feature')}"
        yield f"Every set {least} or more."


def _set_lines(sets: Sequence["FeatureSet"], priced: bool) -> list[str]:
    rows = [("size", "cost", "separates", "features")]
    for each in sets:
        mark = "" if getattr(each, "optimal", True) else " *"
        features = (", ".join(each.features) or "(none)") + mark
        rows.append(
            (str(len(each.features)), cost_text(each.cost), percent(each.separated), features)
        )
    return aligned(rows, ">>><") if priced else aligned([(a, c, d) for a, _, c, d in rows], ">><")


def _stand_ins(member: "Member") -> str:
    if not member.stand_ins:
        for name, share in member.nearest.items():
            return f"none; the nearest is {name} ({percent(share)})"
        return "none"
    more = len(member.stand_ins) - _STAND_INS_SHOWN
    return ", ".join(member.stand_ins[:_STAND_INS_SHOWN]) + (
        f" and {more:,} more" if more > 0 else ""
    )
