import pytest

from parsimon import read_table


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
