"""Where tests and benchmarks find their data and keep their compiled kernels."""

import hashlib
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def key_cache_on_source() -> None:
    """Give each state of the kernels its own cache, before Numba is imported.

    Numba does not notice an edit to a callee that lives in another file.
    """
    sources = (path.read_bytes() for path in sorted((ROOT / "src").rglob("*.py")))
    compiled = [text for text in sources if b"@kernel" in text or b"numba" in text]
    key = hashlib.sha256(b"".join(compiled)).hexdigest()[:16]
    os.environ["NUMBA_CACHE_DIR"] = str(ROOT / ".numba_cache" / key)


def data_folder() -> Path:
    if "PARSIMON_DATA" not in os.environ:
        raise SystemExit("Set PARSIMON_DATA to the folder of public tables and matrices.")
    return Path(os.environ["PARSIMON_DATA"])
