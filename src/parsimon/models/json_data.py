"""NumPy's values to the plain data of a model file, and back with checks."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parsimon.errors import InputError
from parsimon.storage.atomic import PathLike

JsonDict = dict[str, Any]


def json_data(value: Any) -> Any:
    """`value` without NumPy's types."""
    if isinstance(value, np.ndarray | np.generic):
        items = value.tolist()
        return list(map(json_data, items)) if value.dtype == object else items
    if isinstance(value, Mapping):
        return {key: json_data(each) for key, each in value.items()}
    return list(map(json_data, value)) if isinstance(value, list | tuple) else value


def stored_array(
    stored: JsonDict,
    key: str,
    shape: tuple[int, ...] = (),
    low: float = -1e300,
    high: float = 1e300,
    dtype: Any = np.float64,
) -> NDArray[Any]:
    """`stored[key]`, which must have this shape and lie from `low` to `high`."""
    values = np.array(stored[key], dtype).reshape(shape)
    require(((low <= values) & (values <= high)).all(), key)
    return values


def require(holds: Any, key: str) -> None:
    if not holds:
        raise ValueError(f"the values of {key!r} are impossible")


@contextmanager
def naming_damage(path: PathLike) -> Iterator[None]:
    """Turn whatever goes wrong as a file's content is taken in into one message."""
    try:
        yield
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{path} is damaged: {cause}.") from error
