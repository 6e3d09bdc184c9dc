"""Where benchmarks find their data."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def data_folder() -> Path:
    if "PARSIMON_DATA" not in os.environ:
        raise SystemExit("Set PARSIMON_DATA to the folder of public tables and matrices.")
    return Path(os.environ["PARSIMON_DATA"])
