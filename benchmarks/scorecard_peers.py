"""The peers of `benchmarks.scorecards`. FasterRisk needs NumPy 1, so they run in their own Python.

It takes a peer's name and a folder of tables, and writes each fold's risks, size and CPU seconds
beside them. A table has the class in `y`, as 0 or 1, and each row's fold in `fold`.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

Answer = tuple[np.ndarray, int]
"""The risk of each test row, and the size of the model."""


def words_in(X: pd.DataFrame) -> list[str]:
    return list(X.select_dtypes(exclude="number"))


def lightgbm(X: pd.DataFrame, y: np.ndarray, test: pd.DataFrame) -> Answer:
    """Small trees, as many as an inner cross-validation finds best."""
    import lightgbm as peer

    kinds = {name: pd.CategoricalDtype(X[name].dropna().unique()) for name in words_in(X)}
    settings = {"objective": "binary", "learning_rate": 0.03, "num_leaves": 8, "verbose": -1}
    rows, stop = peer.Dataset(X.astype(kinds), y), peer.early_stopping(30, verbose=False)
    [losses, _] = peer.cv(settings, rows, 2000, nfold=3, callbacks=[stop]).values()
    return peer.train(settings, rows, len(losses)).predict(test.astype(kinds)), len(losses)


def optbinning(X: pd.DataFrame, y: np.ndarray, test: pd.DataFrame) -> Answer:
    """Logistic regression on the columns with an information value of 0.02 or more."""
    from optbinning import BinningProcess, Scorecard
    from sklearn.linear_model import LogisticRegression

    binning = BinningProcess(
        list(X), categorical_variables=words_in(X), selection_criteria={"iv": {"min": 0.02}}
    )
    card = Scorecard(binning, LogisticRegression(max_iter=1000))
    card.fit(X, y, metric_missing="empirical")
    return card.predict_proba(test)[:, 1], int((card.table("detailed")["Count"] > 0).sum())


def fasterrisk(X: pd.DataFrame, y: np.ndarray, test: pd.DataFrame) -> Answer:
    """Five items of at most five points, from the categories, deciles and missing values."""
    from fasterrisk.fasterrisk import RiskScoreOptimizer

    items = []
    for name, cells in pd.concat([X, test]).items():
        if name in words_in(X):
            items += [cells == each for each in X[name].dropna().unique()]
        else:
            cuts = X[name].quantile(np.arange(1, 10) / 10).unique()
            items += [cells <= cut for cut in {*cuts, X[name].min()}]
        items.append(cells.isna())
    inputs = np.array(items, float).T
    inputs = inputs[:, inputs[: len(X)].std(axis=0) > 0]
    search = RiskScoreOptimizer(inputs[: len(X)], 2 * y - 1, k=5, lb=-5, ub=5)
    search.optimize()
    multiplier, start, points = search.get_models(0)
    logits = (inputs[len(X) :] @ points + start) / multiplier
    return 1 / (1 + np.exp(-logits)), int(np.count_nonzero(points))


def main(name: str, folder: str) -> None:
    peer = {"LightGBM": lightgbm, "OptBinning": optbinning, "FasterRisk": fasterrisk}[name]
    __import__(peer.__name__)  # before the clock starts
    for path in sorted(Path(folder).glob("*.csv")):
        X, answers = pd.read_csv(path), []
        y, folds = X.pop("y").to_numpy(), X.pop("fold").to_numpy()
        for fold in np.unique(folds):
            began, train = time.process_time(), folds != fold
            risks, size = peer(X[train], y[train], X[~train])
            answers.append([risks.tolist(), size, time.process_time() - began])
        path.with_suffix(".json").write_text(json.dumps(answers))


if __name__ == "__main__":
    main(*sys.argv[1:])
