"""From raw columns to a table: settle the names, the class and the rows that count."""

from collections import Counter
from dataclasses import replace

from parsimon.errors import InputError
from parsimon.tables.kinds import typed_columns
from parsimon.tables.raw import RawTable, Settings
from parsimon.tables.table import NominalColumn, Table
from parsimon.tables.wording import check_names, counted, listed, named, quoted


def assemble(raw: RawTable, settings: Settings) -> Table:
    raw.names = distinct_names(raw.names, raw.notices)
    target = _target_name(raw, settings)
    if target is not None:
        settings = replace(settings, categorical=(*settings.categorical, target))
    columns = {column.name: column for column in typed_columns(raw, settings)}
    labels = None if target is None else columns.pop(target)
    assert labels is None or isinstance(labels, NominalColumn)
    table = Table(tuple(columns.values()), labels, raw.row_numbers, raw.source, tuple(raw.notices))
    return _labelled_rows(table) if settings.labelled else table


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
            f"{listed(renamed)}. Rename them, or leave them out with --ignore."
        )
    return result


def _target_name(raw: RawTable, settings: Settings) -> str | None:
    if settings.target is not None:
        return check_names(settings.target, raw.names, raw.source, "--target")[0]
    return (raw.target or raw.names[-1]) if settings.labelled else None


def _labelled_rows(table: Table) -> Table:
    assert table.target is not None
    known, name = table.target.known, quoted(table.target.name)
    if known.all():
        return table
    if not known.any():
        raise InputError(
            f"The class column {name} of {table.source} is empty. Name another with --target."
        )
    unlabelled = table.row_numbers[~known]
    notice = (
        f"Left out {counted(len(unlabelled), 'row')} with no label in {name}: "
        f"{named('row', unlabelled)}. If the class is another column, name it with --target."
    )
    return replace(table.take(known), notices=(*table.notices, notice))
