"""Run exported code, and compare what it says with the model.

PostgreSQL and MariaDB take part under `.ci/with-databases`.
"""

import os
import sqlite3
from contextlib import closing
from functools import cache

import duckdb
import numpy as np
import pandas as pd
import pg8000.dbapi
import pymysql

from parsimon.models.export.exporting import export_model

SOCKETS = os.environ.get("PARSIMON_DATABASES")
ENGINES = ["sqlite", "duckdb", *(["postgres", "mysql"] if SOCKETS else [])]
_TYPES = {"f": "DOUBLE PRECISION", "i": "BIGINT", "b": "BOOLEAN", "M": "TIMESTAMP"}


@cache
def _connection(engine):
    if engine == "postgres":
        socket = f"{SOCKETS}/.s.PGSQL.5432"
        connection = pg8000.dbapi.connect("parsimon", unix_sock=socket, database="postgres")
        connection.autocommit = True
        return connection
    if engine == "mysql":
        return pymysql.connect(unix_socket=f"{SOCKETS}/mariadb.sock", database="parsimon")
    return sqlite3.connect("") if engine == "sqlite" else duckdb.connect(config={"threads": 1})


def _cells(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def in_database(engine, query, frame, types=None, table="data"):
    """The query's result, from a table that holds `frame` in columns of these `types`."""
    frame = frame.assign(place=range(len(frame)))  # SQL keeps no order
    mark = "`" if engine == "mysql" else '"'
    table, *names = (mark + name.replace(mark, 2 * mark) + mark for name in (table, *frame))
    usual = ["FLOAT4" if it == np.float32 else _TYPES.get(it.kind, "TEXT") for it in frame.dtypes]
    types = [*types, "BIGINT"] if types else usual
    columns = ", ".join(map(" ".join, zip(names, types, strict=True)))
    if engine == "mysql":
        columns = columns.replace(" TIMESTAMP", " DATETIME(6)")
    cells = [str(c) if isinstance(c, pd.Timestamp) else c for row in _cells(frame) for c in row]
    row = ", ".join(["?" if engine in ("sqlite", "duckdb") else "%s"] * len(names))
    with closing(_connection(engine).cursor()) as cursor:
        cursor.execute(f"CREATE TEMPORARY TABLE {table} ({columns})")
        try:
            values = ", ".join([f"({row})"] * len(frame))
            cursor.execute(f"INSERT INTO {table} VALUES {values}", cells)
            cursor.execute(query)
            found = pd.DataFrame(cursor.fetchall(), columns=[it[0] for it in cursor.description])
        finally:
            cursor.execute(f"DROP TABLE {table}")
    assert found.columns[0] == "prediction"
    return found.loc[:, ~found.columns.duplicated()].sort_values("place", ignore_index=True)


def functions_of(source):
    namespace = {}
    exec(source, namespace)
    return namespace


def in_python(source, frame):
    """The details of each row; none for one that it refuses."""
    details, found = functions_of(source)["details"], []
    for row in _cells(frame):
        try:
            found.append(details(dict(zip(frame, row, strict=True))))
        except ValueError:
            found.append({"prediction": None})
    return pd.DataFrame(found)


@cache
def code_of(model, engine):
    if engine == "python":
        return export_model(model, "python", "data")
    return export_model(model, "sql", "data", None if engine == "portable" else engine)


def results(model, frame):
    """Pairs of a name and what one export of a `Model` gives."""
    yield "python", in_python(code_of(model, "python"), frame)
    for engine in ENGINES:
        yield engine, in_database(engine, code_of(model, engine), frame)
    for engine in ENGINES[:2]:
        yield f"portable {engine}", in_database(engine, code_of(model, "portable"), frame)


def expected_outputs(estimator, frame):
    found, model = {"prediction": estimator.predict(frame)}, estimator._model
    if getattr(model, "error_ratios", ()):
        found["low"], found["high"] = estimator.predict_interval(frame).T
    if hasattr(estimator, "classes_"):
        shares = estimator.predict_proba(frame)
        found["probability"] = shares[found["prediction"][:, None] == estimator.classes_]
        found |= dict(enumerate(shares.T, 2))  # by their places
    if model.kind == "rule list":
        found["rule_number"] = [model.parts.index(it) + 1 for [it] in estimator.explain(frame)]
    if model.kind == "scorecard" and model.is_binary:
        found["points"] = estimator.total_points(frame)
    return found


def assert_exports_agree(estimator, frame):
    expected = expected_outputs(estimator, frame)
    for name, found in results(estimator._model, frame):
        for key, values in expected.items():
            if key == "prediction" and hasattr(estimator, "classes_"):
                assert found[key].tolist() == values.tolist(), name
            else:
                given = found.iloc[:, key] if isinstance(key, int) else found[key]
                np.testing.assert_allclose(
                    given.astype(float), values, 1e-9, 1e-12, err_msg=f"{name} {key}"
                )
