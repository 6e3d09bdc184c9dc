"""A table's matrix in a checkpoint: the rows found so far and the open work, or the outcome."""

import hashlib
from typing import Any, NamedTuple

import numpy as np

from parsimon.jit.bits import Words, pack
from parsimon.storage.documents import array_of_text, text_of_array
from parsimon.testors.matrix.findings import Twins
from parsimon.testors.matrix.objects import Objects
from parsimon.testors.matrix.race import Race
from parsimon.testors.problem import BRANCH, CANDIDATES, CHOSEN
from parsimon.testors.running.checkpoint import Checkpoint


class Outcome(NamedTuple):
    rows: Words
    twins: Twins
    exact: bool = True
    """Whether the rows are the whole basic matrix."""
    tasks: Words | None = None
    """Where alone the rows are right, if only the first sets were wanted."""
    skipped: bool = False
    """Whether the rows were given up for a direct search."""


class SavedMatrix:
    """Without a checkpoint it does nothing. Kernels do not check indices, so loading does."""

    def __init__(self, checkpoint: Checkpoint | None, objects: Objects) -> None:
        self._checkpoint, self._objects = checkpoint, objects
        self._stored = checkpoint.open_matrix(_digest(objects)) if checkpoint else None

    def outcome(self) -> Outcome | None:
        stored = self._stored
        if not self._checkpoint or stored is None or "sweep" in stored:
            return None
        with self._checkpoint.refusing_damage():
            tasks = None if stored["tasks"] is None else self._nodes(stored["tasks"], 2)
            rows, twins = self._rows(stored["rows"]), self._twins(stored["twins"])
            return Outcome(rows, twins, bool(stored["exact"]), tasks, bool(stored.get("skipped")))

    def keep(self, outcome: Outcome) -> None:
        if self._checkpoint:
            rows, twins, exact, tasks, skipped = outcome
            stored = {"rows": text_of_array(rows), "twins": _stored_twins(twins), "exact": exact}
            stored["tasks"] = None if tasks is None else text_of_array(tasks)
            self._checkpoint.save_matrix(stored | {"skipped": skipped})

    def save_if_due(self, race: Race) -> None:
        if self._checkpoint and self._checkpoint.is_due and not race.done:
            self.save(race)

    def save(self, race: Race) -> None:
        if not self._checkpoint or not race.is_steady:
            return
        sweep, refinement = race.sweep, race.refinement
        swept = {"work": sweep.work, "twins": _stored_twins(sweep.twins)}
        swept["spans"] = [[span.start, span.stop] for span in sweep.spans]
        refined = {
            "work": refinement.work,
            "twins": _stored_twins(refinement.twins),
            "compared": None if refinement.compared is None else text_of_array(refinement.compared),
            "narrowed": refinement.narrowed,
            "batches": list(map(text_of_array, refinement.batches)),
        }
        rows = text_of_array(race.findings.rows)
        self._checkpoint.save_matrix({"rows": rows, "sweep": swept, "refinement": refined})

    def resume(self, race: Race) -> None:
        if not self._checkpoint or self._stored is None:
            return
        with self._checkpoint.refusing_damage():
            race.findings.add(self._rows(self._stored["rows"]))
            sweep, stored = race.sweep, self._stored["sweep"]
            sweep.work, sweep.twins = int(stored["work"]), self._twins(stored["twins"])
            sweep.resume([range(start, stop) for start, stop in stored["spans"]])
            _require(all(0 <= span.start < span.stop <= sweep.pairs for span in sweep.spans))
            refinement, stored = race.refinement, self._stored["refinement"]
            refinement.work, refinement.twins = int(stored["work"]), self._twins(stored["twins"])
            if stored["compared"] is not None:
                (refinement.compared,) = self._masks(stored["compared"])
            if stored["narrowed"]:
                refinement.narrow(race.need.max_size, race.need.sets)
            if refinement.first_sets is None:  # otherwise the rows make it quick to find them again
                refinement.resume([self._nodes(batch, 4) for batch in stored["batches"]])
                _require(all(map(len, refinement.batches)))

    def _masks(self, text: str) -> Words:
        every = pack(np.ones(len(self._objects.codes), np.bool_))
        masks = array_of_text(text, np.uint64).reshape(-1, len(every))
        _require(not (masks & ~every).any())
        return masks

    def _rows(self, text: str) -> Words:
        rows = self._masks(text)
        _require(rows.any(axis=1).all())
        return rows

    def _nodes(self, text: str, masks: int) -> Words:
        nodes = self._masks(text).reshape(-1, masks, len(self._objects.planes))
        _require(not (nodes[:, CHOSEN] & nodes[:, CANDIDATES]).any())
        _require(masks == BRANCH or not (nodes[:, BRANCH] & ~nodes[:, CANDIDATES]).any())
        return nodes

    def _twins(self, stored: dict[str, Any]) -> Twins:
        both = array_of_text(stored["objects"], np.int64).reshape(2, -1)
        _require(((both >= 0) & (both < len(self._objects.labels))).all())
        _require((np.diff(both[0]) > 0).all() and bool(stored["pairs"]) == bool(both.size))
        return Twins(both[0], both[1], int(stored["pairs"]))


def _require(holds: object) -> None:
    if not holds:
        raise ValueError("out of range")


def _stored_twins(twins: Twins) -> dict[str, Any]:
    return {"objects": text_of_array(np.stack([twins.objects, twins.firsts])), "pairs": twins.pairs}


def _digest(objects: Objects) -> str:
    """Of all that decides the matrix, and the numbers of the objects and the pairs."""
    digest = hashlib.sha256()
    missing = objects.missing, np.array([objects.missing_differs])
    for array in (objects.codes, *missing, *objects.loose, objects.copies, objects.rivals_start):
        digest.update(f"{array.shape}".encode())
        digest.update(np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1).data)
    return digest.hexdigest()
