"""The phrases that notices and errors about tables share."""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from parsimon.errors import InputError, suggestion

_LISTED = 5
_QUOTED_LENGTH = 60


def number_text(value: float) -> str:
    """The shortest text that reads back as `value`: 3 for 3.0, and nothing for NaN."""
    return "" if math.isnan(value) else repr(float(value) + 0.0).removesuffix(".0")


def quoted(text: str) -> str:
    return repr(text if len(text) <= _QUOTED_LENGTH else text[:_QUOTED_LENGTH] + "...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[Any] | Any) -> str:
    """The first few of `items`, texts in quotes, and how many more there are."""
    words = [quoted(item) if isinstance(item, str) else str(item) for item in items[:_LISTED]]
    if len(items) > _LISTED:
        words.append(f"{len(items) - _LISTED:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def named(noun: str, items: Sequence[Any] | Any) -> str:
    """Such as "row 3", or "columns 'a' and 'b'"."""
    return f"{noun}{'' if len(items) == 1 else 's'} {listed(items)}"


def as_names(names: Iterable[str] | str) -> tuple[str, ...]:
    """One name or several, as a tuple without repeats."""
    return tuple(dict.fromkeys(map(str, names))) if _is_several(names) else (str(names),)


def _is_several(names: object) -> bool:
    return isinstance(names, Iterable) and not isinstance(names, str)


def check_names(
    names: Iterable[str] | str, known: Collection[str], source: str, option: str = ""
) -> tuple[str, ...]:
    """`names` as a tuple. Refuses one that is not `known`, and suggests the nearest."""
    names = as_names(names)
    for name in names:
        if name in known:
            continue
        hint = suggestion(name, known) or f" It has {listed(list(known))}."
        if "," in name and all(part.strip() in known for part in name.split(",")):
            hint = " Repeat the option for each column."
        where = f" (given to {option})" if option else ""
        raise InputError(f"There is no column {quoted(name)} in {source}{where}.{hint}")
    return names
