"""SQL that reads a cell of any type as `predict` does, or else finds it unreadable.

No cell can stop the query, since nothing is cast until its text is known to be fit for that.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from string import ascii_letters, digits
from typing import Any

from parsimon.data.bands import band_in
from parsimon.data.dates import day_number
from parsimon.data.durations import duration_seconds
from parsimon.data.scales import PERIODS_A_YEAR
from parsimon.data.table import Column, NominalColumn, NumericColumn
from parsimon.data.texts import (
    ALWAYS_MISSING,
    MISSING_AMONG_NUMBERS,
    TRUTH,
    find_categories,
    loose_spelling,
    number_in,
)
from parsimon.io.learnt.stored import missing_numbers, missing_texts
from parsimon.models.export.sql import Sql
from parsimon.models.export.sql_times import days_of, periods_of, time_of

_INFINITIES = ("inf", "-inf", "Inf", "-Inf", "Infinity", "-Infinity")
_EXACT_DIGITS = 15
_LETTERS = ascii_letters + " !#$%&'()*+,-./:;<=>?@_àáâãäåçèéêëìíîïñòóôõöøùúûüý"
"""Characters that `predict` takes as they stand, and that all databases lower in the same way."""


def read_cell(sql: Sql, column: Column) -> tuple[str, str]:
    """The variable that holds its number or category, and whether the cell is unreadable."""
    name, spelling, marks = column.name, column.spelling, missing_numbers(column)
    missing = [each for each in missing_texts(column) if each not in spelling.number_of]
    missing += _INFINITIES * (isinstance(column, NumericColumn) and not spelling.scale)
    text = f"TRIM(EXACTLY(AS_TEXT({sql.cell(name)})))"
    text = sql.let(f"{name} text", sql.case([(f"NOT {sql.is_among(text, missing)}", text)]))
    if isinstance(column, NominalColumn):
        value, word = _among(sql, name, text, {each: each for each in column.categories})
        value = f"EXACTLY({value})"
    elif spelling.scale == "rank":
        value, word = _among(sql, name, text, spelling.number_of)
    else:
        value = _measured(sql, text, column)
        word = sql.consists_of(text, _LETTERS) if spelling.strays else ""
        word += f" OR {text} LIKE '<%' OR {text} LIKE '>%'" * (spelling.strays and spelling.literal)
    value = sql.let(name, value)
    doubt = f"{value} IS NULL AND {text} IS NOT NULL" + f" AND NOT ({word})" * bool(word)
    if marks:
        value = sql.let(f"{name} known", sql.case([(f"NOT {sql.is_among(value, marks)}", value)]))
    return value, doubt


def _measured(sql: Sql, text: str, column: NumericColumn) -> str:
    spelling, labels = column.spelling, column.spelling.number_of
    if spelling.date:
        value = days_of(sql, text)
    elif spelling.scale in PERIODS_A_YEAR:
        value = periods_of(sql, text, spelling)
    elif spelling.scale == "clock":
        value = time_of(sql, text, spelling)
    else:
        value = time_of(sql, text, spelling) if spelling.scale == "duration" else ""
        if not (spelling.scale or spelling.strays or labels):
            labels = {"true": 1, "True": 1, "false": 0, "False": 0}
        return sql.case(_lookup(sql, text, labels) + _amounts(sql, text, column), value)
    return sql.case(_lookup(sql, text, labels), value)


def _amounts(sql: Sql, text: str, column: NumericColumn) -> list[tuple[str, str]]:
    """For a number as a program writes it, and for one with the column's unit or decimal comma."""
    spelling, cell, bare = column.spelling, sql.cell(column.name), text
    branches = [(f"IS_NUMBER({text})", f"AS_NUMBER({cell}, {text})")]
    if unit := "%" if spelling.scale == "share" else spelling.unit:
        rest = f"REPLACE({text}, {sql.literal(unit)}, '')"
        forms = [f"{rest} || {sql.literal(unit)}"]
        forms += [f"{sql.literal(unit)} || {rest}"] * (unit in "$€£¥₹")
        number = f"TRIM({rest})" + " || 'e-2'" * (spelling.scale == "share")
        found = sql.case([(f"{text} IN ({', '.join(forms)})", number)], text)
        bare = sql.let(f"{column.name} bare", found)
    if spelling.decimal_comma:  # as text, 1.234 may then be over a thousand
        branches.insert(0, (f"{bare} LIKE '%.___' AND HOLDS_TEXT({cell})", "NULL"))
        bare = sql.let(f"{column.name} bare", f"REPLACE({bare}, ',', '.')")
    return branches + [(f"IS_NUMBER({bare})", sql.real(bare))] * (bare != text)


def _among(sql: Sql, name: str, text: str, results: Mapping[str, Any]) -> tuple[str, str]:
    """The result for the key that `text` spells; and whether other text surely spells none."""
    known = list(results)

    def meanings(texts: Iterable[str], end: str = "") -> dict[str, Any]:
        texts = [each for each in dict.fromkeys(texts) if each not in ALWAYS_MISSING]
        places = zip(texts, find_categories([each + end for each in texts], known), strict=True)
        return {each: results[known[at]] for each, at in places if at is not None}

    short = [each for each in known if len(each) <= _EXACT_DIGITS and number_in(each) is not None]
    numbers = meanings(f"{float(each):.{_EXACT_DIGITS - 1}e}" for each in short)
    plain = set(_LETTERS).union(*(filter(_is_plain, each) for each in known), digits)
    # With a space and a full stop after it, a text can be found only by its loose spelling.
    loose = meanings([*map(loose_spelling, known), *TRUTH, "1.0", "0.0"], " .")
    changes = (str, str.upper, str.title, "{}:00".format, "{} 00:00:00".format)
    spelt = [change(each).lstrip("'") for each in known for change in changes]
    exact = {
        each: result
        for each, result in meanings([*known, *spelt, *MISSING_AMONG_NUMBERS]).items()
        if not plain.issuperset(each) or loose.get(each.lower().replace(" ", "")) != result
    }
    branches = _lookup(sql, text, exact)
    if numbers:
        number = sql.let(f"{name} number", sql.case([(f"IS_NUMBER({text})", sql.real(text))]))
        branches += _lookup(sql, number, {float(each): at for each, at in numbers.items()})
    folded = [(sql.consists_of(text, "".join(sorted(plain))), f"REPLACE(LOWER({text}), ' ', '')")]
    word = sql.let(f"{name} folded", sql.case(folded))
    is_banded = known != list(results.values()) and any(map(band_in, known))
    doubtful = ["%.", "''%", *["%,%"] * bool(numbers), *["%inf%"] * is_banded]
    sure = [f"{word} IS NOT NULL", *(f"{word} NOT LIKE '{each}'" for each in doubtful)]
    if is_banded or len(numbers) < len(short) or any(map(_has_spellings, {*known} - {*short})):
        sure.append(sql.consists_of(word, "".join(sorted(plain.difference(digits)))))
    return sql.case(branches + _lookup(sql, word, loose)), sql.all_of(sure)


def _is_plain(character: str) -> bool:
    return character.isprintable() and loose_spelling(character) == character != "\\"


def _has_spellings(text: str) -> bool:
    found = number_in(text.replace(",", ".")), day_number(text), duration_seconds(text)
    return any(each is not None for each in found)


def _lookup(sql: Sql, variable: str, results: Mapping[Any, Any]) -> list[tuple[str, str]]:
    keys = defaultdict(list)
    for key, result in results.items():
        keys[result].append(key)
    return [(sql.is_among(variable, each), sql.literal(result)) for result, each in keys.items()]
