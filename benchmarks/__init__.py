"""What is timed. Run a benchmark from the project's root, as `python -m benchmarks.NAME`."""
