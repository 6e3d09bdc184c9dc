"""Many texts, and what is asked of them all at once.

Arrow answers ten times faster than Python, but takes longer to load than a small table takes to
read. So few texts stay in a list, and only many go to `arrow_arrays`.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

MANY_TEXTS = 5_000
PLAIN_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"

Flags = NDArray[np.bool_]

_FLOAT = re.compile(rf"{PLAIN_NUMBER}|[+-]?(?:inf|infinity|nan)|", re.IGNORECASE | re.ASCII)


class Texts(ABC):
    """Patterns mean the same to Python's `re` with ASCII classes as to RE2."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, chosen: slice | NDArray[Any]) -> "Texts":
        """Those that a slice, flags or positions pick."""

    @abstractmethod
    def tolist(self) -> list[str]: ...

    @abstractmethod
    def distinct(self) -> tuple[NDArray[np.int32], "Texts"]:
        """The position of each text among the distinct ones; and those, as first seen."""

    @abstractmethod
    def among(self, values: Collection[str]) -> Flags: ...

    @abstractmethod
    def matching(self, pattern: str) -> Flags:
        """Whether the pattern is found anywhere in each."""

    @abstractmethod
    def replaced(self, pattern: str, replacement: str) -> "Texts": ...

    @abstractmethod
    def blanked(self, flags: Flags) -> "Texts":
        """With the flagged ones empty."""

    @abstractmethod
    def floats(self) -> NDArray[np.float64] | None:
        """Their values, if each is a number as a program writes it, or is empty, which is NaN."""

    def at(self, position: int | np.integer) -> str:
        return self[int(position) : int(position) + 1].tolist()[0]


class ListedTexts(Texts):
    def __init__(self, texts: list[str]) -> None:
        self._texts = texts

    def __len__(self) -> int:
        return len(self._texts)

    def __getitem__(self, chosen: slice | NDArray[Any]) -> Texts:
        if isinstance(chosen, slice):
            return ListedTexts(self._texts[chosen])
        if chosen.dtype == bool:
            return ListedTexts(list(compress(self._texts, chosen.tolist())))
        return ListedTexts(list(map(self._texts.__getitem__, chosen.tolist())))

    def tolist(self) -> list[str]:
        return self._texts

    def distinct(self) -> tuple[NDArray[np.int32], Texts]:
        code_of = {text: code for code, text in enumerate(dict.fromkeys(self._texts))}
        codes = np.fromiter(map(code_of.__getitem__, self._texts), np.int32, len(self))
        return codes, ListedTexts(list(code_of))

    def among(self, values: Collection[str]) -> Flags:
        return np.fromiter(map(values.__contains__, self._texts), bool, len(self))

    def matching(self, pattern: str) -> Flags:
        return np.fromiter(map(re.compile(pattern, re.ASCII).search, self._texts), bool, len(self))

    def replaced(self, pattern: str, replacement: str) -> Texts:
        replace = re.compile(pattern, re.ASCII).sub
        return ListedTexts([replace(replacement, text) for text in self._texts])

    def blanked(self, flags: Flags) -> Texts:
        pairs = zip(self._texts, flags.tolist(), strict=True)
        return ListedTexts(["" if blank else text for text, blank in pairs])

    def floats(self) -> NDArray[np.float64] | None:
        if not all(map(_FLOAT.fullmatch, self._texts)):
            return None
        return np.array([float(text or "nan") for text in self._texts])


def texts_of(texts: list[str]) -> Texts:
    if len(texts) < MANY_TEXTS:
        return ListedTexts(texts)
    from parsimon.io.spelling.arrow_arrays import ArrowTexts

    return ArrowTexts.of(texts)
