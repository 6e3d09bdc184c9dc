"""How large an input may be."""

from parsimon.errors import InputError

LIMITS = {
    "bytes": 1_000_000_000,  # once unpacked
    "rows": 20_000_000,
    "columns": 200_000,
    "cells": 200_000_000,
    "bits": 4_000_000_000,  # of a family: its sets times its items
    "characters in a cell": 100_000,
}


def check_limit(what: str, amount: int, source: str) -> None:
    if amount > LIMITS[what]:
        raise InputError(f"Cannot read {source}: it is past the limit of {LIMITS[what]:,} {what}.")


def check_shape(rows: int, columns: int, source: str) -> None:
    check_limit("rows", rows, source)
    check_limit("columns", columns, source)
    check_limit("cells", rows * columns, source)
