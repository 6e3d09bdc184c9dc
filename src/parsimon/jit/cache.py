"""Compiled kernels on disk, under a digest of all the source that can have gone into them.

Numba's own cache looks at a kernel's file alone, so it misses a change to a callee or a constant
in another. Here the key covers that file and every file of the package that it imports, however
indirectly. Each signature has a file of its own, so that several processes can fill one cache:

    <cache>/<source file>-<digest of its path>/<digest of the source>/<kernel>-<digest of its types>
"""

import hashlib
import os
import pickle
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from parsimon.errors import InputError
from parsimon.storage.atomic import atomic_write

_PACKAGES = Path(__file__).parent.parent.parent
_IMPORT = re.compile(rb"^(?:from|import) (parsimon[\w.]*)(?: import (\([^)]*\)|.*))?", re.MULTILINE)
_ORIGIN = "origin"
"""The name of the file that says which source file a folder is for."""


def cache_folder() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return (Path(chosen, "parsimon") if chosen else user_cache_path("parsimon")) / "kernels"


class KernelCache(NullCache):
    """What a Numba dispatcher asks for a compiled signature. Any fault is only a miss."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._source = function, Path(function.__code__.co_filename).absolute()
        # Now, as the module is imported: by the first call an upgrade may have replaced the files.
        self._folder = _folder_for(self._source)

    @property
    def cache_path(self) -> str:
        return str(self._folder)

    def load_overload(self, sig: Any, target_context: Any) -> CompileResult | None:
        target_context.refresh()
        try:
            stored = self._entry(sig, target_context.codegen()).read_bytes()
        except OSError:
            return None
        checksum, compiled = stored[:32], stored[32:]
        if hashlib.sha256(compiled).digest() != checksum:
            return None
        return CompileResult._rebuild(target_context, *pickle.loads(compiled))

    def save_overload(self, sig: Any, result: CompileResult) -> None:
        if result.library.has_dynamic_globals:  # addresses, which hold in this process alone
            return
        compiled = dumps(result._reduce())
        with suppress(OSError, InputError):
            _prepare(self._folder, self._source)
            with atomic_write(self._entry(sig, result.codegen)) as file:
                file.write(hashlib.sha256(compiled).digest() + compiled)

    def _entry(self, sig: Any, codegen: Any) -> Path:
        captured = [cell.cell_contents for cell in self._function.__closure__ or ()]
        key = (self._function.__qualname__, sig, captured, codegen.magic_tuple())
        return self._folder / f"{self._function.__name__}-{_digest(repr(key).encode())}"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@cache
def _folder_for(source: Path) -> Path:
    files, unread = {source}, [source]
    while unread:
        imported = _read(unread.pop())[1] - files
        files |= imported
        unread += imported
    tools = (sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK)
    key = repr((tools, [_read(path)[0] for path in sorted(files)]))
    return cache_folder() / f"{source.stem}-{_digest(bytes(source))}" / _digest(key.encode())


@cache
def _read(source: Path) -> tuple[str, set[Path]]:
    """A file's digest, and the files of the package that it imports at its top level."""
    text, imported = source.read_bytes(), set()
    for module, names in _IMPORT.findall(text):
        path = _PACKAGES.joinpath(*module.decode().split("."))
        if path.is_dir():
            inner = ["__init__", *re.findall(r"\w+", names.decode())]
            imported |= {file for name in inner if (file := path / f"{name}.py").is_file()}
        else:
            imported.add(path.with_suffix(".py"))
    return _digest(text), imported


@cache
def _prepare(folder: Path, source: Path) -> None:
    """Make `folder`, and drop those of other versions of its source."""
    folder.mkdir(parents=True, exist_ok=True)
    with atomic_write(folder.parent / _ORIGIN) as file:
        file.write(bytes(source))
    for other in folder.parent.iterdir():
        if other != folder and other.is_dir():
            shutil.rmtree(other, ignore_errors=True)
    _drop_orphans(folder.parent.parent)


@cache
def _drop_orphans(root: Path) -> None:
    """Drop the folders of source files that are gone, as those of a deleted environment are."""
    for origin in list(root.glob(f"*/{_ORIGIN}")):
        with suppress(OSError, ValueError):
            if not Path(os.fsdecode(origin.read_bytes())).exists():
                shutil.rmtree(origin.parent)
