"""The text form of a family: one set a line."""

import re

from parsimon.errors import InputError

_NEEDS_QUOTES = re.compile(r'[\s",;]|^[#{\ufeff]|^$')
_ITEM = re.compile(r'"((?:[^"]|"")*)"|(\S+)')


def set_cell(name: str) -> str:
    """`name` as `--out` writes it: quoted by CSV rules wherever a reader could split it."""
    return '"' + name.replace('"', '""') + '"' if _NEEDS_QUOTES.search(name) else name


def split_sets(text: str, source: str, notices: list[str]) -> list[list[str]]:
    lines = text.rstrip().split("\n")
    if '"' in text:
        sets = [
            [bare or inner.replace('""', '"') for inner, bare in _ITEM.findall(line)]
            for line in lines
        ]
    else:
        sets = [line.split() for line in lines]
    if not all(sets):
        raise InputError(f"Line {sets.index([]) + 1} of {source} is an empty set.")
    return sets
