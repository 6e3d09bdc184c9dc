"""Quick answers without proof: what a search starts from, and what it has if it is cut short."""

import numpy as np

from parsimon.testors.selection.problem import Columns, Covering, price_of, tally, without


def extended(problem: Covering, columns: Columns) -> Columns:
    """`columns` and the one that separates the most further pairs for its price."""
    return (*columns, int(np.argmax(tally(problem, columns).gains / problem.prices)))


def greedy_set(problem: Covering, slack: int, columns: Columns) -> Columns:
    """Grow `columns` until they miss at most `slack` pairs, then drop those to spare."""
    while (state := tally(problem, columns)).missed > slack:
        useful = np.minimum(state.gains, state.missed - slack)
        columns += (int(np.argmax(useful / problem.prices)),)
    for column in sorted(columns, reverse=True):
        if tally(problem, without(columns, column)).missed <= slack:
            columns = without(columns, column)
    return columns


def swapped(problem: Covering, columns: Columns, limit: int) -> tuple[Columns, int]:
    """Swap members while that separates more within the price `limit`. Also gives the misses."""
    missed = tally(problem, columns).missed
    settled = 0
    while missed and settled < len(columns):
        member, rest = columns[0], columns[1:]
        state = tally(problem, rest)
        gains = np.where(problem.prices <= limit - price_of(problem, rest), state.gains, -1)
        best = int(np.argmax(gains))
        if state.missed - gains[best] < missed:
            member, missed, settled = best, int(state.missed - gains[best]), 0
        columns, settled = (*rest, member), settled + 1
    return columns, missed
