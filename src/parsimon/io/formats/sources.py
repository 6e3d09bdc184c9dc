"""From a path to bytes, their format and their text, without the libraries that read formats."""

import codecs
import gzip
import io
import os
import re
import sys
import zlib
from pathlib import Path
from typing import Any

from parsimon.errors import InputError, suggestion
from parsimon.io.limits import check_limit
from parsimon.storage.atomic import PathLike
from parsimon.wording import option, quoted

_GZIP = b"\x1f\x8b"
_OTHER_PACKING = re.compile(rb"BZh[1-9]1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf")
_CHUNK_BYTES, _HEAD_BYTES = 1 << 20, 1 << 16
_FEWEST_LINES = 8
_FOREIGN_WORD = re.compile(r"[a-zA-Z]{0,20}+[^\x00-\x7f]\w{0,20}")

ZIP = b"PK\x03\x04"

_BINARY = re.compile(
    rb"(?P<workbook>PK\x03\x04|\xd0\xcf\x11\xe0)"
    rb"|(?P<parquet>PAR1\x15)"  # a CSV file too may start with the gene PAR1
    rb"|(?P<dta><stata_dta>|[\x66-\x73][\x01\x02]\x01)"
    rb"|(?P<sav>\$FL[23]@\(#\))"
    rb"|(?P<sas7bdat>\x00{12}\xc2\xea\x81\x60)"
    rb"|(?P<xport>HEADER RECORD\*{7}LIB)"
    rb"|(?P<feather>ARROW1\x00\x00)"
    rb"|(?P<sqlite>SQLite format 3\x00)"
    rb"|(?P<hdf>\x89HDF\r\n)"
    rb"|(?P<matlab>MATLAB \d\.\d MAT-file)"
    rb"|(?P<numpy>\x93NUMPY)"
    rb"|(?P<r>RD[XA][23]\n|X\n\x00\x00\x00[\x02\x03])"
    rb"|(?P<pickle>\x80[\x02-\x05](?:\x95|c[a-z_]+[.\n]))"
    rb"|(?P<pdf>%PDF-\d)"
)
_ARFF = re.compile(rb"(?:\s|%.*+)*+@(relation|attribute)\s", re.IGNORECASE)
_LABEL = r"[ \t]*+[-+]?[\d.][\d.,eE+-]*+"
_LIBSVM = re.compile(
    rf"(?:\s*+#.*+|\s*+{_LABEL}[ \t]*+(?=\n))*+\s*+"
    rf"{_LABEL}(?:[ \t]++(?:qid|\d++):[\d.eE+-]++)++[ \t]*+(?:#|\n|\Z)".encode()
)

NOT_READ = {
    "feather": "a Feather file",
    "sqlite": "an SQLite database",
    "hdf": "an HDF5 file",
    "matlab": "a MATLAB file",
    "numpy": "a NumPy file",
    "r": "an R data file",
    "pickle": "a Python pickle",
    "pdf": "a PDF file",
}


def source_name(path: PathLike) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected the path of a file; got a {type(path).__name__}.")
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


def read_bytes(path: PathLike) -> bytes:
    """The content of a file, or of standard input for "-", unpacked if it is gzipped."""
    source = source_name(path)
    try:
        piped = os.fspath(path) == "-"
        data = _read_all(sys.stdin.buffer, source) if piped else _read_file(Path(path))
        if data.startswith(_GZIP):
            data = _unpacked(data, source)
    except FileNotFoundError as error:
        raise InputError(f"There is no file {source}.{_nearest_file(Path(path))}") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{source} is a damaged gzip file: {error}.") from error
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror or error}.") from error
    if _OTHER_PACKING.match(data):
        raise InputError(f"{source} is packed, and not with gzip. Unpack it first.")
    return data


def _read_file(path: Path) -> bytes:
    check_limit("bytes", path.stat().st_size, str(path))
    with path.open("rb") as file:
        return file.read() if path.is_file() else _read_all(file, str(path))


def _read_all(stream: Any, source: str) -> bytes:
    content = io.BytesIO()
    while chunk := stream.read(_CHUNK_BYTES):
        check_limit("bytes", content.tell() + len(chunk), source)
        content.write(chunk)
    return content.getvalue()


def _unpacked(data: bytes, source: str) -> bytes:
    """Measured first, so that a small file that unpacks to a vast one never fills the memory."""
    stream = gzip.GzipFile(fileobj=io.BytesIO(data))
    while stream.read(_CHUNK_BYTES):
        check_limit("bytes", stream.tell(), source)
    stream.rewind()
    return _read_all(stream, source)


def _nearest_file(path: Path) -> str:
    return suggestion(path.name, (sibling.name for sibling in path.parent.glob("*")))


def binary_format(data: bytes) -> str | None:
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        return "parquet"
    return found.lastgroup if (found := _BINARY.match(data)) else None


def text_format(data: bytes) -> str | None:
    """ARFF and LIBSVM, by how they start."""
    return "arff" if _ARFF.match(data) else "libsvm" if _LIBSVM.match(data) else None


def decode(data: bytes, encoding: str | None, source: str, notices: list[str]) -> str:
    """`data` as text whose lines end in a line feed."""
    return as_utf8(data, encoding, source, notices).decode()


def as_utf8(data: bytes, encoding: str | None, source: str, notices: list[str]) -> bytes:
    """As `decode`, but a large file that is ASCII is not even copied."""
    if encoding or not data.isascii() or b"\0" in data[:_HEAD_BYTES]:
        codec = encoding or _codec_of(data)
        text = decoded(data, codec, source)
        if not encoding and not codec.lower().startswith("utf") and not text.isascii():
            notices.append(guess_notice(text, codec, source))
        data = text.encode(errors="backslashreplace")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data
    return data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")  # DOS ends a file with Ctrl-Z


def decoded(data: bytes, codec: str, source: str) -> str:
    try:
        return data.decode(codec_name(codec))
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"{source} is not {codec} text ({error}). If it is text, give its {option('encoding')}."
        ) from error


def codec_name(encoding: str) -> str:
    try:
        return codecs.lookup(encoding).name
    except (LookupError, ValueError) as error:
        raise InputError(
            f"{option('encoding', encoding)} is not known. Try utf-8 or cp1252."
        ) from error


def head_of(data: bytes) -> str:
    """The first lines of UTF-8 `data`: many short ones, or a few of any length."""
    end = _HEAD_BYTES
    for _ in range(_FEWEST_LINES):
        end = data.find(b"\n", end) + 1 or len(data)
    return data[:end].decode()


def _codec_of(data: bytes) -> str:
    import chardet

    # Plain lines drown out the accents: with them 55 of 90 made-up tables are right, without 82.
    telling = b"".join(it for it in io.BytesIO(data) if not it.isascii()) or data[:_HEAD_BYTES]
    # Only the code pages in use today: rare ones win by chance where a table has few accents.
    found = chardet.detect(
        telling,
        max_bytes=len(telling) + 1,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=False,
        exclude_encodings=["utf-7", "hz"],
    )
    return found["encoding"] or "utf-8"


def guess_notice(text: str, codec: str, source: str) -> str:
    word = next(_FOREIGN_WORD.finditer(text))[0]
    western = f" Western Europe's is {option('encoding', 'cp1252')}." * ("1252" not in codec)
    return (
        f"{source} is not Unicode, and {codec} is a guess. If {quoted(word)} looks wrong, give "
        f"its {option('encoding')}.{western}"
    )
