"""Compiled kernels on disk, under a digest of all the source that can have gone into them.

Numba's own cache looks at a kernel's file alone, so it misses a change to a callee or a constant
in another. Here the key covers that file and every file of the package that it imports, however
indirectly. Each signature has a file of its own, so that several processes can fill one cache:

    <cache>/kernels/<source file>-<digest of the source>/<kernel>-<digest of its types>

No path is in the key, so environments and machines can share a cache. None of them knows what the
others need, so only what nobody has used for a month is deleted.
"""

import errno
import hashlib
import os
import pickle
import re
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.serialize import dumps
from platformdirs import user_cache_path

PACKAGE = Path(__file__).absolute().parents[2]

_IMPORT = re.compile(rb"^(?:from|import) (parsimon[\w.]*)(?: import (\([^)]*\)|.*))?", re.M)
_SECONDS_KEPT_UNUSED = 30 * 24 * 3600


def cache_folder() -> Path:
    """Raises `OSError` without a home: a folder that all users share is no place for code."""
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    with suppress(RuntimeError):
        usual = Path(chosen, "parsimon") if chosen else user_cache_path("parsimon")
        return usual.expanduser().absolute()
    raise OSError(errno.ENOENT, "this user has no home folder")


class CacheFolder:
    """The entries made from one source, a file or a folder, as it is now."""

    def __init__(self, source: Path) -> None:
        self.folder = cache_folder() / "kernels" / f"{source.stem}-{_source_digest(source)}"

    def read(self, name: str, key: object = None) -> bytes | None:
        """An entry's content, unless it is missing or damaged."""
        try:
            stored = self._entry(name, key).read_bytes()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(self.folder)
        return stored[32:] if hashlib.sha256(stored[32:]).digest() == stored[:32] else None

    def write(self, name: str, key: object = None, content: bytes = b"") -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        _drop_unused(self.folder.parent)
        _write(self._entry(name, key), hashlib.sha256(content).digest() + content)

    def _entry(self, name: str, key: object) -> Path:
        """Machines with different processors can share a folder."""
        processor = cpu_target.target_context.codegen().magic_tuple()
        return self.folder / f"{name}-{_digest((key, processor))}"


class KernelCache(NullCache):
    """What a Numba dispatcher asks for a compiled signature. Any fault is only a miss."""

    suffix: str
    reduce: Callable[..., tuple[Any, ...]]
    rebuild: Callable[..., CompileResult]

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self._name = function, f"{function.__name__}.{self.suffix}"
        # Now, as the module is imported: by the first call an upgrade may have replaced the files.
        self._folder = _folder_of(function.__code__.co_filename)

    def load_overload(self, sig: Any, target: Any) -> CompileResult | None:
        stored = self._folder and self._folder.read(self._name, self._key(sig))
        return self.rebuild(target, *pickle.loads(stored)) if stored else None

    def save_overload(self, sig: Any, result: CompileResult) -> None:
        # Dynamic globals are addresses, which hold in this process alone.
        if self._folder and not result.library.has_dynamic_globals:
            with suppress(OSError):
                self._folder.write(self._name, self._key(sig), dumps(self.reduce(result)))

    def _key(self, sig: Any) -> object:
        return self.function.__module__, self.function.__qualname__, [*map(_described, sig)]


@cache
def _folder_of(file: str) -> CacheFolder | None:
    try:
        return CacheFolder(Path(file).absolute())
    except OSError:  # there is no cache folder, or the source is not in files
        return None


def _described(kind: Any) -> object:
    """Numba's name for a named tuple leaves out its fields, which another file may reorder."""
    if isinstance(kind, numba.types.BaseTuple):
        named = getattr(kind, "instance_class", tuple)
        return named, getattr(kind, "fields", ()), [*map(_described, kind)]
    return str(kind)


def _digest(key: object) -> str:
    return hashlib.sha256(key if isinstance(key, bytes) else repr(key).encode()).hexdigest()[:16]


def _source_digest(source: Path) -> str:
    """Of the source, of all that it imports from the package, and of the compiler."""
    unread = list(source.rglob("*.py")) if source.is_dir() else [source]
    files = set(unread)
    while unread:
        imported = _read_source(unread.pop())[1] - files
        files |= imported
        unread += imported
    compiler = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
    settings = (numba.config.BOUNDSCHECK, int(numba.config.OPT))
    return _digest((compiler, settings, [_read_source(file)[0] for file in sorted(files)]))


@cache
def _read_source(file: Path) -> tuple[str, set[Path]]:
    """A file's digest, and the files of the package that it imports at its top level."""
    text, imported = file.read_bytes(), set()
    for module, names in _IMPORT.findall(text):
        path = PACKAGE.parent.joinpath(*module.decode().split("."))
        if path.is_dir():
            inner = ["__init__", *re.findall(r"\w+", names.decode())]
            imported |= {each for name in inner if (each := path / f"{name}.py").is_file()}
        else:
            imported.add(path.with_suffix(".py"))
    return _digest(text), imported


def _write(path: Path, content: bytes) -> None:
    """Whole or not at all, to other processes. Nothing is synced: a checksum shows a power cut."""
    draft = path.with_name(f"{os.urandom(8).hex()}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@cache
def _drop_unused(root: Path) -> None:
    for folder in list(root.iterdir()):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - _SECONDS_KEPT_UNUSED:
                shutil.rmtree(folder)
