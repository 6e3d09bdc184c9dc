"""The words, numbers and names of options that messages share."""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from parsimon.errors import InputError, suggestion

_LISTED = 5
_QUOTED_LENGTH = 60
_IRREGULAR_FLAGS = {
    "header": "--header-row",
    "n_jobs": "--jobs",
    "population_size": "--population",
    "random_state": "--seed",
    "skip_rows": "--skip-row",
}
# Control codes, line separators, lone surrogates, and the marks that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_names_flags = False


@contextmanager
def naming_flags() -> Iterator[None]:
    """Within the block, and in every thread, `option` speaks as the command line does."""
    global _names_flags
    before, _names_flags = _names_flags, True
    try:
        yield
    finally:
        _names_flags = before


def option(keyword: str, value: object = None, *, flag: str | None = None) -> str:
    """An option as its user writes it: `max_size` in Python, `--max-size` on the command line.

    With a value it is `missing='value'` or `--missing value`. `flag` is the whole of what the
    command line takes, where that does not follow from the keyword.
    """
    if not _names_flags:
        return keyword if value is None else f"{keyword}={value!r}"
    if flag is not None:
        return flag
    flag = _IRREGULAR_FLAGS.get(keyword, f"--{keyword.replace('_', '-')}")
    return flag if value is None or value is True else f"{flag} {value}"


def number_text(value: float) -> str:
    """The shortest text that reads back as `value`: 3 for 3.0, and nothing for NaN."""
    return "" if math.isnan(value) else repr(float(value) + 0.0).removesuffix(".0")


def percent(share: float) -> str:
    """One decimal, or as many as it takes to show that a share falls short of 100%."""
    if share == 1:
        return "100%"
    places = max(1, math.ceil(-math.log10(1 - share) - 1e-9) - 2)
    return f"{100 * share:.{places}f}%"


def cost_text(cost: float) -> str:
    return f"{cost + 0.0:,.12g}"


def whole_percent(share: float) -> str:
    """Never 0% for a little, nor 100% for nearly all."""
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def printable(text: str) -> str:
    """`text` with each control character shown as its escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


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
    names: Iterable[str] | str, known: Collection[str], source: str, given_to: str = ""
) -> tuple[str, ...]:
    """`names` as a tuple. Refuses one that is not `known`, and suggests the nearest."""
    names = as_names(names)
    for name in names:
        if name in known:
            continue
        hint = suggestion(name, known) or f" It has {listed(list(known))}."
        if "," in name and all(part.strip() in known for part in name.split(",")):
            hint = " Repeat the option for each column."
        where = f" (given to {given_to})" if given_to else ""
        raise InputError(f"There is no column {quoted(name)} in {source}{where}.{hint}")
    return names
