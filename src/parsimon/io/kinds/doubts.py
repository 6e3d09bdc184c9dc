"""Notices about single columns, kept short when many columns raise the same doubt."""

from parsimon.wording import named, quoted

_IN_FULL = 3


class Doubts:
    def __init__(self) -> None:
        self._by_kind: dict[str, dict[str, str]] = {}

    def add(self, kind: str, column: str, predicate: str) -> None:
        """`predicate` continues "Column 'name' ...". `kind` completes "The note on ..."."""
        self._by_kind.setdefault(kind, {})[column] = f"Column {quoted(column)} {predicate}"

    def drop(self, column: str, kind: str | None = None) -> None:
        """Take back what was said of a column, or only that of one kind."""
        for each, by_column in self._by_kind.items():
            if kind in (None, each):
                by_column.pop(column, None)

    def notices(self) -> list[str]:
        notices = []
        for kind, by_column in self._by_kind.items():
            notices += list(by_column.values())[:_IN_FULL]
            if others := list(by_column)[_IN_FULL:]:
                notices.append(f"The note on {kind} also holds for {named('column', others)}.")
        return notices
