"""Run exported code, and compare what it says with the model."""

import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd


def _quoted(name):
    return '"' + name.replace('"', '""') + '"'


def _cells(frame):
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


def in_sqlite(query, frame, table="data"):
    cells = [[str(c) if isinstance(c, pd.Timestamp) else c for c in row] for row in _cells(frame)]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE {_quoted(table)} ({', '.join(map(_quoted, frame))})")
        marks = ", ".join("?" * frame.shape[1])
        database.executemany(f"INSERT INTO {_quoted(table)} VALUES ({marks})", cells)
        found = database.execute(query)
        assert found.description[0][0] == "prediction"
        return [row[0] for row in found]


def in_duckdb(query, frame, table="data"):
    with duckdb.connect(config={"threads": 1}) as database:
        database.register("frame", frame)
        database.execute(f"CREATE TABLE {_quoted(table)} AS SELECT * FROM frame")
        return [row[0] for row in database.execute(query).fetchall()]


def in_python(source, frame):
    namespace = {}
    exec(source, namespace)
    return [namespace["predict"](dict(zip(frame, row, strict=True))) for row in _cells(frame)]


def assert_exports_agree(model, frame):
    expected, query = model.predict(frame), model.export("sql")
    for found in (
        in_sqlite(query, frame),
        in_duckdb(query, frame),
        in_python(model.export("python"), frame),
    ):
        if hasattr(model, "classes_"):
            assert found == expected.tolist()
        else:
            np.testing.assert_allclose(np.array(found, float), expected, rtol=1e-9, atol=1e-9)
