"""Many texts in an Arrow array, and what is asked of them all at once.

Data crosses as buffers, because `pyarrow.array` and `to_numpy` load pandas, which takes longer
than most tables take to read.
"""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from parsimon.data.texts import SPACES

Flags = NDArray[np.bool_]
Codes = NDArray[np.signedinteger]
"""Positions among texts, in as few bytes as they need."""

_FEW = 100


class Texts:
    """Patterns are those of RE2, whose classes such as \\d are ASCII."""

    def __init__(self, array: pa.StringArray) -> None:
        """`array` has no nulls."""
        self.array = array

    @classmethod
    def of(cls, texts: Collection[str]) -> "Texts":
        whole = "".join(texts)
        parts = texts if whole.isascii() else map(_encoded, texts)
        offsets = np.zeros(len(texts) + 1, np.int32)
        offsets[1:] = np.fromiter(map(len, parts), np.int32, len(texts)).cumsum()
        buffers = map(pa.py_buffer, (offsets, _encoded(whole)))
        return cls(pa.StringArray.from_buffers(len(texts), *buffers))

    @classmethod
    def joined(cls, arrays: Iterable[pa.StringArray]) -> "Texts":
        first, *others = arrays
        return cls(pa.concat_arrays([first, *others]) if others else first)

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, chosen: slice | NDArray[Any]) -> "Texts":
        """Those that a slice, flags or positions pick."""
        if isinstance(chosen, slice):
            return Texts(self.array[chosen])
        places = chosen.nonzero()[0] if chosen.dtype == bool else chosen
        return Texts(pc.call_function("array_take", [self.array, _to_arrow(places)]))

    def at(self, position: int | np.integer) -> str:
        return self.array[int(position)].as_py()

    def tolist(self) -> list[str]:
        return self.array.to_pylist()

    @property
    def offsets(self) -> NDArray[np.int32]:
        """Shape (texts + 1,); where in `octets` each starts, and where the last ends."""
        return np.frombuffer(
            self.array.buffers()[1], np.int32, len(self) + 1, 4 * self.array.offset
        )

    @property
    def octets(self) -> NDArray[np.uint8]:
        """Their UTF-8, and that of their neighbours if they are a slice."""
        return np.frombuffer(self.array.buffers()[2] or b"\0", np.uint8)

    @property
    def sizes(self) -> NDArray[np.int32]:
        """In bytes."""
        offsets = self.offsets
        return offsets[1:] - offsets[:-1]

    def have(self, character: str, place: int) -> Flags:
        """Whether each has the ASCII `character` as that byte, counted as a list's index is."""
        edges = self.offsets[:-1] if place >= 0 else self.offsets[1:]
        found = self.octets.take(edges + place, mode="clip") == ord(character)
        return found & (self.sizes > max(place, ~place))

    def may_hold(self, characters: str) -> bool:
        """A quick first test of whether any text has any of them, by their first bytes."""
        data = self.octets.tobytes()
        return any(each.encode()[0] in data for each in characters)

    def distinct(self) -> tuple[Codes, "Texts"]:
        """The position of each text among the distinct ones; and those, as first seen."""
        encoded = self.array.dictionary_encode()
        codes, narrow = _to_numpy(encoded.indices, np.int32), -1 - len(encoded.dictionary)
        return codes.astype(np.min_scalar_type(narrow), copy=False), Texts(encoded.dictionary)

    def among(self, values: Collection[str]) -> Flags:
        if len(self) < _FEW:
            return np.array([text in values for text in self.tolist()], bool)
        return _flags(pc.is_in(self.array, Texts.of(values).array))

    def matching(self, pattern: str) -> Flags:
        """Whether the pattern is found anywhere in each."""
        return _flags(pc.match_substring_regex(self.array, pattern))

    def containing(self, text: str) -> Flags:
        return _flags(pc.match_substring(self.array, text))

    def replaced(self, pattern: str, replacement: str) -> "Texts":
        return Texts(pc.replace_substring_regex(self.array, pattern, replacement))

    def with_points(self) -> "Texts":
        """With a point for each comma."""
        if not self.may_hold(","):
            return self
        buffers = self.offsets, self.octets.tobytes().translate(bytes.maketrans(b",", b"."))
        return Texts(pa.StringArray.from_buffers(len(self), *map(pa.py_buffer, buffers)))

    def blanked(self, flags: Flags) -> "Texts":
        """With the flagged ones empty."""
        if not flags.any():
            return self
        return Texts(pc.if_else(_to_arrow(flags), Texts.of([""]).array[0], self.array))

    def trimmed(self) -> "Texts":
        """Without the spaces round each."""
        is_bare = self.octets.view(np.int8).min() > ord(" ")  # what is not ASCII is negative
        return self if is_bare else Texts(pc.utf8_trim(self.array, SPACES))

    def floats(self) -> NDArray[np.float64] | None:
        """Their values, if each is a number as a program writes it, or is empty, which is NaN."""
        written = self.sizes > 0
        texts = self if written.all() else self[written]
        try:
            if len(texts) > _FEW:  # a cast that fails is slow, so try a few first
                texts.array[:20].cast(pa.float64())
            numbers = _to_numpy(texts.array.cast(pa.float64()), np.float64)
        except pa.ArrowInvalid:
            return None
        if texts is self:
            return numbers
        values = np.full(len(self), np.nan)
        values[written] = numbers
        return values


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")


def _to_arrow(values: NDArray[Any]) -> pa.Array:
    data = np.packbits(values, bitorder="little") if values.dtype == bool else values
    buffers = [None, pa.py_buffer(np.ascontiguousarray(data))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def _to_numpy(array: pa.Array, dtype: Any) -> NDArray[Any]:
    end = array.offset + len(array)
    return np.frombuffer(array.buffers()[1] or b"", dtype, end)[array.offset :]


def _flags(array: pa.BooleanArray) -> Flags:
    bits = np.unpackbits(np.frombuffer(array.buffers()[1] or b"", np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)
