"""Generated tables, with each way to compare cells written out beside its keywords."""

from typing import NamedTuple

import numpy as np
from hypothesis import strategies as st

from parsimon.io.frames import as_table
from parsimon.testors.matrix.numeric_targets import encode_for_testors
from tests.testors import oracle

RULES = ["ignore", "value", "differs"]
CRITERIA = {
    "equality": ({}, lambda column, a, b: a != b),
    "tolerance": ({"tolerance": {"x0": 1}}, lambda column, a, b: abs(a - b) > (column == 0)),
    "tolerances": ({"tolerance": 1}, lambda column, a, b: abs(a - b) > 1),
    "function": (
        {"criteria": {"x1": lambda a, b: a + b == 3}},
        lambda column, a, b: a + b == 3 if column == 1 else a != b,
    ),
}


class Case(NamedTuple):
    cells: list
    """None is a missing cell."""
    labels: list
    missing: str
    criterion: str
    target_tolerance: int | None

    @property
    def keywords(self):
        mode = {"missing": self.missing, "target_tolerance": self.target_tolerance}
        return {"strict": True} | mode | CRITERIA[self.criterion][0]

    @property
    def table(self):
        return as_table(np.array(self.cells, float), self.labels)

    @property
    def encoded(self):
        return encode_for_testors(self.table, **self.keywords)

    @property
    def rows_by_pair(self):
        differ = CRITERIA[self.criterion][1]
        rows = oracle.difference_rows(self.cells, self.labels, self.missing, differ)
        apart = self.target_tolerance or 0
        return {
            (a, b): row
            for (a, b), row in rows.items()
            if abs(self.labels[a] - self.labels[b]) > apart
        }

    @property
    def basic_rows(self):
        return oracle.minimal_rows(filter(None, self.rows_by_pair.values()))


@st.composite
def cases(draw, paddings=(0,)):
    """Constant columns of padding push the last ones past a word."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows, columns = draw(st.sampled_from([1, 5, 15, 40])), draw(st.integers(3, 7))
    cells = random.integers(0, random.integers(2, 9, columns), (rows, columns)).astype(object)
    cells[random.random(cells.shape) < draw(st.sampled_from([0, 0.05, 0.3]))] = None
    labels = random.integers(0, draw(st.sampled_from([2, 4, 50])), rows).tolist()
    cells = [[0] * columns, [3] * columns, *cells.tolist()]
    padding = [0] * draw(st.sampled_from(paddings))
    return Case(
        cells=[[*row[:2], *padding, *row[2:]] for row in cells],
        labels=[0, 3, *labels],
        missing=draw(st.sampled_from(RULES)),
        criterion=draw(st.sampled_from(list(CRITERIA))),
        target_tolerance=draw(st.sampled_from([None, None, 1])),
    )


def encoded(cells, labels, **options):
    return encode_for_testors(as_table(np.array(cells, float), labels), strict=True, **options)


def planted(rows, columns, seed=0):
    """The class follows from the first three columns."""
    cells = np.random.default_rng(seed).integers(0, 3, (rows, columns)).astype(float)
    return cells, (cells[:, 0] + cells[:, 1] * cells[:, 2]) % 3
