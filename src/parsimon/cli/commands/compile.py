"""`parsimon compile`."""

from time import perf_counter

from parsimon.cli.compiling import cache_fault
from parsimon.cli.groups import JsonFlag
from parsimon.cli.progress import duration, progress_bar
from parsimon.cli.terminal import print_json, print_lines
from parsimon.errors import InputError


def compile(as_json: JsonFlag = False) -> None:
    """Compile everything for this machine now, so that no later run has to."""
    from parsimon.jit.compiler import pool
    from parsimon.jit.compiler.cache import cache_folder
    from parsimon.jit.warm_ups import declared_warm_ups

    if fault := cache_fault():
        raise InputError(fault)
    started = perf_counter()
    with progress_bar("Compiling") as show:
        pool.run(declared_warm_ups(), show)
    seconds = perf_counter() - started
    if as_json:
        print_json({"cache": str(cache_folder()), "seconds": seconds})
    else:
        print_lines([f"Compiled everything into {cache_folder()} in {duration(seconds)}."])
