"""JSON files that carry the name and version of their format, and a checksum of their content."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from parsimon.deadline import working_time
from parsimon.errors import InputError
from parsimon.storage.atomic import PathLike, atomic_write
from parsimon.storage.partial import PARTIAL_MARK, warned_result_path


class Format(NamedTuple):
    """A kind of stored file, such as "model", and the version of it that this release writes."""

    kind: str
    version: int


class SaveTimer:
    """When to write a checkpoint: a crash loses at most a quarter of a run, or half a minute."""

    def __init__(self) -> None:
        self._started = self._saved = working_time()

    @property
    def is_due(self) -> bool:
        now = working_time()
        return now - self._saved > min(max((now - self._started) / 4, 0.2), 30.0)

    def restart(self) -> None:
        self._saved = working_time()


def save_document(
    path: PathLike, format_: Format, content: dict[str, Any], *, complete: bool = True
) -> None:
    """Write `content`, which holds only plain data with text keys and finite numbers.

    If it is not `complete`, it says so, and goes beside a whole file with a warning.
    """
    document = {
        "format": f"parsimon {format_.kind}",
        "version": format_.version,
        **({} if complete else {"partial": PARTIAL_MARK}),
        "sha256": _checksum(content),
        "content": content,
    }
    with atomic_write(warned_result_path(path, complete)) as file:
        file.write(json.dumps(document, separators=(",", ":")).encode() + b"\n")


def load_document(path: PathLike, format_: Format) -> tuple[int, dict[str, Any]]:
    """The version and content of a file. Refuses one that is damaged, foreign or newer."""
    name = f"parsimon {format_.kind}"
    try:
        document = json.loads(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged or not a {name}: it is not valid JSON.") from error
    if not isinstance(document, dict) or document.get("format") != name:
        raise InputError(f"{path} is not a {name}.")
    version, content = document.get("version"), document.get("content")
    if type(version) is not int or version < 1:
        raise InputError(f"{path} is damaged: it has no format version.")
    if version > format_.version:
        raise InputError(
            f"{path} is a newer {name} (version {version}; this release reads up to "
            f"{format_.version}). Upgrade parsimon."
        )
    if not isinstance(content, dict) or not _matches(content, document.get("sha256")):
        raise InputError(f"{path} is damaged: its content does not match its checksum.")
    return version, content


def text_of_array(array: Any) -> str:
    """The numbers of a NumPy array as little-endian bytes in Base64, without its shape."""
    return base64.b64encode(array.astype(array.dtype.newbyteorder("<")).tobytes()).decode()


def array_of_text(text: str, kind: Any) -> Any:
    """The flat array that `text_of_array` was given. Raises ValueError for other text."""
    import numpy as np

    stored = np.dtype(kind).newbyteorder("<")
    return np.frombuffer(base64.b64decode(text, validate=True), stored).astype(kind)


def _checksum(content: dict[str, Any]) -> str:
    canonical = json.dumps(content, sort_keys=True, separators=(",", ":"), allow_nan=False)
    return hashlib.sha256(canonical.encode()).hexdigest()


def _matches(content: dict[str, Any], checksum: object) -> bool:
    try:
        return _checksum(content) == checksum
    except (ValueError, RecursionError):
        return False
