"""LIBSVM's sparse rows: a label, then INDEX:VALUE for each value that is not zero."""

import io
import re
from collections.abc import Iterable

import numpy as np
from sklearn.datasets import load_svmlight_file

from parsimon.errors import InputError
from parsimon.io.limits import check_shape
from parsimon.io.raw import RawTable

_NAME = re.compile(r"x([0-9]{1,9})")


def read_libsvm(data: bytes, source: str, wanted: Iterable[str], notices: list[str]) -> RawTable:
    """Index 3 is the column x3. One that is `wanted` is there even if no row mentions it."""
    try:
        matrix, labels = load_svmlight_file(io.BytesIO(data), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"Cannot read {source} as LIBSVM, with one label a row: {error}"
        ) from error
    indices = [int(name[1]) for name in map(_NAME.fullmatch, wanted) if name]
    first = 0 if 0 in indices or 0 in matrix.indices else 1
    width = max([matrix.shape[1] - 1, *indices]) + 1
    check_shape(len(labels), width, source)
    matrix.resize(len(labels), width)
    lines = [
        number
        for number, line in enumerate(data.split(b"\n"), 1)
        if line.partition(b"#")[0].strip()
    ]
    names = [*(f"x{index}" for index in range(first, width)), "label"]
    columns = [*matrix.T.tocsr()[first:].toarray(), labels]
    return RawTable(names, columns, np.array(lines, np.int64), source, notices)
