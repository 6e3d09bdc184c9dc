"""What the user sees while kernels compile."""

from collections.abc import Iterator
from contextlib import contextmanager

from parsimon.cli.progress import progress_bar
from parsimon.cli.terminal import print_notices
from parsimon.deadline import Progress


def cache_fault() -> str | None:
    """Why compiled kernels cannot be kept, if they cannot."""
    from parsimon.jit.compiler.pool import check_cache

    try:
        check_cache()
    except OSError as error:
        place = f" in {error.filename}" if error.filename else ""
        return (
            f"Cannot keep compiled code{place}: {error.strerror}. "
            "Set NUMBA_CACHE_DIR to a folder that can be written."
        )
    return None


@contextmanager
def announce_compilation() -> Iterator[Progress]:
    print_notices([f"Compiling for this machine. {cache_fault() or 'Later runs use the cache.'}"])
    with progress_bar("Compiling") as show:
        yield show
