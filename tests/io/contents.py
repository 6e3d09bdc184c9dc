"""A table as plain values, to compare with what a test expects."""

from parsimon.data.table import NumericColumn


def cells(column):
    """Floats for plain numbers and texts for the rest, with None where one is missing."""
    plain = isinstance(column, NumericColumn) and not column.spelling.scale
    values = column.values.tolist() if plain else column.texts()
    return [value if known else None for value, known in zip(values, column.known, strict=True)]


def contents(table):
    return {each.name: cells(each) for each in (*table.features, table.target) if each is not None}


def notice(table, *words):
    """Whether one of the notices holds all of `words`."""
    return any(all(word in each for word in words) for each in table.notices)


def one_column(values, delimiter=","):
    """The text of a table whose one feature, v, holds `values`."""
    rows = [f"{value}{delimiter}{'ab'[at % 2]}\n" for at, value in enumerate(values)]
    return f"v{delimiter}class\n" + "".join(rows)
