"""XCSClassifier beside a decision tree and histogram boosting, by five-fold cross-validation.

With no argument it runs ten public tables. Name tables to run those instead, or "scaling" to fit
ten and a hundred times the rows. The peers have their defaults, with categories one-hot.
"""

import sys
import time
import tracemalloc
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from benchmarks.environment import data_folder
from benchmarks.select_accuracy import TABLES
from parsimon import XCSClassifier, read_table
from parsimon.tables.identifiers import identifier_columns
from parsimon.tables.table import NumericColumn


def load(name: str) -> tuple[pd.DataFrame, np.ndarray]:
    path = name if ":" in name else data_folder() / (name if "/" in name else f"tables/{name}.csv")
    table = read_table(path)
    assert table.target is not None
    cells = {
        each.name: each.values if isinstance(each, NumericColumn) else each.texts()
        for each in table.features
    }
    frame = pd.DataFrame(cells).drop(columns=list(identifier_columns(table)))
    return frame, np.array(table.target.texts())


def measure(name: str) -> Iterator[dict[str, Any]]:
    frame, labels = load(name)
    one_hot = pd.get_dummies(frame).astype(float).to_numpy()
    learners = {
        "population": (XCSClassifier(compact=False, random_state=0), frame),
        "compact": (XCSClassifier(random_state=0), frame),
        "plain": (XCSClassifier(update="reward", compact=False, random_state=0), frame),
        "tree": (DecisionTreeClassifier(random_state=0), pd.DataFrame(one_hot)),
        "boosting": (HistGradientBoostingClassifier(random_state=0), pd.DataFrame(one_hot)),
    }
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(frame, labels):
        for learner, (model, X) in learners.items():
            began = time.perf_counter()
            model.fit(X.iloc[train], labels[train])
            yield {
                "table": name,
                "learner": learner,
                "seconds": time.perf_counter() - began,
                "accuracy": 100 * model.score(X.iloc[test], labels[test]),
                "rules": size_of(model),
            }


def size_of(model: Any) -> float:
    if isinstance(model, XCSClassifier):
        return len(model.rules_)
    return model.get_n_leaves() if isinstance(model, DecisionTreeClassifier) else np.nan


def compare(names: list[str]) -> None:
    results = pd.DataFrame([row for name in names for row in measure(name)])
    by_table = results.groupby(["table", "learner"], sort=False)
    for title, measured, summary, digits in (
        ("Accuracy, %", by_table["accuracy"].mean(), "mean", 1),
        ("Rules or leaves", by_table["rules"].mean(), "median", 0),
        ("Seconds of the slowest fit", by_table["seconds"].max(), "max", 2),
    ):
        table = measured.unstack(sort=False).dropna(axis=1)
        table.loc[summary] = table.agg(summary)
        print(f"{title}\n{table.to_string(float_format=f'%.{digits}f')}\n")


def scaling() -> None:
    print("   rows  seconds  peak MB  rules  accuracy")
    X, y = make_classification(110_000, 20, n_informative=6, flip_y=0.05, random_state=0)
    for rows in (100, 1000, 10_000, 100_000):
        began = time.perf_counter()
        model = XCSClassifier(random_state=0).fit(X[:rows], y[:rows])
        seconds = time.perf_counter() - began
        tracemalloc.start()  # in a second fit, since tracing slows it
        model.fit(X[:rows], y[:rows])
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        accuracy = model.score(X[-10_000:], y[-10_000:])
        print(f"{rows:7,} {seconds:8.2f} {peak:8.1f} {len(model.rules_):6} {accuracy:9.1%}")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "The least populated class")
    for update in ("supervised", "reward"):  # compile first
        XCSClassifier(update=update).fit(*load("sklearn:wine"))
    if sys.argv[1:] == ["scaling"]:
        scaling()
    else:
        compare(sys.argv[1:] or list(TABLES))
