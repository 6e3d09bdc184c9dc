"""Write a model down in a language, and say what the code expects of its input."""

from parsimon.errors import check_choice
from parsimon.models.export.python import Python
from parsimon.models.export.sql import Sql
from parsimon.models.model import Model
from parsimon.models.sharing import shareable
from parsimon.wording import option

LANGUAGES = ("sql", "python")


def export_model(model: Model, to: str, table: str = "data") -> str:
    """`table` is what the SQL selects from. A full stop in it follows the name of a schema."""
    check_choice(option("to"), to, LANGUAGES)
    model = shareable(model)
    return (Sql(model, table) if to == "sql" else Python(model)).source()
