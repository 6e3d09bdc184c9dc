"""All that a release's docs showed is still there. Each JSON file is the record of one release.

A deliberate break is taken out of the record, and its upgrade step goes in CHANGELOG.md.
"""

import json
from pathlib import Path

import pytest

from tests.released.surface import PARTS

RELEASES = sorted(Path(__file__).parent.glob("*.json"))


def broken(released, current, path=()):
    """The places where `current` lacks or changes something, or requires something new."""
    if not isinstance(released, dict):
        return [] if released == current else [(*path, released, current)]
    added = [(*path, key) for key in current.keys() - released.keys() if _required(current[key])]
    lost = [(*path, key) for key in released.keys() - current.keys()]
    kept = sorted(released.keys() & current.keys())
    return [
        *added * bool(path),
        *lost,
        *(place for key in kept for place in broken(released[key], current[key], (*path, key))),
    ]


def _required(described):
    return isinstance(described, dict) and described.get("default") == "required"


@pytest.mark.parametrize("part", PARTS)
def test_programs_written_against_a_release_keep_working(part):
    current = {f"{part}: {name}": each for name, each in PARTS[part]().items()}
    assert RELEASES
    for path in RELEASES:
        record = json.loads(path.read_text())
        released = {name: each for name, each in record.items() if name.startswith(f"{part}: ")}
        assert released
        assert broken(released, current) == []


def test_a_break_is_noticed():
    released = {"f": {"x": {"position": 0, "default": "1"}}}
    assert broken(released, {"f": {**released["f"], "y": {"default": "None"}}, "g": {}}) == []
    assert broken(released, {"f": {}}) == [("f", "x")]
    assert broken(released, {"f": {"x": {"position": 1, "default": "1"}}})
    assert broken(released, {"f": {**released["f"], "y": {"default": "required"}}}) == [("f", "y")]
