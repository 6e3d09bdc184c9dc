"""The files of Stata, SPSS and SAS."""

import io
import struct
import tempfile
from pathlib import Path

import pandas as pd

from parsimon.errors import InputError
from parsimon.io.frames import frame_columns
from parsimon.io.limits import check_shape
from parsimon.io.raw import RawTable

_PROGRAMS = {"dta": "Stata", "sav": "SPSS", "sas7bdat": "SAS", "xport": "SAS"}
_DAMAGE = (ValueError, LookupError, ArithmeticError, OSError, StopIteration, struct.error)


def read_statistical(data: bytes, form: str, source: str, encoding: str | None) -> RawTable:
    """A column whose values all have labels holds those, as categories."""
    try:
        if form == "dta":
            frame = pd.read_stata(io.BytesIO(data))
        else:
            frame = _by_readstat(data, form, source, encoding)
    except InputError:
        raise
    except _DAMAGE as error:
        cause = " ".join(str(error).split())
        raise InputError(f"Cannot read the {_PROGRAMS[form]} file {source}: {cause}") from error
    # An age whose 99 is labelled "refused" is still a measurement, with a word among its numbers.
    partly = [name for name, series in frame.items() if _is_partly_labelled(series)]
    raw = frame_columns(frame.astype(dict.fromkeys(partly, object)), source)
    raw.row_numbers += 1
    return raw


def _by_readstat(data: bytes, form: str, source: str, encoding: str | None) -> pd.DataFrame:
    try:
        import pyreadstat
    except ImportError as error:
        raise InputError(
            f"{source} is a file of {_PROGRAMS[form]}, which takes an extra: "
            "pip install 'parsimon[stats]'."
        ) from error
    read = getattr(pyreadstat, f"read_{form}")
    labels = {"apply_value_formats": True} if form == "sav" else {}
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table")).write_bytes(data)
        try:
            about = read(str(path), encoding=encoding, metadataonly=True)[1]
            check_shape(about.number_rows or 0, about.number_columns, source)
            return read(str(path), encoding=encoding, **labels)[0]
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise ValueError(error) from error


def _is_partly_labelled(series: pd.Series) -> bool:
    if not isinstance(series.dtype, pd.CategoricalDtype):
        return False
    return not all(isinstance(category, str) for category in series.cat.categories)
