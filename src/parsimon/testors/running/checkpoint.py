"""A search's state in a file.

The file holds the parts, the open tasks and the tallies, and nothing of how the tree is walked.
So it can be resumed with any number of jobs, and by a release that branches differently.
"""

import hashlib
import json
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from parsimon.errors import InputError
from parsimon.jit.bits import Words, pack, unpack
from parsimon.storage.atomic import PathLike
from parsimon.storage.documents import Format, load_document, save_document
from parsimon.testors.parts import Groups, Part
from parsimon.testors.running.scheduling import Batch, State, Written
from parsimon.testors.tally import Tally

FORMAT = Format("checkpoint", 1)


class Checkpoint:
    """`options` are those that change the result, under the names that a message gives them."""

    def __init__(
        self, path: PathLike, rows: Words, names: Sequence[Hashable], options: dict[str, Any]
    ) -> None:
        self.path, self._rows, self._options = Path(path), rows, options
        digest = hashlib.sha256(json.dumps([str(name) for name in names]).encode())
        digest.update(rows[np.lexsort(rows.T)].astype("<u8").tobytes())
        self._data = digest.hexdigest()

    def save(self, parts: Sequence[Part], state: State) -> None:
        stored = [
            {"groups": part.groups, "tasks": [], **_stored_tally(tally)}
            for part, tally in zip(parts, state.tallies, strict=True)
        ]
        for index, tasks in state.batches.values():
            stored[index]["tasks"] += [
                [np.flatnonzero(mask).tolist() for mask in task]
                for task in unpack(tasks, len(parts[index].groups))
            ]
        content = {
            "data": self._data,
            "options": self._options,
            "parts": stored,
            "work": int(state.work),
            "written": list(state.written),
            "cut_short": state.cut_short,
        }
        save_document(self.path, FORMAT, content)

    def load(self) -> tuple[list[Groups], State]:
        _, content = load_document(self.path, FORMAT)
        try:
            self._check_match(content)
            plan = [part["groups"] for part in content["parts"]]
            self._check_plan(plan)
            batches = {
                index: Batch(index, _tasks(part["tasks"], len(part["groups"])))
                for index, part in enumerate(content["parts"])
                if part["tasks"]
            }
            tallies = tuple(map(_tally, content["parts"]))
            written = Written(*map(int, content["written"]))
            return plan, State(
                batches, tallies, int(content["work"]), written, content["cut_short"]
            )
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
            raise InputError(f"{self.path} is damaged: its content is not a search.") from error

    def _check_match(self, content: dict[str, Any]) -> None:
        mend = "Give the same command as before, or another checkpoint file."
        for name, value in self._options.items():
            if (before := content["options"][name]) != value:
                was, now = ("not given" if each is None else each for each in (before, value))
                raise InputError(
                    f"{self.path} was made with other options: {name} was {was}, and is now "
                    f"{now}. {mend}"
                )
        if content["data"] != self._data:
            raise InputError(
                f"{self.path} was made from other data, or with other table options. {mend}"
            )

    def _check_plan(self, plan: list[Groups]) -> None:
        """Kernels do not check their indices, so each row must have a column in some part."""
        firsts = np.zeros(64 * self._rows.shape[1], np.bool_)
        firsts[[group[0] for groups in plan for group in groups]] = True
        if not (self._rows & pack(firsts)).any(axis=1).all():
            raise ValueError("a row lies in no part")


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
    return Tally(int(part["count"], 16), by_size, tuple(map(tuple, part["shortest"])))


def _tasks(stored: list[list[list[int]]], columns: int) -> Words:
    flags = np.zeros((len(stored), 2, columns), np.bool_)
    for task, (chosen, candidates) in zip(flags, stored, strict=True):
        task[0, chosen] = task[1, candidates] = True
    return pack(flags)
