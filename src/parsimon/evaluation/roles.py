"""Give a table its `groups`, `order` and `weights`: those asked for, and those that it shows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.data.columns import choose_columns, feature_names
from parsimon.data.table import Column, NominalColumn, NumericColumn, Table
from parsimon.errors import InputError
from parsimon.evaluation.copies import Codes, find_copies
from parsimon.evaluation.subjects import find_subjects, sureness_of
from parsimon.wording import as_names, check_names, counted, named, option, quoted

_HEAVIEST = 1e12


def with_roles(
    table: Table,
    group: Any = None,
    order_by: Any = None,
    weights: Any = None,
    *,
    ignore: Iterable[str] = (),
    keep: Iterable[str] = (),
) -> Table:
    """`table`, ready to be split and scored. Rows that weigh nothing are left out.

    Each of `group`, `order_by` and `weights` is the name of a feature, a column, or a value for
    each row. With no `group`, a column that names subjects is looked for, unless it is in `keep`.
    Copies of a row always join its group. `group=False` turns both off.
    """
    if order_by is not None:
        column = _column(order_by, table, option("order_by"))
        order = _numbers(column, table, option("order_by"), "dates or numbers")
        if not np.ptp(order):
            raise InputError(f"Every row has the same {option('order_by')}, so none comes later.")
        table = _with_role(table, "order", order, column)
    if weights is not None:
        table = _weighted(table, _column(weights, table, option("weights")))
    if group is None and table.groups is None:
        table = _with_subjects(table, as_names(keep), as_names(ignore))
    elif group is not None and group is not False:
        column = _column(group, table, option("group"))
        table = _with_role(table, "groups", _subject_codes(column), column)
    table = table if group is False else _with_copies(table, ignore, keep)
    return table if table.weights is None else _without_weightless(table)


def with_roles_among(
    rows: Table, names: Sequence[str], read: Callable[[str], Column], group: Any, weights: Any
) -> Table:
    """As `with_roles`, for rows that are only scored. Their source has columns of these `names`."""

    def named_by(given: Any, keyword: str) -> Any:
        if not isinstance(given, str):
            return given
        return read(check_names(given, names, rows.source, option(keyword))[0])

    if group is None:
        likely = tuple(read(name) for name in names if sureness_of(name) and name not in rows.names)
        if (group := find_subjects(replace(rows, features=likely, named=True))) is not None:
            said = (
                f"The column {quoted(group.name)} seems to name subjects, which widens intervals."
            )
            rows = _noted(rows, f"{said} {_how_to_stop()}")
    group = False if group is None else named_by(group, "group")
    return with_roles(rows, group, weights=named_by(weights, "weights"))


def split_words(table: Table) -> str:
    """How the folds were made, to follow "in 5 folds"; nothing, if at random."""
    words, names = [], {role: quoted(name) for role, name in table.roles.items()}
    if table.order is not None:
        words.append(
            f"learn only from earlier rows{' by ' + names['order'] if 'order' in names else ''}"
        )
    if table.groups is not None:
        words.append(f"keep each {names.get('groups', 'group of like rows')} together")
    return f" that {' and '.join(words)}" if words else ""


def _column(given: Any, table: Table, given_to: str) -> Column:
    """One that is not of the table has no name."""
    if isinstance(given, str):
        return table.select(feature_names(given, table, given_to)).features[0]
    if isinstance(given, NumericColumn | NominalColumn):
        return given
    values = given if hasattr(given, "dtype") else np.array(given, object)
    if given_to == option("weights"):
        return NumericColumn("", _weights_in(values, len(table)))
    if np.shape(values) != (len(table),):
        raise InputError(
            f"{given_to} must name a column, or hold a value for each of the {len(table):,} rows."
        )
    import pandas as pd  # slow to load

    from parsimon.io.frames import as_table

    if given_to == option("group"):  # labels mean only themselves, however they are spelt
        return NominalColumn("", pd.factorize(np.asarray(values, object))[0].astype(np.int32), ())
    return replace(as_table({given_to: values}).features[0], name="")


def _weights_in(values: Any, rows: int) -> NDArray[np.float64]:
    try:
        return np.broadcast_to(np.asarray(values, float), rows)
    except (TypeError, ValueError) as error:
        raise InputError(f"The weights must be {rows:,} numbers, one a row: {error}.") from error


def _with_role(table: Table, role: str, values: Any, column: Column) -> Table:
    roles = {**table.roles, role: column.name} if column.name else table.roles
    return replace(table, roles=roles, **{role: values})


def _numbers(column: Column, table: Table, given_to: str, kind: str) -> NDArray[np.float64]:
    called = f"The column {quoted(column.name)} (given to {given_to})" if column.name else given_to
    if not column.known.all():
        rows = named("row", table.row_numbers[~column.known].tolist())
        raise InputError(f"{called} has no value in {rows}. Fill it in, or leave such rows out.")
    if not isinstance(column, NumericColumn):
        raise InputError(f"{called} must hold {kind}, but holds {quoted(column.texts()[0])}.")
    return column.values


def _weighted(table: Table, column: Column) -> Table:
    weights = _numbers(column, table, option("weights"), "numbers")
    if (wrong := (weights < 0) | (weights > _HEAVIEST)).any():
        raise InputError(
            f"A weight must be from 0 to {_HEAVIEST:g}, but row {table.row_numbers[wrong][0]} of "
            f"{table.source} has {weights[wrong][0]:g}."
        )
    if not weights.any():
        raise InputError(f"Every weight is zero, so no row of {table.source} is left.")
    return _with_role(table, "weights", weights, column)


def _without_weightless(table: Table) -> Table:
    if (kept := table.row_weights > 0).all():
        return table
    return _noted(table.take(kept), f"Left out {counted(int((~kept).sum()), 'row')} of weight 0.")


def _subject_codes(column: Column) -> Codes:
    """A row with no subject is a subject of its own."""
    codes = column.as_categories().codes.astype(np.intp)
    codes = np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)
    if not np.ptp(codes):
        raise InputError("Every row is in the same group, so none can be held out.")
    return codes


def _with_subjects(table: Table, keep: tuple[str, ...], ignore: tuple[str, ...]) -> Table:
    column = find_subjects(table, {*keep, *table.roles.values()})
    if column is None or {*ignore, *table.roles.values(), column.name}.issuperset(table.names):
        return table
    codes = _subject_codes(column)
    return _noted(
        _with_role(table, "groups", codes, column),
        f"The column {quoted(column.name)} seems to name {len(np.unique(codes)):,} subjects, so it "
        f"is no feature, and each one's rows are held out together. {_how_to_stop()}",
    )


def _with_copies(table: Table, ignore: Iterable[str], keep: Iterable[str]) -> Table:
    groups = find_copies(table.select(choose_columns(table, ignore, keep).names))
    if groups is None:
        return table
    copies = len(table) - len(np.unique(groups))
    if table.groups is not None:
        groups = _joined(table.groups, groups)
        sizes, before = np.bincount(groups), np.unique(table.groups, return_counts=True)[1]
        # Rows that many subjects share would join them all, and leave nothing to hold out.
        if len(sizes) == len(before) or sizes.max() > max(before.max(), len(table) / 5):
            return table
    return _noted(
        replace(table, groups=groups),
        f"{copies:,} of the {len(table):,} rows are copies of others, so each row is held out "
        f"together with its copies. {_how_to_stop()}",
    )


def _joined(first: Codes, second: Codes) -> Codes:
    """The finest groups that part neither."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    second = second + first.max() + 1
    links = coo_array((np.ones(len(first)), (first, second)), shape=(second.max() + 1,) * 2)
    return np.unique(connected_components(links, directed=False)[1][first], return_inverse=True)[1]


def _how_to_stop() -> str:
    return f"{option('groups', False, flag='--no-group')} turns this off."


def _noted(table: Table, notice: str) -> Table:
    return replace(table, notices=(*table.notices, notice))
