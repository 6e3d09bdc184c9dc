import numpy as np

from parsimon.data.table import NominalColumn, NumericColumn, Table


def table_of(targets, features=(), **rest):
    """Whole targets are classes. `features` holds a row of numbers for each column."""
    targets = np.asarray(targets)
    if targets.dtype.kind == "f":
        target = NumericColumn("y", targets)
    else:
        classes = tuple(map(str, range(int(targets.max()) + 1)))
        target = NominalColumn("y", targets.astype(np.int32), classes)
    columns = (NumericColumn(f"x{at}", np.asarray(each, float)) for at, each in enumerate(features))
    return Table(tuple(columns), target, np.arange(len(targets)), "the table", **rest)
