"""Numbers as people write them: with either decimal mark, grouped digits and units; or missing."""

import re
import unicodedata
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.texts import ALWAYS_MISSING, MISSING_AMONG_NUMBERS
from parsimon.io.strings import Texts

EXACT_INTEGERS = 2**53
"""From here up, neighbouring whole numbers are the same float."""

_SAMPLE = 10_000
_SPACES = " \xa0\u2009\u202f"
_CURRENCIES = "$€£¥₹"
_OTHER_MARK = {".": ",", ",": "."}
_NUMERAL = r"^((US|[ACR])\$|USD|EUR|GBP|CHF)?[^a-zA-Z]*[\d０-９]"
NO_THOUSANDS = re.compile(r"-?(0\.\d+|\d+\.(\d\d?|\d{4,}))")
_UNIT = re.compile(
    rf"[-+(]?(?P<before>(?:US|[ACR])?[{_CURRENCIES}]|USD|EUR|GBP|CHF)?[{_SPACES}]?[-+]?"
    rf"[.,]?\d(?:[\d.,'’{_SPACES}]*\d)?"
    rf"(?P<after>[{_SPACES}]?[%{_CURRENCIES}°a-zµ][^\d\s)]{{0,7}}|[{_SPACES}][^\d\s)]{{1,8}})?\)?"
)


def _grouping(mark: str) -> str:
    return f"{_OTHER_MARK[mark]}'’{_SPACES}"


def _grammar(mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}([{_grouping(mark)}]\d{{3}})+"
    if mark == ".":
        grouped += r"|[1-9]\d?(,\d\d)+,\d{3}"  # lakhs and crores
    number = rf"((\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?"
    return rf"(?i)^[+-]?({number}|inf|infinity)$"


_GRAMMAR = {mark: _grammar(mark) for mark in _OTHER_MARK}


class Numerals(NamedTuple):
    """The distinct texts of a column, made ready to be read as numbers."""

    texts: Texts
    """Without `unit`, and with plain minus signs."""
    plain: NDArray[np.float64] | None
    """Their values, if each is empty or a number as a program writes it."""
    unit: str = ""
    with_comma: NDArray[np.float64] | None = None
    """As `plain`, from a program that writes decimal commas."""

    @classmethod
    def of(cls, texts: Texts, unit: str = "") -> Self:
        """`unit` is one that the column is known to have, though few of its cells may show it."""
        if (plain := texts.floats()) is not None:
            return cls(texts, plain)
        if not texts.may_hold(".") and (values := texts.with_points().floats()) is not None:
            return cls(texts, None, with_comma=values)
        if not texts.may_hold("0123456789０") or not texts.matching(_NUMERAL).any():
            return cls(texts, np.full(len(texts), np.nan))
        texts, unit = _without_unit(_with_plain_signs(texts), unit)
        return cls(texts, None, unit)

    def decimal_mark(self) -> tuple[str | None, str]:
        """The mark under which more of the texts are numbers, and a number that holds a mark.

        The mark is None if they do not tell, as with 1,234; the number is empty if there is none.
        """
        if not self.texts.may_hold(".,"):
            return None, ""
        if self.plain is not None:  # the usual case, and its first few mostly tell
            for text in self.texts[:10].tolist():
                if text and NO_THOUSANDS.fullmatch(text):
                    return ".", text
        sample = self.texts[:_SAMPLE]
        marked = sample[sample.matching(r"[.,]\d")]
        if not len(marked):
            return None, ""
        point, comma = (marked.matching(_GRAMMAR[mark]) for mark in ".,")
        lead = int(point.sum()) - int(comma.sum())
        telling = point & ~comma if lead > 0 else comma & ~point if lead < 0 else point | comma
        example = min(marked[telling].tolist(), default="")
        return "." if lead > 0 else "," if lead < 0 else None, example

    def values(self, mark: str) -> NDArray[np.float64]:
        """The number that each text is under this decimal mark, or NaN."""
        if (ready := self.plain if mark == "." else self.with_comma) is not None:
            return ready.copy()
        numbers = self.texts.matching(_GRAMMAR[mark])
        digits = self.texts[numbers]
        if digits.may_hold(_grouping(mark)):
            digits = digits.replaced(f"[{_grouping(mark)}]", "")
        values = np.full(len(numbers), np.nan)
        values[numbers] = (digits.with_points() if mark == "," else digits).floats()
        return values

    def fill_by_other_mark(self, values: NDArray[np.float64], mark: str) -> str:
        """Fill in the texts that only the other mark makes numbers. Returns one, if any."""
        unread = np.flatnonzero(np.isnan(values))
        if (
            not len(unread)
            or (self.plain is not None and mark == ".")
            or not self.texts.may_hold(".,")
        ):
            return ""
        values[unread] = Numerals(self.texts[unread], None).values(_OTHER_MARK[mark])
        filled = unread[~np.isnan(values[unread])]
        return self.texts.at(filled[0]) if len(filled) else ""


def numbers_in(texts: Texts | list[str]) -> NDArray[np.float64]:
    """The likeliest number for each text, or NaN: enough to tell numbers from words."""
    numerals = Numerals.of(Texts.of(texts) if isinstance(texts, list) else texts)
    if numerals.plain is not None:
        return numerals.plain
    mark = numerals.decimal_mark()[0] or "."
    values = numerals.values(mark)
    numerals.fill_by_other_mark(values, mark)
    return values


class Marks(NamedTuple):
    """For each distinct text of a column."""

    missing: NDArray[np.bool_]
    missing_among_numbers: NDArray[np.bool_]
    """Those too that may be a category of their own in a column of text."""


class MissingMarkers:
    """The usual markers, or the user's own, which then hold in every column."""

    def __init__(self, na: tuple[str, ...] | None) -> None:
        own = [text.strip() for text in na or ()]
        self._certain = frozenset([*ALWAYS_MISSING, *own])
        self.among_numbers = self._certain.union(MISSING_AMONG_NUMBERS if na is None else ())
        self._numbers = numbers_in(own) if own else np.empty(0)

    def in_texts(self, texts: Texts) -> Marks:
        return Marks(texts.among(self._certain), texts.among(self.among_numbers))

    def blank_numbers(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """With NaN for each marker that is a number, so that -999 also finds -999.0."""
        if not len(self._numbers):
            return values
        return np.where(np.isin(values, self._numbers), np.nan, values)


def _with_plain_signs(texts: Texts) -> Texts:
    """Respell typographic minus signs, full-width digits, and accountants' (12) and 12.50-."""
    if not texts.may_hold("−(０-") or not texts.matching(r"^[−–(０-９－]|-$").any():
        return texts
    if (wide := texts.matching("^[０-９．，－]+$")).any():
        pairs = zip(texts.tolist(), wide.tolist(), strict=True)
        texts = Texts.of([unicodedata.normalize("NFKC", it) if flag else it for it, flag in pairs])
    for negative in (r"^[−–](.*)", r"^\((\p{Sc}?[\d.,' ]+[%\p{Sc}]?)\)$", r"^([\d.,' ]+[.,]\d+)-$"):
        texts = texts.replaced(negative, r"-\1")
    return texts


def _without_unit(texts: Texts, known: str) -> tuple[Texts, str]:
    """Take off a unit that half of the numbers or more have, if none has another."""
    sample = texts[:_SAMPLE]
    forms = [_UNIT.fullmatch(text) for text in sample[sample.matching(r"\d")][:200].tolist()]
    units = [form["before"] or form["after"] or "" for form in forms if form]
    distinct = {unit.strip() for unit in units} - {""}
    if known in distinct:
        return _stripped(texts, known), known
    if len(units) < len(forms) or len(distinct) != 1 or 2 * units.count("") > len(units):
        return texts, ""
    unit = distinct.pop()
    # Beside a bare 900, the k of 5k or the % of 5% is no unit but a factor.
    bare = [form[0] for form, each in zip(forms, units, strict=True) if form and not each]
    if set(bare) - {"0"} and unit not in _CURRENCIES and (unit == "%" or unit in units):
        return texts, ""
    return _stripped(texts, unit), unit


def _stripped(texts: Texts, unit: str) -> Texts:
    spelled = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", unit)  # RE2 lets only punctuation be escaped
    return texts.replaced(f"[{_SPACES}]?{spelled}[{_SPACES}]?", "")
