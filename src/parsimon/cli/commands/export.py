"""`parsimon export`: a saved model as SQL or Python."""

import sys
from pathlib import Path
from typing import Annotated

from parsimon.cli.applying import ModelArgument, model_notices
from parsimon.cli.groups import JsonFlag, takes
from parsimon.cli.terminal import print_json, print_lines, print_notices
from parsimon.errors import InputError
from parsimon.storage.atomic import atomic_write, check_output
from parsimon.wording import printable

_LANGUAGES = {".sql": "sql", ".py": "python"}


def export(
    model: ModelArgument,
    to: Annotated[
        str | None,
        takes("sql|python", "One SELECT, or one file with predict(row). By default as --out ends."),
    ] = None,
    out: Annotated[Path | None, takes("FILE", "By default the code is printed.")] = None,
    table: Annotated[
        str | None, takes("NAME", "The table that the SQL selects from. By default data.")
    ] = None,
    dialect: Annotated[
        str | None,
        takes(
            "NAME",
            "sqlite, duckdb, postgres, mysql, tsql, bigquery, snowflake or spark. "
            "By default the SQL suits the first two.",
        ),
    ] = None,
    interval: Annotated[
        float | None, takes("SHARE", "The level of a number's interval. By default 0.9.")
    ] = None,
    *,
    json: JsonFlag = False,
) -> None:
    """Write a saved model as one SQL query, or as one Python file that needs no library."""
    from parsimon.models.export.exporting import export_model, sql_notices
    from parsimon.models.files import read_model

    check_output(out, [model])
    if to is None and (out or dialect):
        to = _LANGUAGES.get(out.suffix.lower() if out else ".sql")
    if to is None:
        raise InputError("Give --to sql or --to python, or an --out that ends in .sql or .py.")
    if table is not None and to.lower() != "sql":
        raise InputError("--table names what the SQL selects from, so it goes with --to sql.")
    loaded = read_model(model).model
    to, dialect = to.lower(), dialect and dialect.lower()
    code = export_model(loaded, to, "data" if table is None else table, dialect, interval)
    if out:
        with atomic_write(out) as file:
            file.write(code.encode())
    notices = [*(sql_notices(loaded) if to == "sql" else ()), *model_notices(loaded)]
    print_notices(notices)
    if json:
        reads = [column.name for column in loaded.reads]
        print_json({"code": code, "reads": reads, "out": out and str(out), "notices": notices})
    elif out:
        print_lines([f"Wrote {out}"])
    elif sys.stdout.isatty():
        print("\n".join(map(printable, code.split("\n"))), end="")
    else:  # byte for byte, since it is to be run
        sys.stdout.buffer.write(code.encode())
