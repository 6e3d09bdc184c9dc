"""`parsimon select`: the smallest or cheapest sets of features."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parsimon.cli.groups import JsonFlag, takes
from parsimon.cli.progress import progress_bar
from parsimon.cli.search_options import TargetTolerance
from parsimon.cli.selection_options import INTERRUPTED_NOTICE, TermOptions, best_keys, heading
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
    from parsimon.data.encoded import EncodedTable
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
    time_limit: Annotated[float | None, takes("SECONDS", "Then give the best sets so far.")] = None,
    out_table: Annotated[
        Path | None, takes("FILE", "Write the best set's columns and the class as CSV.")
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
        search = Search.of_table(encoded, checked, top, separate, deadline, progress=progress)
        answer = None
        try:
            answer = _Answer(search.run(progress))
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
        goal = _goal(answer.selection, _objects(encoded.target, target_tolerance), separate)
        print_lines(heading(answer.selection, goal, top, terms.priced, "feature"))
        print_lines(_unseparated(answer.selection, encoded))
        print_lines(_lines(answer, terms.priced))
    if answer.interrupted:
        raise typer.Exit(INTERRUPTED)


def _notices(answer: _Answer) -> list[str]:
    notices = list(answer.selection.notices)
    if answer.interrupted:
        notices.append(INTERRUPTED_NOTICE)
    elif answer.selection.unseparated_pairs is not None and answer.selection.sampled:
        notices.append("The shares that are below 100% are estimates from a sample of the pairs.")
    return notices


def _keys(answer: _Answer) -> dict[str, Any]:
    selection = answer.selection
    keys = best_keys(selection) | {
        "pairs": selection.pairs,
        "unseparated_pairs": selection.unseparated_pairs,
        "alternatives": [asdict(member) for member in answer.members],
    }
    return keys | ({"curve": [asdict(point) for point in answer.curve]} if answer.curve else {})


def _objects(target: str, tolerance: float | None) -> str:
    if tolerance is None:
        return f"objects of different {target!r}"
    return f"objects whose {target!r} differs by more than {number_text(tolerance)}"


def _goal(selection: "Selection", objects: str, share: float) -> tuple[str, str]:
    """The verb and the object of what the sets do. They name the pairs that are left out."""
    alike, part = selection.unseparated_pairs, f"{100 * share:.10g}% of "
    if alike is None:
        pairs = f"{part * (share < 1)}a sample of the pairs of {objects}"
    elif alike:
        separable = f"{selection.pairs - alike:,}"
        pairs = f"{part * (share < 1)}{separable} of the {selection.pairs:,} pairs of {objects}"
    else:
        pairs = f"{f'{part}the pairs' if share < 1 else 'every pair'} of {objects}"
    return "separate", pairs


def _unseparated(selection: "Selection", encoded: "EncodedTable") -> Iterator[str]:
    if alike := selection.unseparated_pairs:
        mend = ". Finer --bins might" if encoded.bins else ""
        yield f"No feature in use separates the other {counted(alike, 'pair')}{mend}."


def _lines(answer: _Answer, priced: bool) -> Iterator[str]:
    selection = answer.selection
    separable = 1 - (selection.unseparated_pairs or 0) / selection.pairs

    def of_all(share: float) -> str:
        """The text counts all pairs, so that 100% leaves none."""
        return "about " * (selection.unseparated_pairs is None) + percent(share * separable)

    yield from _set_lines(selection.best, priced, of_all)
    if answer.members:
        yield ""
        yield "If one feature of the first set is lost:"
        rows = [
            (each.feature, of_all(each.separated_without), _stand_ins(each, of_all))
            for each in answer.members
        ]
        yield from aligned([("feature", "the rest separate", "can stand in"), *rows], "<><")
    if answer.curve:
        yield ""
        yield f"The most that each {'cost' if priced else 'size'} separates:"
        yield from _set_lines(answer.curve, priced, of_all)
        if not all(point.optimal for point in answer.curve):
            yield "* The best found, not proven."


def _set_lines(
    sets: Sequence["FeatureSet"], priced: bool, shown: Callable[[float], str]
) -> list[str]:
    rows = [("size", "cost", "separates", "features")]
    for each in sets:
        mark = "" if getattr(each, "optimal", True) else " *"
        features = (", ".join(each.features) or "(none)") + mark
        rows.append(
            (str(len(each.features)), cost_text(each.cost), shown(each.separated), features)
        )
    return aligned(rows, ">>><") if priced else aligned([(a, c, d) for a, _, c, d in rows], ">><")


def _stand_ins(member: "Member", shown: Callable[[float], str]) -> str:
    if not member.stand_ins:
        for name, share in member.nearest.items():
            return f"none; the nearest is {name} ({shown(share)})"
        return "none"
    more = len(member.stand_ins) - _STAND_INS_SHOWN
    return ", ".join(member.stand_ins[:_STAND_INS_SHOWN]) + (
        f" and {more:,} more" if more > 0 else ""
    )
