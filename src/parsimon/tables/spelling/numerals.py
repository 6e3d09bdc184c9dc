"""Numbers as people write them: with either decimal mark, grouped digits, and units."""

import re
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

EXACT_INTEGERS = 2**53
"""From here up, neighbouring whole numbers are the same float."""

_SAMPLE = 10_000
_SPACES = " \xa0\u2009\u202f"
_CURRENCIES = "$€£¥₹"
_OTHER_MARK = {".": ",", ",": "."}
_NO_THOUSANDS = re.compile(r"-?(0\.\d+|\d+\.(\d\d?|\d{4,}))")
_UNIT = re.compile(
    rf"[-+(]?(?P<before>[{_CURRENCIES}])?[{_SPACES}]?[-+]?[.,]?\d(?:[\d.,'’{_SPACES}]*\d)?"
    rf"(?P<after>[{_SPACES}]?[%{_CURRENCIES}°a-zµ][^\d\s)]{{0,7}}|[{_SPACES}][^\d\s)]{{1,8}})?\)?"
)


def _grouping(mark: str) -> str:
    return f"[{_OTHER_MARK[mark]}'’{_SPACES}]"


def _grammar(mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}({_grouping(mark)}\d{{3}})+"
    if mark == ".":
        grouped += r"|[1-9]\d?(,\d\d)+,\d{3}"  # lakhs and crores
    number = rf"((\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d+)?"
    return rf"(?i)^[+-]?({number}|inf|infinity)$"


_GRAMMAR = {mark: _grammar(mark) for mark in _OTHER_MARK}


def matching(texts: pa.StringArray, pattern: str) -> NDArray[np.bool_]:
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


class Numerals(NamedTuple):
    """The distinct texts of a column, made ready to be read as numbers."""

    texts: pa.StringArray
    """Without `unit`, and with plain minus signs."""
    plain: NDArray[np.float64] | None
    """Their values, if each is null or a number as a program writes it."""
    unit: str = ""

    @classmethod
    def of(cls, texts: pa.StringArray, unit: str = "") -> Self:
        """`unit` is one that the column is known to have, though few of its cells may show it."""
        try:
            if len(texts) > _SAMPLE:  # a cast that fails is slow, so try a few first
                texts[:20].cast(pa.float64())
            return cls(texts, texts.cast(pa.float64()).to_numpy(zero_copy_only=False))
        except pa.ArrowInvalid:
            texts = pc.fill_null(texts, "")
        if not matching(texts, r"\d").any():
            return cls(texts, np.full(len(texts), np.nan))
        texts, unit = _without_unit(_with_plain_signs(texts), unit)
        return cls(texts, None, unit)

    def decimal_mark(self) -> tuple[str | None, str]:
        """The mark under which more of the texts are numbers, and a number that holds a mark.

        The mark is None if they do not tell, as with 1,234; the number is empty if there is none.
        """
        if self.plain is not None:  # the usual case, and its first few mostly tell
            for text in self.texts[:10].to_pylist():
                if text and _NO_THOUSANDS.fullmatch(text):
                    return ".", text
        sample = self.texts[:_SAMPLE]
        marked = sample.filter(pc.match_substring_regex(sample, r"[.,]\d"))
        if not len(marked):
            return None, ""
        point, comma = (matching(marked, _GRAMMAR[mark]) for mark in ".,")
        lead = int(point.sum()) - int(comma.sum())
        telling = point & ~comma if lead > 0 else comma & ~point if lead < 0 else point | comma
        example = marked[int(telling.argmax())].as_py() if telling.any() else ""
        return "." if lead > 0 else "," if lead < 0 else None, example

    def values(self, mark: str) -> NDArray[np.float64]:
        """The number that each text is under this decimal mark, or NaN."""
        if self.plain is not None and mark == ".":
            return self.plain
        texts = pc.fill_null(self.texts, "")
        numbers = matching(texts, _GRAMMAR[mark])
        digits = pc.replace_substring_regex(texts.filter(numbers), _grouping(mark), "")
        values = np.full(len(texts), np.nan)
        values[numbers] = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
        return values

    def fill_by_other_mark(self, values: NDArray[np.float64], mark: str) -> str:
        """Fill in the texts that only the other mark makes numbers. Returns one, if any."""
        gaps = np.flatnonzero(np.isnan(values))
        if not len(gaps) or (self.plain is not None and mark == "."):
            return ""
        values[gaps] = Numerals(self.texts.take(gaps), None).values(_OTHER_MARK[mark])
        filled = gaps[~np.isnan(values[gaps])]
        return self.texts[filled[0]].as_py() if len(filled) else ""


def numbers_in(texts: pa.StringArray | list[str]) -> NDArray[np.float64]:
    """The likeliest number for each text, or NaN: enough to tell numbers from words."""
    numerals = Numerals.of(pa.array(texts, pa.string()) if isinstance(texts, list) else texts)
    mark = numerals.decimal_mark()[0] or "."
    values = numerals.values(mark)
    numerals.fill_by_other_mark(values, mark)
    return values


def _with_plain_signs(texts: pa.StringArray) -> pa.StringArray:
    """Respell typographic minus signs, full-width digits, and accountants' (12) and 12.50-."""
    if not matching(texts, r"^[−–(０-９－]|-$").any():
        return texts
    full_width = matching(texts, "^[０-９．，－]+$")
    texts = pc.if_else(full_width, pc.utf8_normalize(texts, "NFKC"), texts)
    for negative in (r"^[−–](.*)", r"^\(([\d.,' ]+)\)$", r"^([\d.,' ]+[.,]\d+)-$"):
        texts = pc.replace_substring_regex(texts, negative, r"-\1")
    return texts


def _without_unit(texts: pa.StringArray, known: str) -> tuple[pa.StringArray, str]:
    """Take off a unit that half of the numbers or more have, if none has another."""
    sample = texts[:_SAMPLE]
    forms = [
        _UNIT.fullmatch(text) for text in sample.filter(matching(sample, r"\d"))[:200].to_pylist()
    ]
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


def _stripped(texts: pa.StringArray, unit: str) -> pa.StringArray:
    spelled = "".join(rf"\x{{{ord(letter):x}}}" for letter in unit)
    return pc.replace_substring_regex(texts, f"[{_SPACES}]?{spelled}[{_SPACES}]?", "")
