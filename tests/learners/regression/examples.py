"""Tables whose true rules are known."""

import numpy as np

from parsimon.data.table import NominalColumn, NumericColumn, Table


def table_of(target, **columns):
    """Texts make a nominal column, in which the empty text is a gap."""
    features = tuple(_column(name, np.asarray(values)) for name, values in columns.items())
    return Table(features, NumericColumn("y", np.array(target, float)), np.arange(len(target)), "X")


def _column(name, values):
    if values.dtype.kind != "U":
        return NumericColumn(name, values.astype(float))
    categories = sorted(set(values.tolist()) - {""})
    codes = [categories.index(value) if value else -1 for value in values.tolist()]
    return NominalColumn(name, np.array(codes, np.int32), tuple(categories))


def houses(rows, seed=0, noise=0.3):
    """The price follows the rooms in the north, and the age elsewhere. Both have gaps."""
    random = np.random.default_rng(seed)
    rooms, age = random.uniform(3, 9, rows).round(2), random.uniform(0, 80, rows).round()
    area = random.choice(
        ["north", "south", "east", "west", ""], rows, p=[0.3, 0.25, 0.2, 0.2, 0.05]
    )
    price = (
        np.where(area == "north", 4 * rooms, 30 - 0.2 * age) + 5 * (rooms > 7) + (area == "east")
    )
    age[random.random(rows) < 0.03] = np.nan
    price = price + random.normal(0, noise, rows)
    return table_of(price, rooms=rooms, age=age, area=area, luck=random.random(rows))


def r_squared(model, table):
    true = table.target.values
    return 1 - np.mean((model.predict(model.conformed(table)) - true) ** 2) / true.var()
