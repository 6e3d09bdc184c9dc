"""The scorecard and the rule list beside a tuned tree, logistic regression and a random forest.

    python -m benchmarks.models --folder unseen    # or classification, practice, or a path
    python -m benchmarks.models hidden     # multiplexers, pure interactions and pure noise
    python -m benchmarks.models scaling    # ten and a hundred times the rows

Every learner gets the same folds and one core. The peers get imputed, one-hot columns, and their
time includes that. A tree's leaves are chosen by cross-validation inside each fold: for accuracy,
or in the ranking tree, whose leaves have at least 20 rows, for AUC.
"""

import argparse
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from benchmarks.classification import folds, load, on_numbers, tables
from parsimon import ScorecardClassifier, XCSClassifier

LEAST_PROBABILITY = 1e-3
"""Log loss counts a smaller probability as this, so that one row of a rare class cannot rule it."""
FIGURES = (
    ("accuracy", "Accuracy, %", "mean", 1),
    ("auc", "AUC, %; of more than two classes, the mean for each against the rest", "mean", 1),
    ("log loss", "Log loss", "mean", 3),
    ("calibration", "Calibration error of two classes, in ten bins of equal count", "mean", 3),
    ("parts", "Terms, rules or leaves", "median", 0),
    ("tests", "Tests, a numeric term counting as one", "median", 0),
    ("seconds", "CPU seconds a fit", "median", 2),
)


LEARNERS: dict[str, Callable[[], Any]] = {
    "scorecard": ScorecardClassifier,
    "list": lambda: XCSClassifier(random_state=0),
    "list-without-ga": lambda: XCSClassifier(random_state=0, crossover_rate=0, mutation_rate=0),
    "tree": lambda: on_numbers(
        GridSearchCV(
            DecisionTreeClassifier(random_state=0),
            {"max_leaf_nodes": [2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128]},
            cv=StratifiedKFold(3, shuffle=True, random_state=0),
        )
    ),
    "ranking-tree": lambda: on_numbers(
        GridSearchCV(
            DecisionTreeClassifier(criterion="entropy", min_samples_leaf=20, random_state=0),
            {"max_leaf_nodes": [4, 8, 12, 16]},
            scoring="roc_auc_ovr",
            cv=StratifiedKFold(3, shuffle=True, random_state=0),
        )
    ),
    "boosting": lambda: on_numbers(HistGradientBoostingClassifier(random_state=0)),
    "logistic": lambda: on_numbers(LogisticRegression(max_iter=1000)),
    "forest": lambda: on_numbers(RandomForestClassifier(random_state=0)),
}


def size_of(model: Any) -> dict[str, float]:
    if isinstance(model, ScorecardClassifier | XCSClassifier):
        is_card = isinstance(model, ScorecardClassifier)
        parts = model.terms_ if is_card else model.rules_
        return {"parts": len(parts), "tests": sum(len(each.tests) or is_card for each in parts)}
    if isinstance(model[-1], GridSearchCV):
        leaves = model[-1].best_estimator_.get_n_leaves()
        return {"parts": leaves, "tests": leaves - 1}
    return {}


def calibration_error(happened: np.ndarray, probability: np.ndarray) -> float:
    bins = np.array_split(np.argsort(probability, kind="stable"), 10)
    return sum(abs((happened - probability)[rows].sum()) for rows in bins) / len(happened)


def measure(learner: str, X: pd.DataFrame, y: np.ndarray, count: int) -> dict[str, float]:
    classes, codes = np.unique(y, return_inverse=True)
    shares, right, fits = np.zeros((len(y), len(classes))), np.zeros(len(y), bool), []
    for train, test in folds(y, count):
        model, rows, began = LEARNERS[learner](), X.iloc[train], time.process_time()
        model.fit(rows, y[train])
        fits.append({"seconds": time.process_time() - began, **size_of(model)})
        known = np.searchsorted(classes, model.classes_)
        shares[np.ix_(test, known)] = model.predict_proba(X.iloc[test])
        right[test] = model.predict(X.iloc[test]) == y[test]
        present = np.unique(codes[test])
        fits[-1]["auc"] = 100 * np.mean(
            [roc_auc_score(codes[test] == at, shares[test, at]) for at in present]
        )
    own = np.maximum(shares[np.arange(len(y)), codes], LEAST_PROBABILITY)
    return {
        "accuracy": 100 * right.mean(),
        "log loss": -np.log(own).mean(),
        "calibration": calibration_error(codes, shares[:, 1]) if len(classes) == 2 else np.nan,
        **pd.DataFrame(fits).mean(),
    }


def compare(folder: str, learners: list[str], count: int) -> None:
    results = pd.DataFrame(
        {"table": name, "learner": learner, **measure(learner, *table, count)}
        for name, table in tables(folder)
        for learner in learners
    ).set_index(["table", "learner"])
    for key, heading, summary, digits in FIGURES:
        if key in results and results[key].notna().any():
            table = results[key].dropna().unstack(sort=False)
            table.loc[summary] = table.agg(summary)
            print(f"{heading}\n{table.to_string(float_format=f'%.{digits}f')}\n")


def multiplexer(random: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    X = random.integers(0, 2, (rows, 37))
    return X, X[np.arange(rows), 5 + X[:, :5] @ 2 ** np.arange(5)]


def parity(
    columns: int, size: int, random: np.random.Generator, rows: int
) -> tuple[np.ndarray, np.ndarray]:
    """A fifth of the labels are flipped, so the best AUC is 80."""
    X = random.binomial(2, 0.5, (rows, columns))
    odd = X[:, random.choice(columns, size, replace=False)].sum(axis=1) % 2
    return X, odd ^ (random.random(rows) < 0.2)


def noise(random: np.random.Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    return random.normal(size=(rows, 20)), random.random(rows) < 0.3


def hidden(learners: list[str]) -> None:
    problems = {
        "37-bit multiplexer": (multiplexer, 6000, 5),
        "the same from 2,500 rows": (multiplexer, 2500, 5),
        "a pair of 1,000 columns": (partial(parity, 1000, 2), 1600, 2),
        "a triple of 100 columns": (partial(parity, 100, 3), 1600, 2),
        "noise": (noise, 500, 20),
    }
    for (name, (make, rows, seeds)), learner in product(problems.items(), learners):
        runs = []
        for seed in range(seeds):
            cells, y = make(np.random.default_rng(seed), rows + 4000)
            X, began = pd.DataFrame(cells).add_prefix("x"), time.process_time()
            model = LEARNERS[learner]().fit(X[:rows], y[:rows])
            run = {"seconds": time.process_time() - began, **size_of(model)}
            run["auc"] = 100 * roc_auc_score(y[rows:], model.predict_proba(X[rows:])[:, 1])
            run["accuracy"] = 100 * model.score(X[rows:], y[rows:])
            runs.append(run | ({"no test, %": 100 * (not run["tests"])} if "tests" in run else {}))
        means = ", ".join(f"{key} {each:.1f}" for key, each in pd.DataFrame(runs).mean().items())
        print(f"{name}, {learner}: {means}", flush=True)


def scaling(learners: list[str]) -> None:
    print("learner       rows  seconds  peak MB  accuracy")
    X, y = make_classification(110_000, 20, n_informative=6, flip_y=0.05, random_state=0)
    X = pd.DataFrame(X).add_prefix("x")
    for learner in learners:
        for rows in (1000, 10_000, 100_000):
            began = time.process_time()
            model = LEARNERS[learner]().fit(X[:rows], y[:rows])
            seconds = time.process_time() - began
            tracemalloc.start()  # in a second fit, since tracing slows it
            model.fit(X[:rows], y[:rows])
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            accuracy = model.score(X[-10_000:], y[-10_000:])
            print(f"{learner:10} {rows:7,} {seconds:8.2f} {peak:8.1f} {accuracy:9.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument(
        "part", nargs="?", default="tables", choices=["tables", "hidden", "scaling"]
    )
    parser.add_argument("--folder", default="classification")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--learner", action="append", choices=LEARNERS, help="by default, all")
    options = parser.parse_args()
    learners = options.learner or list(LEARNERS)
    threadpool_limits(1)
    for learner in learners:  # compile and import first
        LEARNERS[learner]().fit(*load("sklearn:wine"))
    if options.part == "tables":
        compare(options.folder, learners, options.folds)
    elif options.part == "hidden":
        hidden(options.learner or ["list", "list-without-ga", "boosting"])
    else:
        scaling(options.learner or ["scorecard", "list"])


if __name__ == "__main__":
    main()
