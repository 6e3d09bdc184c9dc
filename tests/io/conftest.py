from contextlib import nullcontext

import pytest

from parsimon import read_table
from parsimon.wording import naming_flags


@pytest.fixture(autouse=True)
def flags(request):
    """Messages name options as the command line does, but in tests that are about Python."""
    with nullcontext() if "in_python" in request.node.name else naming_flags():
        yield


@pytest.fixture
def save(tmp_path):
    """Write text, exactly as given, or bytes; returns the path."""

    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    return lambda content, **options: read_table(save(content), **options)
