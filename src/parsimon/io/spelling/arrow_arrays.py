"""Many texts in an Arrow array.

Data crosses as buffers where it can, because `pyarrow.array` and `to_numpy` load pandas.
"""

from collections.abc import Collection
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parsimon.io.spelling.arrays import MANY_TEXTS, Flags, ListedTexts, Texts


class ArrowTexts(Texts):
    def __init__(self, array: pa.StringArray) -> None:
        """`array` has no nulls."""
        self._array = array

    @classmethod
    def of(cls, texts: list[str]) -> Self:
        return cls(_strings(texts))

    @classmethod
    def within(cls, data: bytes, starts: NDArray[np.int32], ends: NDArray[np.int32]) -> Self:
        """The texts from `starts` to `ends` of UTF-8 `data`, which do not overlap."""
        places = np.arange(0, 2 * len(starts), 2, dtype=np.int32)
        if (starts[1:] < ends[:-1]).any():
            order = np.argsort(starts.astype(np.int64) + ends, kind="stable")
            starts, ends, places[order] = starts[order], ends[order], places.copy()
        # Every other string is what lies between two of the texts.
        offsets = pa.py_buffer(np.column_stack([starts, ends]))
        both = pa.StringArray.from_buffers(2 * len(starts) - 1, offsets, pa.py_buffer(data))
        return cls(both.take(_to_arrow(places)))

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, chosen: slice | NDArray[Any]) -> Texts:
        if isinstance(chosen, slice):
            return ArrowTexts(self._array[chosen])
        pick = self._array.filter if chosen.dtype == bool else self._array.take
        return ArrowTexts(pick(_to_arrow(chosen)))

    def tolist(self) -> list[str]:
        return self._array.to_pylist()

    def distinct(self) -> tuple[NDArray[np.int32], Texts]:
        encoded = self._array.dictionary_encode()
        texts = encoded.dictionary
        few = len(texts) < MANY_TEXTS // 20
        codes = _to_numpy(encoded.indices, np.int32)
        return codes, ListedTexts(texts.to_pylist()) if few else ArrowTexts(texts)

    def among(self, values: Collection[str]) -> Flags:
        return _flags(pc.is_in(self._array, _strings(list(values))))

    def matching(self, pattern: str) -> Flags:
        return _flags(pc.match_substring_regex(self._array, pattern))

    def replaced(self, pattern: str, replacement: str) -> Texts:
        return ArrowTexts(pc.replace_substring_regex(self._array, pattern, replacement))

    def blanked(self, flags: Flags) -> Texts:
        return ArrowTexts(pc.if_else(_to_arrow(flags), _strings([""])[0], self._array))

    def floats(self) -> NDArray[np.float64] | None:
        written = _to_numpy(pc.binary_length(self._array), np.int32) > 0
        texts = self._array if written.all() else self._array.filter(_to_arrow(written))
        values = np.full(len(self), np.nan)
        try:
            texts[:20].cast(pa.float64())  # a cast that fails is slow, so try a few first
            values[written] = _to_numpy(texts.cast(pa.float64()), np.float64)
        except pa.ArrowInvalid:
            return None
        return values


def _strings(texts: list[str]) -> pa.StringArray:
    encoded = [text.encode(errors="backslashreplace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(texts), *map(pa.py_buffer, (offsets, b"".join(encoded))))


def _to_arrow(values: NDArray[Any]) -> pa.Array:
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values
    buffers = [None, pa.py_buffer(np.ascontiguousarray(data))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def _to_numpy(array: pa.Array, dtype: Any) -> NDArray[Any]:
    return np.frombuffer(array.buffers()[1] or b"", dtype, array.offset + len(array))[
        array.offset :
    ]


def _flags(array: pa.BooleanArray) -> Flags:
    return _to_numpy(array.cast(pa.uint8()), np.uint8) != 0
