"""What all models share. A model never changes: an edit or more learning makes a new one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from parsimon.data.table import Column, NominalColumn, Table
from parsimon.errors import InputError
from parsimon.io.learnt.conforming import conform
from parsimon.io.learnt.stored import column_from_dict, column_to_dict
from parsimon.models.conditions import Condition, Mask
from parsimon.models.decisions import Decision, Probabilities
from parsimon.models.display import Grid, grids_html
from parsimon.models.drift import Histogram
from parsimon.models.json_data import JsonDict, json_data, require

if TYPE_CHECKING:
    import pandas as pd


class ModelPart(Protocol):
    """A rule or a term."""

    @property
    def tests(self) -> Condition: ...

    @property
    def text(self) -> str: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Model(ABC):
    """Methods that take `rows` want them as `conformed` gives them; a training table is so too."""

    kind: ClassVar[str]
    """What a file calls it."""
    noun: ClassVar[str] = "rule"
    """What one of its parts is called."""

    columns: tuple[Column, ...]
    """The features that it learnt from, without their rows."""
    target: Column
    """Without its rows."""
    names: tuple[str, ...]
    """Every feature of the training table in order, those that were set aside too."""
    dropped: tuple[str, ...] = ()
    """Features that it learnt from but does not read, of which it has kept only the names."""
    histograms: Mapping[str, Histogram] = field(default_factory=dict, repr=False)
    """Of its columns in the training table. Files of versions 1 and 2 have none."""
    named: bool = True
    """False if it learnt from an array, whose columns go by position."""
    complete: bool = True
    """False if a time limit or Ctrl-C cut the learning short."""
    is_edited: bool = False
    notices: tuple[str, ...] = ()
    """What was done to the training table. They can quote its cells, so no file holds them."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """The keywords of its estimator that would learn it again."""
    learning: Any = field(default=None, repr=False)
    """What its learner needs to go on, if anything: an object with a method `to_dict(rows)`."""

    @property
    @abstractmethod
    def parts(self) -> Sequence[ModelPart]:
        """Its rules or terms."""

    @abstractmethod
    def features_read(self) -> Iterable[str]:
        """The columns that a prediction depends on, in any order and with repeats."""

    @abstractmethod
    def predict(self, rows: Table) -> NDArray[Any]:
        """The code of each row's class, or its number."""

    @abstractmethod
    def acting_on(self, rows: Table) -> Iterator[Mask]:
        """For each part, the rows on which it has a say."""

    @abstractmethod
    def contributions(self) -> Iterable[tuple[Sequence[str], float]]:
        """Features that act together, and how much they add to the model."""

    @abstractmethod
    def records(self) -> list[JsonDict]:
        """Each part as `--json` and `to_frame` give it, with its `text` and its `tests` as text."""

    @abstractmethod
    def grids(self) -> list[Grid]:
        """The model in full, as people read it."""

    @abstractmethod
    def edited(self, parts: Sequence[Any], rows: Table) -> Self:
        """The model with these parts, or texts of parts, and figures counted on `rows`."""

    @abstractmethod
    def _own_to_dict(self) -> JsonDict:
        """The fields that its class adds. NumPy's values may stay."""

    @classmethod
    @abstractmethod
    def _own_from_dict(cls, stored: JsonDict, columns: dict[str, Column], target: Any) -> JsonDict:
        """Those fields again, as keywords. Impossible values raise an error: see `json_data.py`."""

    def importances(self) -> dict[str, float]:
        """Each read feature's share of what the model knows. They add up to 1, or none is read."""
        totals = dict.fromkeys(self.features_read(), 0.0)
        for names, worth in self.contributions():
            for name in names:
                totals[name] += (worth + 1e-12) / len(names)
        whole = sum(totals.values())
        return {name: total / whole for name, total in totals.items()}

    @cached_property
    def reads(self) -> tuple[Column, ...]:
        """The columns that new rows must have."""
        read = set(self.features_read())
        return tuple(column for column in self.columns if column.name in read)

    @property
    def ignored(self) -> tuple[str, ...]:
        used = {*(column.name for column in self.columns), *self.dropped}
        return tuple(name for name in self.names if name not in used)

    def conformed(self, table: Table) -> Table:
        return conform(table, self.reads)

    def with_columns_of(self, rows: Table) -> Self:
        """With the `dropped` features that `rows` have, so that it can come to use them."""
        found = shape_of(rows, [name for name in self.dropped if name in rows.names])
        columns = {column.name: column for column in (*self.columns, *found["columns"])}
        return replace(
            self,
            columns=tuple(columns[name] for name in self.names if name in columns),
            dropped=tuple(name for name in self.dropped if name not in columns),
            histograms={**self.histograms, **found["histograms"]},
        )

    def explanations(self, rows: Table) -> list[tuple[Any, ...]]:
        """For each row, the parts behind its prediction."""
        found: list[list[Any]] = [[] for _ in range(len(rows))]
        for part, acting in zip(self.parts, self.acting_on(rows), strict=True):
            for row in np.flatnonzero(acting).tolist():
                found[row].append(part)
        return list(map(tuple, found))

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.records())

    def _repr_html_(self) -> str:
        return grids_html(self.grids())

    def to_dict(self) -> JsonDict:
        return json_data(
            {
                "kind": self.kind,
                "text": [part.text for part in self.parts],
                "target": column_to_dict(self.target),
                "columns": list(map(column_to_dict, self.columns)),
                "names": self.names,
                "dropped": self.dropped,
                "histograms": {name: each.to_dict() for name, each in self.histograms.items()},
                "named": self.named,
                "complete": self.complete,
                "edited": self.is_edited,
                "parameters": _parameters_to_dict(self.parameters),
                **self._shared_to_dict(),
                **self._own_to_dict(),
            }
        )

    @classmethod
    def from_dict(cls, stored: JsonDict) -> Self:
        columns = {each.name: each for each in map(column_from_dict, stored["columns"])}
        names, target = tuple(map(str, stored["names"])), column_from_dict(stored["target"])
        require(len(set(names)) == len(names) and columns.keys() <= set(names), "names")
        return cls(
            columns=tuple(columns.values()),
            target=target,
            names=names,
            dropped=tuple(map(str, stored["dropped"])),
            histograms={
                name: Histogram.from_dict(each, columns[name])
                for name, each in stored["histograms"].items()
            },
            named=bool(stored["named"]),
            complete=bool(stored["complete"]),
            is_edited=bool(stored["edited"]),
            parameters=_parameters_from_dict(stored["parameters"]),
            **cls._shared_from_dict(stored, target),
            **cls._own_from_dict(stored, columns, target),
        )

    def _shared_to_dict(self) -> JsonDict:
        return {}

    @classmethod
    def _shared_from_dict(cls, stored: JsonDict, target: Any) -> JsonDict:
        return {}


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassModel(Model):
    """A model of a class. The categories of `target` are the texts of the classes."""

    target: NominalColumn
    given_classes: NDArray[Any] | None = None
    """The classes as a program gave them, if not as text: numbers or booleans, for one."""
    decision: Decision = field(default_factory=Decision)

    @abstractmethod
    def probabilities(self, rows: Table) -> Probabilities: ...

    @cached_property
    def classes(self) -> NDArray[Any]:
        """The label of each code."""
        given = self.given_classes
        return np.array(self.target.categories, object) if given is None else given

    def strength(self, rows: Table, code: int) -> NDArray[np.float64]:
        """What the decision's threshold is compared with, if this class is the positive one."""
        return self.probabilities(rows)[:, code]

    def predict(self, rows: Table) -> NDArray[np.intp]:
        return self.decision.decide(self.probabilities(rows), self.target.categories)

    def _shared_to_dict(self) -> JsonDict:
        if not all(map(_is_label, json_data(self.classes))):
            raise InputError(
                "Only a model whose classes are text, numbers or booleans can be saved."
            )
        classes = {"labels": self.classes, "dtype": self.classes.dtype.str}
        return {"classes": classes, "decision": asdict(self.decision)}

    @classmethod
    def _shared_from_dict(cls, stored: JsonDict, target: Any) -> JsonDict:
        labels = stored["classes"]["labels"]
        require(1 < len(labels) == len(target.categories), "classes")
        require(all(map(_is_label, labels)), "classes")
        return {
            "given_classes": np.array(labels, stored["classes"]["dtype"]),
            "decision": Decision.from_dict(stored["decision"], target.categories),
        }


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the model so far."""

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model


def shape_of(table: Table, used: Iterable[str]) -> dict[str, Any]:
    """The keywords that describe the training table of a model that learns from these columns."""
    rows = table.select(used)
    empty = rows.take(slice(0))
    return {
        "columns": empty.features,
        "target": empty.target,
        "names": table.names,
        "histograms": {column.name: Histogram.of(column) for column in rows.features},
    }


def _is_label(label: Any) -> bool:
    return isinstance(label, str | int | float)


def _parameters_to_dict(parameters: Mapping[str, Any]) -> JsonDict:
    """A mapping becomes pairs, since JSON would turn its keys into text."""
    return {
        name: {"pairs": list(value.items())} if isinstance(value, Mapping) else value
        for name, value in parameters.items()
    }


def _parameters_from_dict(stored: JsonDict) -> JsonDict:
    def restored(value: Any) -> Any:
        if isinstance(value, dict):
            return dict(value["pairs"])
        return tuple(value) if isinstance(value, list) else value

    return {name: restored(value) for name, value in stored.items()}
