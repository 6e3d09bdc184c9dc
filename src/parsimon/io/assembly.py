"""From raw columns to a table: settle the names, the class and the rows that count."""

from collections import Counter
from dataclasses import replace

from parsimon.data.table import NominalColumn, Table
from parsimon.errors import InputError
from parsimon.io.kinds.deciding import ColumnTyper
from parsimon.io.raw import RawTable, ReadSettings
from parsimon.wording import check_names, counted, listed, named, option, quoted


def assemble(raw: RawTable, settings: ReadSettings) -> Table:
    raw.names = distinct_names(raw.names, raw.notices)
    check_columns(raw, settings)
    name = _target_name(raw, settings)
    # The class goes first, so that notes in rows with no label do not sway a column's kind.
    target = None if name is None else _take_target(raw, name, settings)
    typer = ColumnTyper(raw, settings)
    features = typer.features()
    notices = (*raw.notices, *typer.doubts.notices())
    return Table(features, target, raw.row_numbers, raw.source, notices, raw.named, raw.aside)


def check_columns(raw: RawTable, settings: ReadSettings) -> None:
    """Refuse options that name columns which are not there."""
    if not settings.categorical and not settings.numeric:
        return
    known, categorical, numeric = dict.fromkeys(raw.names), option("categorical"), option("numeric")
    check_names(settings.categorical, known, raw.source, categorical)
    check_names(settings.numeric, known, raw.source, numeric)
    if both := sorted(set(settings.categorical) & set(settings.numeric)):
        raise InputError(f"Both {categorical} and {numeric} name {listed(both)}. Choose one.")


def distinct_names(names: list[str], notices: list[str]) -> list[str]:
    """Call a column with no name x0, x1, ... by its position, and number the repeats of a name."""
    taken, seen = set(names), Counter[str]()
    result, renamed = [], []
    for position, name in enumerate(names):
        seen[name] += 1
        if name and seen[name] == 1:
            result.append(name)
            continue
        fresh = f"{name}_{seen[name]}" if name else f"x{position}"
        while fresh in taken:
            fresh += "_"
        taken.add(fresh)
        result.append(fresh)
        if name:
            renamed.append(fresh)
    if renamed:
        repeated = [name for name, count in seen.items() if name and count > 1]
        notices.append(
            f"The header repeats the {named('name', repeated)}, so later columns are called "
            f"{listed(renamed)}. Rename them, or leave them out with {option('ignore')}."
        )
    return result


def _target_name(raw: RawTable, settings: ReadSettings) -> str | None:
    if settings.target is not None:
        return check_names(settings.target, raw.names, raw.source, option("target"))[0]
    return (raw.target or raw.names[-1]) if settings.labelled else None


def _take_target(raw: RawTable, name: str, settings: ReadSettings) -> NominalColumn:
    """Take the class out of `raw`, and with it the rows that have no label."""
    cells = raw.columns.pop(raw.names.index(name))
    raw.names.remove(name)
    typer = ColumnTyper(replace(raw, names=[name], columns=[cells]), settings)
    target = typer.target(0)
    raw.notices += typer.doubts.notices()
    if not settings.labelled or target.known.all():
        return target
    if not target.known.any():
        raise InputError(
            f"The class column {quoted(name)} of {raw.source} is empty. "
            f"Name another with {option('target')}."
        )
    unlabelled = raw.row_numbers[~target.known]
    raw.notices.append(
        f"Left out {counted(len(unlabelled), 'row')} with no label in {quoted(name)}: "
        f"{named('row', unlabelled)}. If the class is another column, "
        f"name it with {option('target')}."
    )
    raw.keep_rows(target.known)
    return target.take(target.known)
