"""What is timed. Run a benchmark from the project's root, as `python -m benchmarks.NAME`."""

from benchmarks.environment import key_cache_on_source

key_cache_on_source()
