"""The spellings that exported code takes for a gap or a category."""

from parsimon.models.model import Model
from parsimon.tables.table import NominalColumn, NumericColumn


def missing_texts(column: NumericColumn) -> tuple[str, ...]:
    return ("", "?", "NA", "N/A", "NaN", "nan", "null", "NULL", "None", "#N/A", "-")


def category_spellings(column: NominalColumn) -> dict[str, str]:
    """Other spellings, in lower case, and the category that each stands for."""
    return {f"{each}.0": each for each in column.categories if each.isdigit()}


def input_notices(model: Model) -> list[str]:
    return []
