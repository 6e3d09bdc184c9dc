"""XCSRegressor beside Cubist, by five-fold cross-validation. Needs the package cubist.

With no argument it runs the tables in the data folder's `regression/`. Name another folder to run
its tables, or "scaling" to fit ten and a hundred times the rows. Both learners have their defaults.
Cubist runs twice, with categories as they are and one-hot, and its better run on each table counts.
"""

import re
import sys
import time
import tracemalloc
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_friedman1
from sklearn.model_selection import KFold

from benchmarks.environment import data_folder
from parsimon import XCSRegressor, read_table
from parsimon.data.table import NumericColumn
from parsimon.io.targets import for_task

SUMMARIES = {"R²": "mean", "rules": "median", "terms": "mean", "tests": "mean", "seconds": "max"}


def load(path: Path) -> tuple[pd.DataFrame, np.ndarray]:
    """Columns and categories get plain names, since Cubist refuses some characters."""
    table = for_task(read_table(path), "regression")
    assert isinstance(table.target, NumericColumn)
    cells = {
        f"x{at}": each.values
        if isinstance(each, NumericColumn)
        else np.array([f"c{code}" if code >= 0 else np.nan for code in each.codes], object)
        for at, each in enumerate(table.features)
    }
    return pd.DataFrame(cells), table.target.values


def size_of(model: Any) -> dict[str, float]:
    """The rules, and a rule's mean number of terms beside the constant, and of tested columns."""
    if isinstance(model, XCSRegressor):
        sizes = [(len(rule.coefficients), len(rule.tests)) for rule in model.rules_]
    else:
        sizes = [
            (rule.count("coeff=") - 1, len(set(re.findall(r'type="\d" att="(.*?)"', rule))))
            for rule in model.model_.split("conds=")[1:]
        ]
    terms, tests = np.mean(sizes, axis=0)
    return {"rules": len(sizes), "terms": terms, "tests": tests}


def cross_validated(model: Any, frame: pd.DataFrame, y: np.ndarray) -> pd.Series:
    """Means over the folds, but the seconds of the slowest fit."""

    def folds() -> Iterator[dict[str, float]]:
        for train, test in KFold(5, shuffle=True, random_state=0).split(frame):
            began = time.perf_counter()
            model.fit(frame.iloc[train], y[train])
            seconds = time.perf_counter() - began
            yield {"R²": model.score(frame.iloc[test], y[test]), "seconds": seconds} | size_of(
                model
            )

    return pd.DataFrame(folds()).agg(SUMMARIES | {"rules": "mean"})


def run_cubist(frame: pd.DataFrame, y: np.ndarray) -> pd.Series:
    from cubist import Cubist
    from cubist.exceptions import CubistError

    one_hot = pd.get_dummies(frame, dtype=float)
    runs = [cross_validated(Cubist(random_state=0), one_hot, y)]
    if not one_hot.equals(frame):
        with suppress(CubistError):  # it refuses a category that its training rows lacked
            runs.append(cross_validated(Cubist(random_state=0), frame, y))
    return max(runs, key=lambda run: run["R²"])


def compare(paths: list[Path]) -> None:
    results = {}
    for path in paths:
        frame, y = load(path)
        ours = cross_validated(XCSRegressor(random_state=0), frame, y)
        results[path.stem] = pd.concat({"parsimon": ours, "Cubist": run_cubist(frame, y)})
    table = pd.DataFrame(results).T
    table.loc["all"] = [table[column].agg(SUMMARIES[column[1]]) for column in table]
    print(table.to_string(float_format="%.3f"))
    print("The last row has the median of the rules, the most seconds, and means of the rest.")


def scaling() -> None:
    print("     rows  seconds  peak MB  rules     R²")
    X, y = make_friedman1(1_010_000, 10, noise=1.0, random_state=0)
    for rows in (100, 1000, 10_000, 100_000, 1_000_000):
        began = time.perf_counter()
        model = XCSRegressor(random_state=0).fit(X[:rows], y[:rows])
        seconds = time.perf_counter() - began
        tracemalloc.start()  # in a second fit, since tracing slows it
        model.fit(X[:rows], y[:rows])
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        score = model.score(X[-10_000:], y[-10_000:])
        print(f"{rows:9,} {seconds:8.2f} {peak:8.1f} {len(model.rules_):6} {score:6.3f}")


if __name__ == "__main__":
    XCSRegressor().fit(*make_friedman1(100, random_state=0))  # compile first
    if sys.argv[1:] == ["scaling"]:
        scaling()
    else:
        folder = Path(sys.argv[1]) if sys.argv[1:] else data_folder() / "regression"
        compare(sorted(folder.glob("*.arff")))
