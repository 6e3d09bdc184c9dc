"""Read a file or a frame as a model's own columns were read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from parsimon.data.table import Column, Table
from parsimon.data.texts import find_among, loose_name
from parsimon.errors import InputError
from parsimon.io.assembly import check_columns, distinct_names
from parsimon.io.cells import cell_texts
from parsimon.io.kinds.deciding import ColumnTyper
from parsimon.io.learnt.conforming import conform_column, find_columns
from parsimon.io.raw import RawTable, ReadSettings
from parsimon.io.reading import read_raw
from parsimon.wording import check_names, counted, option


@dataclass(frozen=True)
class NewRows:
    table: Table
    """The columns asked for. Its target is None unless the rows have labels."""
    names: tuple[str, ...]
    """Of all columns in the source, in order."""
    unread: tuple[str, ...]
    """Those of `names` that are not features of `table`."""
    _source: RawTable | Table

    def written(self, name: str) -> list[str]:
        """The cells of any column as the source has them, such as 12.50 and 007."""
        at = self.names.index(name)
        if isinstance(self._source, Table):
            return self._source.columns[at].texts()
        return cell_texts(self._source.columns[at])


def read_like(
    source: Any,
    like: Sequence[Column],
    *,
    labels: Column | None = None,
    by_position: Sequence[str] | None = None,
    extend: bool = False,
    **reading: Any,
) -> NewRows:
    """Read only the columns of `like`, with their kinds, units and codes. No row is left out.

    Args:
        source: Whatever `read_table` takes, or a `Table`.
        labels: The model's target. It is read if the source has it, or from the column that the
            keyword `target` names. A class that the model never saw gets the next code.
        by_position: The names to give the source's columns but for the target. If these are
            x0, x1, ... and the source calls the columns of `like` so too, it keeps its own.
        extend: Whether an unseen category of a feature gets the next code too, or is missing.
        reading: Keywords of `read_table`.
    """
    settings = ReadSettings(**reading, wanted=tuple(column.name for column in like))
    rows = source if isinstance(source, Table) else read_raw(source, settings)
    notices = list(rows.notices)
    names = distinct_names(list(rows.names), notices)
    is_numbered = set(by_position or ()) == {f"x{at}" for at in range(len(by_position or ()))}
    if by_position is not None and not (is_numbered and set(settings.wanted) <= set(names)):
        names = _renamed(names, by_position, labels.name if labels else None, rows.source)
    if isinstance(rows, Table) and rows.target is not None:
        names = distinct_names([*names, rows.target.name], notices)
    positions = find_columns(like, names, rows.source, notices)
    models, read = list(like), set(positions)
    unread = [name for at, name in enumerate(names) if at not in read]
    if labels is not None and (name := _label_name(labels, names, unread, settings, rows.source)):
        models.append(labels)
        positions.append(names.index(name))
    if isinstance(rows, Table):
        columns = list(map(rows.columns.__getitem__, positions))
    else:
        rows.names = names
        check_columns(rows, settings)
        typer = ColumnTyper(rows, settings)
        columns = typer.like(dict(zip(positions, models, strict=True)), positions)
        notices += typer.doubts.notices()
    table = Table((), None, rows.row_numbers, rows.source)
    columns = [
        conform_column(column, model, table, notices, extend=extend or at == len(like))
        for at, (column, model) in enumerate(zip(columns, models, strict=True))
    ]
    target = columns.pop() if len(columns) > len(like) else None
    table = replace(table, features=tuple(columns), target=target, notices=tuple(notices))
    return NewRows(table, tuple(names), tuple(unread), rows)


def _renamed(names: list[str], new: Sequence[str], target: str | None, source: str) -> list[str]:
    if (count := len(names) - (target in names)) != len(new):
        raise InputError(
            f"{source} has {counted(count, 'column')}, but the model takes {len(new):,}, "
            "by position."
        )
    fresh = iter(new)
    return [name if name == target else next(fresh) for name in names]


def _label_name(
    labels: Column, names: list[str], unread: list[str], settings: ReadSettings, source: str
) -> str | None:
    if settings.target is not None:
        return check_names(settings.target, names, source, option("target"))[0]
    [at] = find_among([labels.name], unread, [loose_name])
    return None if at is None else unread[at]
