"""Single values as text, and the texts that mean the same. Plain Python, for models to use."""

import datetime
import math
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from parsimon.data.dates import day_number
from parsimon.data.durations import clock_seconds, duration_seconds
from parsimon.wording import number_text

SPACES = " \t\n\r\x0b\x0c\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"
"""What is taken off both ends of a cell."""

ALWAYS_MISSING = ("", "?")
_NOT_AVAILABLE = tuple(
    dict.fromkeys(
        spell(word)
        for word in ("NA", "N/A", "N.A.", "#N/A", "<NA>", "NaN", "Null")
        for spell in (str, str.lower, str.upper, str.title)
    )
)
_SHEET_ERRORS = ("#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
MISSING_AMONG_NUMBERS = (*_NOT_AVAILABLE, *_SHEET_ERRORS, "None", "-", "--", "–", "—", ".", "\\N")

# With the words that spreadsheets write for true and false in some other languages.
_YES = ("1", "true", "t", "yes", "y", "ja", "wahr", "oui", "vrai", "sí", "si", "verdadero")
_NO = ("0", "false", "f", "no", "n", "nein", "falsch", "non", "faux", "falso")
TRUTH = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)

_NO_ANSWER = re.compile(
    r"\b(unk(nown)?|missing|refus\w+|declined?|skip(ped)?|n/?a|dk|iap|inap\w*|unsure|undisclosed"
    r"|do(n.?t| not) know|(prefer|rather) not|can.?t (say|choose)|no (answer|response|data|opinion)"
    r"|not (app|avail|ask|answ|stat|sure|known|rec|rep|spec|ascert)\w*)\b",
    re.IGNORECASE,
)
_UNSEEN = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x1f\xad\u200b-\u200f\ufeff]")  # colour codes too
_TYPED = str.maketrans("‘’“”‐–—−", "''\"\"----")
_NUMBER = re.compile(
    r"[+-]?([0-9]+(\.[0-9]*|,(?![0-9]{3}$)[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?"
)


def cell_text(cell: Any) -> str:
    """Any value as a file would hold it."""
    if isinstance(cell, str):
        return cell
    if cell is None or type(cell).__name__ in ("NAType", "NaTType"):  # those of pandas
        return ""
    if isinstance(cell, float | np.floating):
        return number_text(float(str(cell)))
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)


def number_in(text: str) -> float | None:
    """The finite number that `text` spells as a program would, if any."""
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def loose_spelling(text: str) -> str:
    """The same for texts that a reader would take for one word."""
    plain = text
    if not (text.isascii() and text.isprintable()):
        plain = _UNSEEN.sub("", unicodedata.normalize("NFKC", text)).translate(_TYPED)
    return plain.casefold().replace(" ", "").rstrip(".") or text


def loose_name(name: str) -> str:
    """The same for `Blood pressure`, `blood_pressure` and R's `Blood.pressure`."""
    return re.sub(r"[_.()/-]", "", loose_spelling(_without_guard(name))) or name


def truth_in(text: str) -> bool | None:
    return TRUTH.get(loose_spelling(text).removesuffix(".0").removesuffix(",0"))


def is_not_available(text: str) -> bool | None:
    """True for NA and its kin, and otherwise None, as a key of `find_among` wants."""
    return text in _NOT_AVAILABLE or None


def find_categories(texts: Sequence[str], categories: Sequence[str]) -> list[int | None]:
    """For each text, the position of the one category that it spells, in whatever way."""
    keys: list[Callable[[str], Hashable]]
    keys = [_exact_number, loose_spelling, _without_guard, day_number, _seconds, is_not_available]
    if is_yes_or_no(categories):
        keys.append(truth_in)
    return find_among(texts, categories, keys)


def is_yes_or_no(categories: Iterable[str]) -> bool:
    return all(truth_in(each) is not None or is_not_available(each) for each in categories)


def find_among(
    texts: Sequence[str], known: Sequence[str], keys: Iterable[Callable[[str], Hashable]]
) -> list[int | None]:
    """For each text, its position in `known`; or else that of the only one with the same key."""
    found = list(map({text: at for at, text in enumerate(known)}.get, texts))
    for key in keys:
        if None not in found:
            break
        by_key: dict[Hashable, int | None] = {None: None}
        for at, each in enumerate(map(key, known)):
            by_key[each] = None if each in by_key else at
        if len(by_key) > 1:
            pairs = zip(texts, found, strict=True)
            found = [by_key.get(key(text)) if at is None else at for text, at in pairs]
    return found


def is_no_answer(text: str) -> bool:
    """Whether a word among ordered answers says only that there is none."""
    return bool(_NO_ANSWER.search(text))


def _without_guard(text: str) -> str:
    """The apostrophe that keeps +ve from being a formula in a spreadsheet."""
    return text.lstrip("'")


def _seconds(text: str) -> float | None:
    return duration_seconds(text) if (seconds := clock_seconds(text)) is None else seconds


def _exact_number(text: str) -> Decimal | None:
    return Decimal(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None
