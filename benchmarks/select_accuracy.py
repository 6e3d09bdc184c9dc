"""The selector beside mutual information and forward selection, at equal sizes, on ten tables.

In each of five folds the selector picks its size, and the other two take as many features. All are
judged on the held-out rows by the same logistic regression. Name tables to run only those.
"""

import sys
from collections.abc import Callable, Sequence

import numpy as np
from sklearn.feature_selection import mutual_info_classif

from benchmarks.environment import data_folder
from parsimon import TypicalTestorSelector, read_table
from parsimon.analysis.choosing.design import Design, labels_of
from parsimon.tables.splitting import make_folds
from parsimon.tables.table import NominalColumn, Table

TABLES = (
    "mushroom",
    "chess",
    "tic-tac-toe",
    "house-votes-84",
    "promoters",
    "dermatology",
    "car",
    "monks-2",
    "sklearn:breast_cancer",
    "sklearn:wine",
)


def by_testors(table: Table, _size: int) -> Sequence[str]:
    return TypicalTestorSelector(random_state=0).fit(table).features_


def by_information(table: Table, size: int) -> Sequence[str]:
    cells = [
        each.codes
        if isinstance(each, NominalColumn)
        else np.nan_to_num(each.values, nan=np.nanmedian(each.values))
        for each in table.features
    ]
    discrete = [len(np.unique(each)) <= 12 and (each % 1 == 0).all() for each in cells]
    information = mutual_info_classif(
        np.column_stack(cells), labels_of(table), discrete_features=discrete, random_state=0
    )
    return [table.names[place] for place in np.argsort(-information, kind="stable")[:size]]


def by_forward_steps(table: Table, size: int) -> Sequence[str]:
    labels = labels_of(table)
    trials = [
        (Design(table, fold, None), labels[fold.test]) for fold in make_folds(labels, None, 3, 0)
    ]
    chosen: list[str] = []

    def right(name: str) -> int:
        return sum((design.predict([*chosen, name]) == true).sum() for design, true in trials)

    while len(chosen) < size:
        chosen.append(max((name for name in table.names if name not in chosen), key=right))
    return chosen


METHODS: dict[str, Callable[[Table, int], Sequence[str]]] = {
    "selector": by_testors,
    "mutual information": by_information,
    "forward selection": by_forward_steps,
    "all features": lambda table, _size: table.names,
}


def compare(table: Table) -> list[float]:
    """The mean size, then each method's accuracy in per cent."""
    labels, sizes, right = labels_of(table), [], dict.fromkeys(METHODS, 0)
    for fold in make_folds(labels, None, 5, 0):
        train, design, size = table.take(fold.train), Design(table, fold, None), 0
        for name, method in METHODS.items():
            chosen = method(train, size)
            size = size or len(chosen)
            right[name] += (design.predict(chosen) == labels[fold.test]).sum()
        sizes.append(size)
    return [float(np.mean(sizes)), *(100 * count / len(table) for count in right.values())]


def main(names: Sequence[str]) -> None:
    def print_row(name: str, figures: Sequence[float]) -> None:
        print(f"| {name} | {' | '.join(f'{each:.1f}' for each in figures)} |", flush=True)

    print(f"| Table | Size | {' | '.join(METHODS)} |\n|{'---|' * (len(METHODS) + 2)}")
    rows = []
    for name in names:
        table = read_table(name if ":" in name else data_folder() / f"tables/{name}.csv")
        rows.append(compare(table))
        print_row(name, rows[-1])
    print_row("Mean", np.mean(rows, axis=0))


if __name__ == "__main__":
    main(sys.argv[1:] or TABLES)
