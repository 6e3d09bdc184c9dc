"""A result that was cut short says so, and never takes the place of a whole one."""

import warnings
from pathlib import Path

from parsimon.storage.atomic import PathLike, is_stream, naming_write_errors

PARTIAL_MARK = "PARTIAL: parsimon was stopped before this result was whole."
"""Each format carries these words near its start or its end, where a later run looks for them."""

PARTIAL_LINE = f"# {PARTIAL_MARK}\n"
"""The last line of a file of sets that was cut short."""

_BYTES_SEARCHED = 1 << 16


def partial_name(path: PathLike) -> Path:
    """`sets.partial.txt` for `sets.txt`: the suffix stays, since it tells the format."""
    path = Path(path)
    if is_stream(path):
        return path
    return path.with_name(f"{path.stem}.partial{path.suffix}")


def result_path(path: PathLike, complete: bool) -> Path:
    """Where a result belongs: at `path`, unless it is partial and a whole one may be there."""
    path = Path(path)
    with naming_write_errors(path):
        if complete or not path.is_file() or _holds_nothing_whole(path):
            return path
    return partial_name(path)


def kept_beside(asked: PathLike, written: PathLike) -> list[str]:
    """The notice that a result did not go where it was asked to, if so."""
    if Path(asked) == Path(written):
        return []
    return [f"The result is partial, so it goes to {written}, and {asked} is left as it was."]


def warned_result_path(path: PathLike, complete: bool) -> Path:
    """`result_path` for a call from Python, which warns where a command gives a notice."""
    written = result_path(path, complete)
    for notice in kept_beside(path, written):
        warnings.warn(notice, stacklevel=3)
    return written


def _holds_nothing_whole(path: Path) -> bool:
    size = path.stat().st_size
    if not size or ".partial" in path.suffixes[-2:]:
        return True
    with path.open("rb") as file:
        start = file.read(_BYTES_SEARCHED)
        file.seek(max(0, size - _BYTES_SEARCHED))
        return PARTIAL_MARK.encode() in start + file.read()
