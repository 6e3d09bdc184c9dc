"""What exported code expects of its input, where that is less than `predict` takes."""

from parsimon.data.table import NumericColumn
from parsimon.data.texts import number_in
from parsimon.io.learnt.stored import missing_texts
from parsimon.models.model import Model
from parsimon.wording import named


def gap_texts(column: NumericColumn) -> tuple[str, ...]:
    """What marks a gap. A mark such as -999 reads -999.0 once it is stored as a float."""
    texts = missing_texts(column)
    floats = [repr(number) for number in map(number_in, texts) if number is not None]
    return tuple(dict.fromkeys([*texts, *floats]))


def input_notices(model: Model) -> list[str]:
    numeric = [column for column in model.reads if isinstance(column, NumericColumn)]
    dates = [each.name for each in numeric if each.spelling.date]
    spelt = [each.name for each in numeric if each.spelling.unit or each.spelling.decimal_comma]
    notices = {
        f"The code takes the {named('column', dates)} as dates, or as text such as 2024-12-31 "
        "or 2024-12-31 23:59:00.": dates,
        f"The code takes the {named('column', spelt)} as plain numbers, in the units of the "
        "training table: with a decimal point, and without the unit's name.": spelt,
    }
    return [notice for notice, names in notices.items() if names]
