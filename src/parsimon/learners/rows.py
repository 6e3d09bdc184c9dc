"""The rows that a search looks at."""

from dataclasses import replace
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import NominalColumn, Table
from parsimon.data.weights import row_counts


def distinct_rows(table: Table) -> Table:
    """One row of each kind, whose weight is the effective count of its kind.

    They come in the order of their 64-bit hashes, which is as good as shuffled. So a weight and a
    repeated row become the same input, and the order of the table does not matter.
    """
    hashes = np.zeros(len(table), np.uint64)
    for column in table.columns:
        if isinstance(column, NominalColumn):
            texts = (each.encode(errors="surrogatepass") for each in (*column.categories, ""))
            digests = b"".join(blake2b(each, digest_size=8).digest() for each in texts)
            cells = np.frombuffer(digests, "<u8")[column.codes]
        else:
            cells = column.values.view(np.uint64)
        hashes = (hashes ^ cells) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(29)
    _, firsts, kinds = np.unique(hashes, return_index=True, return_inverse=True)
    weights = np.bincount(kinds, row_counts(table, effective=True)).astype(float)
    return replace(table.take(firsts), weights=weights)


def capped_rows(labels: NDArray[np.integer], most: int) -> NDArray[np.intp]:
    """At most about so many rows: the first of each class, with only the largest classes cut.

    Sampling by class changes only the intercepts of a logistic model, and keeps the rare classes.
    """
    sizes = np.bincount(labels)
    ascending = np.sort(sizes)
    shares = (most - np.cumsum(ascending) + ascending) / np.arange(len(sizes), 0, -1)
    order = np.argsort(labels, kind="stable")
    ranks = np.arange(len(labels)) - (np.cumsum(sizes) - sizes)[labels[order]]
    return np.sort(order[ranks < shares.max()])
