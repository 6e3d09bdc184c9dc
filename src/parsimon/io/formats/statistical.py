"""The files of Stata, SPSS and SAS, whose numbers may carry labels."""

import io
import re
import struct
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from parsimon.data.bands import band_in
from parsimon.data.table import PLAIN, Spelling
from parsimon.data.texts import cell_text, is_no_answer
from parsimon.errors import InputError
from parsimon.io.cells import TextCells
from parsimon.io.formats.sources import codec_name, decoded, guess_notice
from parsimon.io.frames import frame_columns
from parsimon.io.kinds.ordered import FEWEST_RANKS, ranks
from parsimon.io.limits import check_shape
from parsimon.io.raw import RawTable, ReadSettings
from parsimon.io.strings import Texts
from parsimon.wording import option

_PROGRAMS = {"dta": "Stata", "sav": "SPSS", "sas7bdat": "SAS", "xport": "SAS"}
_DAMAGE = (ValueError, LookupError, ArithmeticError, OSError, StopIteration, struct.error)
_STATA_IN_UNICODE = re.compile(rb"<stata_dta><header><release>1(1[89]|2)")
_MOSTLY = 0.8
_GRADED = re.compile(
    r"\b(strongly|somewhat|very|fairly|slightly|extremely|moderate|never|rarely|sometimes|often"
    r"|always|poor|fair|good|excellent|mild|severe|low|medium|high|less|more|(dis)?agree)\b",
    re.IGNORECASE,
)


class _Contents(NamedTuple):
    frame: pd.DataFrame
    labels: dict[str, dict[Any, str]]
    """By column and value."""
    measures: dict[str, str]
    """By column, as SPSS declares them: nominal, ordinal or scale."""


def read_statistical(data: bytes, form: str, source: str, settings: ReadSettings) -> RawTable:
    encoding, notices = settings.encoding and codec_name(settings.encoding), list[str]()
    try:
        if form == "dta":
            frame, labels, measures = _of_stata(data, source, encoding, notices)
        else:
            frame, labels, measures = _by_readstat(data, form, source, encoding)
    except InputError:
        raise
    except _DAMAGE as error:
        cause = " ".join(str(error).split())
        if re.search("encod|decod|character set", cause):
            cause += f". Give its {option('encoding')}, such as cp1252."
        raise InputError(f"Cannot read the {_PROGRAMS[form]} file {source}: {cause}") from error
    raw = frame_columns(frame, source)
    for at, (name, series) in enumerate(frame.items()):
        if series.isin(list(own := labels.get(name, {}))).any():
            measure = "codes" if name in settings.numeric else measures.get(name, "")
            raw.columns[at] = _labelled(series, own, measure)
    raw.row_numbers += 1
    raw.notices += notices
    return raw


def _labelled(series: pd.Series, labels: dict[Any, str], measure: str) -> TextCells:
    """Numbers if only some have a label, as the ends of a scale do; otherwise the labels.

    Those are in order if the file says so, or if they are bands, or graded as "very often" is. A
    label such as "refused" is neither a number nor a rank.
    """
    codes, values = pd.factorize(series, sort=True)
    answers = {value: text.strip() for value, text in sorted(labels.items()) if text.strip()}
    texts = [answers.get(value) or cell_text(value) for value in values]
    answers = {value: text for value, text in answers.items() if not is_no_answer(text)}
    own = [at for at, value in enumerate(values) if value in answers]
    bare = sum(value not in labels for value in values)
    nominal = series.dtype.kind not in "iuf" or len(own) >= _MOSTLY * (len(own) + bare)
    declared = PLAIN
    if series.dtype.kind in "iuf":
        declared = Spelling(labels=tuple((text, float(value)) for value, text in answers.items()))
    levels = Counter(answers.values())
    grades = sum(bool(_GRADED.search(text) or band_in(text)) for text in levels)
    graded = measure == "ordinal" or 2 * grades > len(levels)
    if not nominal:  # a label that two numbers share would make them one
        texts = [cell_text(v) if levels[t] > 1 else t for v, t in zip(values, texts, strict=True)]
        declared = Spelling(labels=tuple(it for it in declared.labels if levels[it[0]] == 1))
    elif graded and not bare and len(levels) >= FEWEST_RANKS and measure != "codes":
        declared = ranks(list(levels), PLAIN)
    cells = TextCells.of(Texts.of([*texts, ""]), nominal)
    cells.declared = declared
    return cells[codes]


def _of_stata(data: bytes, source: str, encoding: str | None, notices: list[str]) -> _Contents:
    with pd.read_stata(io.BytesIO(data), iterator=True, convert_categoricals=False) as reader:
        frame, sets = reader.read(), reader.value_labels()
        names = reader._lbllist  # pandas tells in no other way which set a column has
    if not _STATA_IN_UNICODE.match(data):  # pandas takes any code page for Latin-1
        foreign: list[str] = []

        def recoded(text: str) -> str:
            foreign.extend([] if text.isascii() else [text])
            return decoded(text.encode("latin-1"), encoding, source) if encoding else text

        sets = {name: {at: recoded(it) for at, it in each.items()} for name, each in sets.items()}
        for name in filter(lambda name: frame[name].dtype.kind == "O", frame):
            frame[name] = frame[name].map(lambda it: recoded(it) if isinstance(it, str) else it)
        frame.columns = list(map(recoded, frame.columns))
        if foreign and not encoding:
            notices.append(guess_notice(foreign[0], "latin-1", source))
    return _Contents(
        frame, {own: sets.get(it, {}) for own, it in zip(frame, names, strict=True)}, {}
    )


def _by_readstat(data: bytes, form: str, source: str, encoding: str | None) -> _Contents:
    try:
        import pyreadstat
    except ImportError as error:
        raise InputError(
            f"{source} is a file of {_PROGRAMS[form]}, which takes an extra: "
            "pip install 'parsimon[stats]'."
        ) from error
    read = getattr(pyreadstat, f"read_{form}")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table")).write_bytes(data)
        try:
            about = read(str(path), encoding=encoding, metadataonly=True)[1]
            check_shape(about.number_rows or 0, about.number_columns, source)
            frame, about = read(str(path), encoding=encoding)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise ValueError(error) from error
    return _Contents(frame, about.variable_value_labels, about.variable_measure)
