"""A maze: its grid, what is sensed in each cell, where moves lead, and the shortest paths."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from parsimon.errors import InputError
from parsimon.wording import counted, quoted

DIRECTIONS = {
    "N": (-1, 0),
    "NE": (-1, 1),
    "E": (0, 1),
    "SE": (1, 1),
    "S": (1, 0),
    "SW": (1, -1),
    "W": (0, -1),
    "NW": (-1, -1),
}
"""The order of the sensors and of the moves, each as rows down and columns to the right."""

FOOD = "FG"

_ARROWS = "↑↗→↘↓↙←↖"
_CODES = {".": (0, 0, 0), "O": (0, 1, 0), "Q": (0, 1, 1), "F": (1, 1, 0), "G": (1, 1, 1)}
_SHORT_CODES = {".": (0, 0), "O": (1, 0), "F": (1, 1)}
_SYNONYMS = str.maketrans("*T#", ".OO")
_MOST_SQUARES = 10_000


class Maze:
    """A grid whose edges wrap round. Its *cells* are the empty squares, row by row."""

    def __init__(self, text: str, name: str) -> None:
        self.name, self.grid = name, _grid(text, name)
        self.cells = np.argwhere(self.grid == ".")
        """Shape (cells, 2); the row and column of each."""
        if not np.isin(self.grid, list(FOOD)).any():
            raise InputError(f"{name} has no food. Mark a square with F.")
        if not len(self.cells):
            raise InputError(f"{name} has no empty cell to start from. Mark one with a dot.")
        around = (self.cells[:, None] + list(DIRECTIONS.values())) % self.grid.shape
        seen, numbers = self.grid[*around.T].T, np.full(self.grid.shape, -1)
        numbers[*self.cells.T] = own = np.arange(len(self.cells))
        blocked = ~np.isin(seen, [".", *FOOD])
        moves = np.where(blocked, own[:, None], numbers[*around.T].T)
        self.moves = np.ascontiguousarray(moves, np.int32)
        """Shape (cells, 8); the cell that each move leads to, or -1 for food."""
        codes = _SHORT_CODES if set(self.grid.flat) <= set(_SHORT_CODES) else _CODES
        self.sensors = np.array([[bit for each in row for bit in codes[each]] for row in seen])
        """Shape (cells, 16 or 24); the bits that code the eight neighbours."""
        self.distances = _steps_to_food(self.moves)
        """Shape (cells,); the fewest steps to food."""
        if len(cut_off := np.flatnonzero(np.isinf(self.distances))):
            raise InputError(
                f"In {name}, no path leads to food from {counted(len(cut_off), 'cell')}, such as "
                f"{self._place(cut_off[0])}. Open a path, or fill such cells with O."
            )

    @property
    def optimum(self) -> float:
        """The mean of the fewest steps to food, over all cells."""
        return float(self.distances.mean())

    @property
    def shortest_moves(self) -> NDArray[np.bool_]:
        """Shape (cells, 8); whether each move is on a shortest path."""
        return np.append(self.distances, 0)[self.moves] < self.distances[:, None]

    def steps_under(self, policy: NDArray[np.intp]) -> NDArray[np.float64]:
        """The steps to food from each cell, given a move for each. Infinite where it circles."""
        return _steps_to_food(np.take_along_axis(self.moves, policy[:, None], axis=1))

    def drawn(self, policy: NDArray[np.intp]) -> list[str]:
        """The rows of the grid, with an arrow for the move in each cell."""
        grid = self.grid.copy()
        grid[*self.cells.T] = np.array(list(_ARROWS))[policy]
        return ["".join(row) for row in grid]

    def notices(self) -> list[str]:
        """Say so if cells that look alike have no best move in common."""
        best, alike = self.shortest_moves, defaultdict(list)
        for cell, sensed in enumerate(self.sensors):
            alike[sensed.tobytes()].append(cell)
        confused = [cells for cells in alike.values() if not best[cells].all(axis=0).any()]
        if not confused:
            return []
        cells = confused[0]
        other = cells[int(np.argmin((best[cells] & best[cells[0]]).sum(axis=1)[1:])) + 1]
        return [
            f"{sum(map(len, confused)):,} cells look like others that need a different move, such "
            f"as {self._place(cells[0])} and {self._place(other)}. XCS has no memory, so it cannot "
            "reach the optimum."
        ]

    def _place(self, cell: int) -> str:
        row, column = self.cells[cell] + 1
        return f"row {row}, column {column}"


def read_maze(path: str) -> Maze:
    if not path:
        raise InputError("Name the maze's file, as in maze:grid.txt.")
    try:
        text = Path(path).expanduser().read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read the maze {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"Cannot read the maze {path}: save it as plain UTF-8 text.") from error
    return Maze(text, Path(path).name)


def _grid(text: str, name: str) -> NDArray[np.str_]:
    lines = {at: line.split() for at, line in enumerate(text.splitlines(), 1) if line.strip()}
    spaced = all(len(word) == 1 for words in lines.values() for word in words)
    rows = {at: ("" if spaced else " ").join(words) for at, words in lines.items()}
    if not rows:
        raise InputError(f"{name} is empty. A maze is a grid of . (empty), O (obstacle) and F.")
    if sum(map(len, rows.values())) > _MOST_SQUARES:
        raise InputError(f"{name} is too large: a maze has at most {_MOST_SQUARES:,} squares.")
    symbols = {at: [each.upper().translate(_SYNONYMS) for each in row] for at, row in rows.items()}
    for at, row in symbols.items():
        for column, symbol in enumerate(row):
            if symbol not in _CODES:
                raise InputError(
                    f"{name} has {quoted(rows[at][column])} in line {at}, column {column + 1}. "
                    "Write . for an empty cell, O or Q for an obstacle, and F or G for food."
                )
    first = min(rows)
    for at, row in symbols.items():
        if len(row) != len(rows[first]):
            raise InputError(
                f"{name} is ragged: line {at} has {counted(len(row), 'square')}, but line {first} "
                f"has {len(rows[first])}. Give every row the same length."
            )
    return np.array(list(symbols.values()))


def _steps_to_food(moves: NDArray[np.int32]) -> NDArray[np.float64]:
    """Breadth-first search, backwards from the food."""
    steps = np.append(np.full(len(moves), np.inf), 0)  # the move -1 finds the last entry
    for distance in range(len(moves)):
        frontier = np.isinf(steps[:-1]) & (steps[moves] == distance).any(axis=1)
        if not frontier.any():
            break
        steps[:-1][frontier] = distance + 1
    return steps[:-1]
