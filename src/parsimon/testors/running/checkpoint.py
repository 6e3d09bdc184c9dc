"""A search's state in a file.

The file holds the parts, the open tasks and the tallies, and nothing of how the tree is walked.
So it can be resumed with any number of jobs, and by a release that branches differently.
Version 2 adds a table's matrix, finished or not (see `matrix.saved`).
"""

import hashlib
import json
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from parsimon.errors import InputError
from parsimon.jit.bits import Words, pack, unpack
from parsimon.storage.atomic import PathLike
from parsimon.storage.documents import Format, SaveTimer, load_document, save_document
from parsimon.testors.parts import Groups, Part
from parsimon.testors.running.scheduling import Batch, State, Written
from parsimon.testors.tally import Tally
from parsimon.wording import option

FORMAT = Format("checkpoint", 2)

_MEND = "Give the same command as before, or another checkpoint file."


class Checkpoint:
    """`options` are those that change the result, each under its flag and its name in Python."""

    def __init__(
        self, path: PathLike, names: Sequence[Hashable], options: dict[tuple[str, str], Any]
    ) -> None:
        self.path, self._options = Path(path), {flag: value for (flag, _), value in options.items()}
        self._names = json.dumps([str(name) for name in names]).encode()
        self._timer = SaveTimer()
        self._content: dict[str, Any] = {"options": self._options}
        self._is_table = False
        if self.path.exists():
            _, self._content = load_document(self.path, FORMAT)
            with self.refusing_damage():
                self._check_options(options)

    @property
    def is_due(self) -> bool:
        """Whether it is time to save."""
        return self._timer.is_due

    @property
    def has_search(self) -> bool:
        return "parts" in self._content

    @property
    def has_matrix(self) -> bool:
        return "matrix" in self._content

    @property
    def is_finished(self) -> bool:
        with self.refusing_damage():
            return self.has_search and not any(part["tasks"] for part in self._content["parts"])

    def forget(self) -> None:
        self._content = {"options": self._options}

    @contextmanager
    def refusing_damage(self) -> Iterator[None]:
        """A checksum shows that the content is whole, and not that it makes sense."""
        try:
            yield
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise InputError(f"{self.path} is damaged: its content is not a search.") from error

    def open_matrix(self, table: str) -> dict[str, Any] | None:
        """What is stored of the matrix of the table with this digest."""
        self._check_data("table", hashlib.sha256(self._names + table.encode()).hexdigest())
        with self.refusing_damage():
            return dict(self._content["matrix"]) if self.has_matrix else None

    def save_matrix(self, stored: dict[str, Any]) -> None:
        self._write({"matrix": stored})

    def open_search(self, rows: Words) -> tuple[list[Groups], State] | None:
        """The plan of the parts and the state of the search on these rows, if it had begun."""
        ordered = rows[np.lexsort(rows.T)].astype("<u8").tobytes()
        if (self.has_search and "data" not in self._content) or (
            self.has_matrix and not self._is_table
        ):
            self._refuse_data()
        self._check_data("data", hashlib.sha256(self._names + ordered).hexdigest())
        if not self.has_search:
            return None
        with self.refusing_damage():
            parts = self._content["parts"]
            plan = [part["groups"] for part in parts]
            _check_plan(plan, rows, len(json.loads(self._names)))
            batches = {
                index: Batch(index, _tasks(part["tasks"], len(part["groups"])))
                for index, part in enumerate(parts)
                if part["tasks"]
            }
            written = Written(*map(int, self._content["written"]))
            work, cut_short = int(self._content["work"]), bool(self._content["cut_short"])
            if min(*written, work) < 0:
                raise ValueError("a negative length")
            return plan, State(batches, tuple(map(_tally, parts)), work, written, cut_short)

    def save_search(self, parts: Sequence[Part], state: State) -> None:
        stored: list[dict[str, Any]] = [
            {"groups": part.groups, "tasks": [], **_stored_tally(tally)}
            for part, tally in zip(parts, state.tallies, strict=True)
        ]
        for index, tasks in state.batches.values():
            stored[index]["tasks"] += [
                [np.flatnonzero(mask).tolist() for mask in task]
                for task in unpack(tasks, len(parts[index].groups))
            ]
        progress = {"work": int(state.work), "written": list(state.written)}
        self._write({"parts": stored, "cut_short": state.cut_short} | progress)

    def _write(self, changes: dict[str, Any]) -> None:
        self._content |= changes
        save_document(self.path, FORMAT, self._content)
        self._timer.restart()

    def _check_options(self, options: dict[tuple[str, str], Any]) -> None:
        for (flag, keyword), value in options.items():
            if (before := self._content["options"][flag]) != value:
                was, now = ("not given" if each is None else each for each in (before, value))
                raise InputError(
                    f"{self.path} was made with other options: "
                    f"{option(keyword, flag=flag)} was {was}, and is now {now}. {_MEND}"
                )

    def _check_data(self, key: str, digest: str) -> None:
        self._is_table |= key == "table"
        if self._content.setdefault(key, digest) != digest:
            self._refuse_data()

    def _refuse_data(self) -> NoReturn:
        raise InputError(
            f"{self.path} was made from other data, or with other table options. {_MEND}"
        )


def _check_plan(plan: list[Groups], rows: Words, columns: int) -> None:
    """Kernels do not check their indices, so each row must have a column in some part."""
    placed = [column for groups in plan for group in groups for column in group]
    if not all(plan) or len(set(placed)) < len(placed) or not _are_below(placed, columns):
        raise ValueError("the parts overlap")
    firsts = np.zeros(64 * rows.shape[1], np.bool_)
    firsts[[group[0] for groups in plan for group in groups]] = True
    if not (rows & pack(firsts)).any(axis=1).all():
        raise ValueError("a row lies in no part")


def _are_below(indices: Iterable[Any], stop: int) -> bool:
    return all(type(index) is int and 0 <= index < stop for index in indices)


def _stored_tally(tally: Tally) -> dict[str, Any]:
    """Counts are hexadecimal text: readers of JSON limit the length of numbers."""
    return {
        "count": hex(tally.count),
        "by_size": {str(size): list(map(hex, sums)) for size, sums in tally.by_size.items()},
        "shortest": tally.shortest,
    }


def _tally(part: dict[str, Any]) -> Tally:
    by_size = {
        int(size): np.array([int(text, 16) for text in sums], object).reshape(
            len(part["groups"]) + 1
        )
        for size, sums in part["by_size"].items()
    }
    tally = Tally(int(part["count"], 16), by_size, tuple(map(tuple, part["shortest"])))
    columns, totals = len(part["groups"]), [sums[-1] for sums in by_size.values()]
    if not all(_are_below(each, columns) for each in tally.shortest) or tally.count < 0:
        raise ValueError("a set lies outside its part")
    if by_size and not (_are_below(by_size, columns + 1) and min(totals) > 0 and tally.shortest):
        raise ValueError("a size has no sets")
    return tally


def _tasks(stored: list[list[list[int]]], columns: int) -> Words:
    flags = np.zeros((len(stored), 2, columns), np.bool_)
    for task, (chosen, candidates) in zip(flags, stored, strict=True):
        if not _are_below([*chosen, *candidates], columns) or set(chosen) & set(candidates):
            raise ValueError("a task lies outside its part")
        task[0, chosen] = task[1, candidates] = True
    return pack(flags)
