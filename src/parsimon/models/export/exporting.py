"""Write a model down in a language, and say what the code expects of its input."""

from parsimon.errors import InputError, check_choice
from parsimon.models.export.dialects import DIALECTS
from parsimon.models.export.programs import outputs_of
from parsimon.models.export.python import Python
from parsimon.models.model import Model
from parsimon.models.regression.rule_set import RegressionRules
from parsimon.models.sharing import shareable
from parsimon.storage.partial import PARTIAL_MARK
from parsimon.wording import named, option

LANGUAGES = ("sql", "python")


def export_model(
    model: Model, to: str, table: str, dialect: str | None = None, interval: float | None = None
) -> str:
    """`table` is what the SQL selects from. A full stop in it follows the name of a schema."""
    check_choice(option("to"), to, LANGUAGES)
    model, level = shareable(model), interval_level(model, interval)
    if dialect is not None:
        check_choice(option("dialect"), dialect, tuple(DIALECTS))
        if to != "sql":
            raise InputError(f"{option('dialect')} goes with {option('to', 'sql')}.")
    if to == "sql":
        mark, code = "--", _query(model, table, dialect or "", level)
    else:
        python = Python(model)
        mark, code = "#", python.source(outputs_of(model, python, level))
    return code if model.complete else f"{mark} {PARTIAL_MARK}\n{code}"


def interval_level(model: Model, asked: float | None) -> float | None:
    """By default 0.9, if the model has intervals."""
    if not isinstance(model, RegressionRules):
        if asked is not None:
            raise InputError(f"{option('interval')} needs a model of a number.")
        return None
    return 0.9 if asked is None and len(model.error_ratios) >= 9 else asked


def sql_notices(model: Model) -> list[str]:
    """Where the query takes fewer spellings than `predict` does."""
    forms: dict[str, list[str]] = {}
    for column in model.reads:
        spelling = column.spelling
        spelt = spelling.unit or spelling.decimal_comma
        form = {
            "date": "as dates, or as text such as 2024-12-31 or 2024-12-31 23:59:00+01:00",
            "clock": "as times, or as text such as 14:30 or 14:30:05",
            "duration": f"as {spelling.unit}, or as intervals such as 3 days 04:00:00",
        }.get(spelling.scale, "as numbers with no mark between the thousands" * bool(spelt))
        forms.setdefault(form, []).append(column.name)
    return [
        f"The query takes the {named('column', n)} {form}." for form, n in forms.items() if form
    ]


def _query(model: Model, table: str, dialect: str, level: float | None) -> str:
    """A row with a cell that cannot be read gets only the name of that column."""
    from parsimon.models.export.sql import Sql  # SQLGlot takes a while to load
    from parsimon.models.export.sql_cells import read_cell

    sql, doubts = Sql(model, table, dialect), []
    for column in model.reads:
        sql.values[column.name], doubt = read_cell(sql, column)
        doubts.append((doubt, sql.literal(column.name)))
    unreadable = sql.let("unreadable", sql.case(doubts or [(sql.FALSE, "''")]))
    outputs = {
        name: sql.case([(sql.is_missing(unreadable), value)])
        for name, value in outputs_of(model, sql, level).items()
    }
    return sql.query(outputs | {"unreadable": unreadable})
