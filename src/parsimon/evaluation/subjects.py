"""Find the column that names the subject of each row, such as the patient behind several visits."""

from collections.abc import Collection

import numpy as np

from parsimon.data.columns import name_words
from parsimon.data.table import Column, NumericColumn, Table

_SUBJECTS = {
    *("patient", "pat", "pt", "subject", "subj", "usubj", "participant", "respondent", "person"),
    *("individual", "volunteer", "donor", "child", "mother", "family", "household", "hh"),
    *("student", "pupil", "employee", "worker", "player", "speaker", "driver", "member", "user"),
    *("customer", "cust", "client", "borrower", "account", "policy", "firm", "company"),
    *("animal", "mouse", "rat", "chick", "pig", "cow", "dog", "bird", "litter", "plant"),
    *("paciente", "sujeto", "cliente", "sujet", "proband", "kunde", "kunden", "patienten"),
}
_KEYS = {"id", "uid", "uuid", "guid", "pid", "hid", "mrn", "identifier"}
_LABELS = {"no", "nr", "num", "number", "code", "key", "name", "unique", "hash"}
_KINDS = {
    *("type", "category", "class", "status", "group", "level", "grade", "segment", "source"),
    *("state", "country", "county", "region", "city", "zone", "area", "zip", "location"),
    *("diagnosis", "disposition", "reason", "method", "channel", "plan", "job", "occupation"),
    *("time", "date", "day", "week", "month", "year", "period", "visit", "wave", "trial"),
}
"""An id of one of these is the code of a category."""
_FEWEST, _MANY = 5, 20
_ROWS_EACH = 1.1


def find_subjects(table: Table, keep: Collection[str] = ()) -> Column | None:
    """The likeliest such column, by its name and by how its values repeat."""
    found = []
    for column in table.features if table.named else ():
        if column.name not in keep and (sureness := sureness_of(column.name)):
            codes = column.as_categories().codes
            sizes = np.unique(codes[column.known], return_counts=True)[1]
            if _could_be_labels(column) and _repeats_like_subjects(sizes, sureness):
                # One with only a few repeats is a row's own number, and comes last.
                found.append((sizes.mean() >= _ROWS_EACH, sureness, -len(sizes), column))
    return max(found, key=lambda each: each[:3])[3] if found else None


def sureness_of(name: str) -> int:
    """5 for `patient_id`, 4 for `id`, 3 for `patient_no`, 2 for `patient`, 1 for `store_id`."""
    words: set[str] = set()
    for word in name_words(name):
        ends = (end for end in _KEYS | _LABELS if word.removesuffix(end) in _SUBJECTS)
        end = next((end for end in ends if word.endswith(end)), "")
        words |= {word.removesuffix(end), end} - {""}
    subject, key = bool(words & _SUBJECTS), bool(words & _KEYS)
    if others := words - _SUBJECTS - _KEYS - _LABELS:
        return int(key and others.isdisjoint(_KINDS)) * (4 if subject else 1)
    if subject:
        return 5 if key else 3 if words & _LABELS else 2
    return 4 if key else int(words in ({"name"}, {"nr"}))


def _could_be_labels(column: Column) -> bool:
    if not isinstance(column, NumericColumn):
        return True
    is_measured = column.spelling.scale or column.spelling.unit
    return not is_measured and not (column.values[column.known] % 1).any()


def _repeats_like_subjects(sizes: np.ndarray, sureness: int) -> bool:
    """Many values, some with several rows. A doubtful name needs more, and none that dominates."""
    if len(sizes) < _FEWEST or sizes.max() == 1:
        return False
    if sureness > 3 or (sureness == 3 and len(sizes) >= _MANY):  # a `child_no` can be a birth order
        return bool(3 * sizes.max() <= sizes.sum())
    if sizes.mean() < _ROWS_EACH:
        return False
    if len(sizes) < _MANY:
        return sureness > 1 and bool(sizes.max() <= 1.25 * sizes.mean())
    return bool(sizes.max() <= 0.15 * sizes.sum())
