"""A file of what each feature costs."""

from parsimon.storage.atomic import PathLike
from parsimon.tables.reading import read_table


def read_costs(path: PathLike) -> dict[str, float]:
    table = read_table(path, labelled=False)
    names, costs = table.features
    return dict(zip(names.texts(), map(float, costs.texts()), strict=True))
