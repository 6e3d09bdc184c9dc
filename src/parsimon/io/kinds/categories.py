"""A column of categories: which texts are the same category, and in what order they stand."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import MISSING
from parsimon.data.texts import ALWAYS_MISSING, loose_spelling
from parsimon.io.cells import TextCells
from parsimon.io.raw import Doubts
from parsimon.wording import listed, option

_WHOLE_FLOAT = re.compile(r"-?(0|[1-9][0-9]*)\.0")
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_NO_WORD = re.compile(r"\d|(?i:^[+-]?(inf|infinity|nan)$)")


def categories_of_text(
    name: str, cells: TextCells, missing: NDArray[np.bool_], merge_spellings: bool, doubts: Doubts
) -> tuple[NDArray[np.int32], tuple[str, ...]]:
    """The codes and the categories. `missing` tells, for each distinct text, if it is missing."""
    texts = [
        "" if absent else _without_point_zero(text)
        for text, absent in zip(cells.texts.tolist(), missing.tolist(), strict=True)
    ]
    for variants in _groups(texts, range(len(texts)), loose_spelling):
        for same in [variants] if merge_spellings else _groups(texts, variants, _composed):
            _merge(texts, same, cells)
        if len(spellings := sorted({texts[at] for at in variants})) > 1:
            doubts.add(
                "spellings",
                name,
                f"holds {listed(spellings)}, which differ only in letter case, spaces or "
                "punctuation. They are kept apart; "
                f"{option('merge_spellings', True)} makes them one.",
            )
    categories = _in_order([text for text in dict.fromkeys(texts) if text])
    code_of = {text: code for code, text in enumerate(categories)} | {"": MISSING}
    recoded = np.fromiter(map(code_of.__getitem__, texts), np.int32)
    return recoded[cells.codes], tuple(categories)


@lru_cache(1024)  # the columns of a wide table mostly hold the same few words
def categories_of_words(
    texts: tuple[str, ...], markers: frozenset[str]
) -> tuple[NDArray[np.int32], tuple[str, ...]] | None:
    """Each text's code, and the categories; if none is like a number, a marker or another text."""
    words = sorted(set(texts).difference(ALWAYS_MISSING))
    if not words or not markers.isdisjoint(words) or any(map(_NO_WORD.search, words)):
        return None
    if len(set(map(loose_spelling, words))) < len(words):
        return None
    code_of = {word: code for code, word in enumerate(words)}
    return np.array([code_of.get(text, MISSING) for text in texts], np.int32), tuple(words)


def _without_point_zero(text: str) -> str:
    """Programs write the code 1 as 1.0 once a cell of its column is empty. It is the same one."""
    return text[:-2] if text.endswith(".0") and _WHOLE_FLOAT.fullmatch(text) else text


def _composed(text: str) -> str:
    """The same for texts that Unicode holds to be equal, such as é as one character or two."""
    return unicodedata.normalize("NFC", text)


def _groups(
    texts: list[str], positions: range | list[int], key: Callable[[str], str]
) -> list[list[int]]:
    """The groups of two or more `positions` whose texts have the same key."""
    keys = [key(texts[at]) for at in positions]
    if len(set(keys)) == len(keys):
        return []
    groups = defaultdict(list)
    for at, each in zip(positions, keys, strict=True):
        groups[each].append(at)
    return [group for group in groups.values() if len(group) > 1]


def _merge(texts: list[str], positions: list[int], cells: TextCells) -> None:
    """Give all `positions` the commonest of their spellings."""
    commonest = texts[min(positions, key=lambda at: (-cells.counts[at], texts[at]))]
    for at in positions:
        texts[at] = commonest


def _in_order(categories: list[str]) -> list[str]:
    categories.sort()
    if all(map(_PLAIN_NUMBER.fullmatch, categories)):
        categories.sort(key=float)
    return categories
