"""The one stepwise search, and the problem that it most often solves: which inputs to keep."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from parsimon.deadline import NEVER, Deadline
from parsimon.learners.linear import Floats

Mask = NDArray[np.bool_]
State = TypeVar("State")

BARRED = 1e9
"""The penalty for breaking a limit. It is finite, so that a search can find its way back."""

_TRIED = 3
"""Of each kind of move. One can fail when it changes the penalty of the inputs that stay."""


class StepwiseProblem(Protocol[State]):
    def objective(self, state: State) -> float:
        """The loss and the penalties. Less is better."""

    def moves(self, state: State) -> Iterable[State]:
        """States nearby, the most promising first. They are asked for only until one is better."""


def stepwise(
    problem: StepwiseProblem[State],
    start: State,
    least_gain: float = 1e-6,
    deadline: Deadline = NEVER,
) -> Iterator[State]:
    """`start`, and then ever better states, until no move gains enough or the time is up."""
    state, value = start, problem.objective(start)
    yield state
    while not deadline.passed:
        for moved in deadline.while_time_lasts(problem.moves(state), at_least=1):
            if (lower := problem.objective(moved)) < value - least_gain:
                break
        else:
            return
        state, value = moved, lower
        yield state


class Quadratic(NamedTuple):
    """The least of `b @ hessian @ b / 2 - pull @ b`, with `b` at 0 but for the inputs held.

    It is exact for least squares, and gives the score and Wald tests of a logistic fit. Inputs
    come and go by the sweep operator, with no further look at the rows.
    """

    swept: Floats
    """Minus the covariance among inputs held, and among the others the curvature left to them."""
    values: Floats
    """The coefficient of an input held, and the pull left to any other."""
    held: Mask
    loss: float

    @classmethod
    def of(cls, hessian: Floats, pull: Floats, held: Mask | None = None) -> "Quadratic":
        """`hessian` includes any ridge, and must be positive definite."""
        held = np.zeros(len(pull), np.bool_) if held is None else held
        covariance = np.linalg.inv(hessian[np.ix_(held, held)])
        through, coefficients = covariance @ hessian[held], covariance @ pull[held]
        swept, values = hessian - hessian[held].T @ through, pull - coefficients @ hessian[held]
        swept[held], swept[:, held], values[held] = through, through.T, coefficients
        swept[np.ix_(held, held)] = -covariance
        return cls(swept, values, held, -float(coefficients @ pull[held]) / 2)

    @property
    def coefficients(self) -> Floats:
        return self.values * self.held

    @property
    def pivots(self) -> Floats:
        """The diagonal, kept from crossing 0 by rounding."""
        signs = 1 - 2.0 * self.held
        return signs * np.maximum(signs * self.swept.diagonal(), 1e-100)

    def changes(self) -> Floats:
        """How the loss changes if each input alone is dropped, or added."""
        return -(self.values**2) / (2 * self.pivots)

    def toggled(self, at: int) -> "Quadratic":
        """With this input dropped if it is held, and otherwise added."""
        pivot, value, sign = self.pivots[at], self.values[at], -1 if self.held[at] else 1
        along, held = self.swept[at] / pivot, self.held.copy()
        swept, values = self.swept - along[:, None] * self.swept[at], self.values - along * value
        swept[at] = swept[:, at] = sign * along
        swept[at, at], values[at], held[at] = -1 / pivot, sign * value / pivot, not held[at]
        return Quadratic(swept, values, held, self.loss - value**2 / (2 * pivot))


class Penalty(Protocol):
    def total(self, held: Mask, coefficients: Floats) -> float: ...

    def of_adding(self, held: Mask, coefficients: Floats) -> Floats:
        """What each input adds to each of several sets, if it comes in with this coefficient.

        All three arrays have the shape (sets, inputs). An input held has its own coefficient.
        """


@dataclass(frozen=True)
class PlainPenalty:
    each: Any
    """One for all inputs, or one for each. `-BARRED` keeps an input in, as for an intercept."""
    limit: float = np.inf
    """The most inputs."""

    def total(self, held: Mask, coefficients: Floats) -> float:
        return float((self.each * held).sum() + BARRED / 2 * max(held.sum() - self.limit, 0))

    def of_adding(self, held: Mask, coefficients: Floats) -> Floats:
        is_full = held.sum(axis=1, keepdims=True) >= self.limit
        return np.broadcast_to(self.each + BARRED / 2 * is_full, held.shape)


@dataclass(frozen=True)
class Subsets:
    """The problem of which inputs of a `Quadratic` to hold: drop one, add one, or swap two."""

    penalty: Penalty

    def objective(self, state: Quadratic) -> float:
        return state.loss + self.penalty.total(state.held, state.coefficients)

    def moves(self, state: Quadratic) -> Iterator[Quadratic]:
        [held], pivots, changes = state.held.nonzero(), state.pivots, state.changes()
        # A row for each input held, of the state without it.
        along, own = state.swept[held] / pivots[held, None], (np.arange(len(held)), held)
        pulls = state.values - along * state.values[held, None]
        sizes = pulls / np.maximum(pivots - along * state.swept[held], 1e-100)
        rests = np.tile(state.held, (len(held), 1))
        rests[own], sizes[own] = False, state.values[held]
        penalties = self.penalty.of_adding(rests, np.where(rests, pulls, sizes))
        drops = changes[held] - penalties[own]
        yield from (state.toggled(held[at]) for at in _gainful(drops))
        entering = np.where(state.held, state.values, state.values / pivots)
        adds = changes + self.penalty.of_adding(state.held[None], entering[None])[0]
        yield from map(state.toggled, _gainful(np.where(state.held, 0, adds)))
        swaps = np.where(state.held, 0, drops[:, None] + penalties - pulls * sizes / 2)
        for at in _gainful(swaps.ravel()):
            yield state.toggled(held[at // len(pivots)]).toggled(at % len(pivots))


def _gainful(changes: Floats) -> list[int]:
    """The places of the few changes that fall most, the best first."""
    [places] = (changes < 0).nonzero()
    return places[np.argsort(changes[places], kind="stable")[:_TRIED]].tolist()


def best_subset(start: Quadratic, penalty: Penalty, deadline: Deadline = NEVER) -> Quadratic:
    """Where the stepwise search from `start` ends."""
    for best in stepwise(Subsets(penalty), start, deadline=deadline):  # noqa: B007
        pass
    return best
