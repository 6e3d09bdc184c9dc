"""From a path to bytes, and from bytes to text."""

import gzip
import io
import os
import re
import sys
import zlib
from functools import partial
from itertools import filterfalse
from pathlib import Path
from typing import Any

import chardet

from parsimon.errors import InputError, suggestion
from parsimon.io.limits import check_limit
from parsimon.storage.atomic import PathLike
from parsimon.wording import option, quoted

_GZIP = b"\x1f\x8b"
_OTHER_PACKING = re.compile(rb"BZh[1-9]1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf")
_CHUNK_BYTES, _HEAD_BYTES = 1 << 20, 1 << 10
_FOREIGN_WORD = re.compile(r"[a-zA-Z]{0,20}+[^\x00-\x7f]\w{0,20}")

# Only the code pages in use today: rare ones win by chance where a table has few accents. UTF-7
# and HZ are left out because plain text can be mistaken for them.
_detect = partial(
    chardet.detect,
    encoding_era=chardet.EncodingEra.MODERN_WEB,
    prefer_superset=False,
    exclude_encodings=["utf-7", "hz"],
)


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
        return _read_all(file, str(path))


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


def decode(data: bytes, encoding: str | None, source: str, notices: list[str]) -> str:
    """`data` as text whose lines end in a line feed."""
    codec = encoding or _codec_of(data)
    try:
        text = data.decode(codec)
    except LookupError as error:
        raise InputError(
            f"{option('encoding', codec)} is not known. Try utf-8 or cp1252."
        ) from error
    except ValueError as error:
        raise InputError(
            f"{source} is not {codec} text ({error}). If it is text, give its {option('encoding')}."
        ) from error
    if not encoding and not codec.lower().startswith("utf") and not text.isascii():
        notices.append(_guess_notice(text, codec, source))
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff").removesuffix("\x1a")  # DOS ends a file with Ctrl-Z


def _codec_of(data: bytes) -> str:
    """Lines of plain numbers would drown out the few words that tell one code page from another."""
    lines = () if data.isascii() else filterfalse(bytes.isascii, io.BytesIO(data))
    telling = b"".join(lines) or data[:_HEAD_BYTES]
    # chardet names none for text that it takes for another format, as "BMI,..." for a bitmap.
    return _detect(telling, max_bytes=len(telling) + 1)["encoding"] or "utf-8"


def _guess_notice(text: str, codec: str, source: str) -> str:
    word = next(_FOREIGN_WORD.finditer(text))[0]
    western = f" Western Europe's is {option('encoding', 'cp1252')}." * ("1252" not in codec)
    return (
        f"{source} is not Unicode, and {codec} is a guess. If {quoted(word)} looks wrong, give "
        f"its {option('encoding')}.{western}"
    )
