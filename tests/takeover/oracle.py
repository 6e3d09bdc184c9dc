"""The models written out as in the literature, with no care for speed or rounding."""

import csv

import numpy as np


def reference_rows(path):
    """Each row of a file of reference values, as (arguments, the other columns)."""
    with path.open() as file:
        for row in csv.DictReader(file):
            selection = {"rws": "roulette", "tournament": "tournament"}[row.pop("scheme")]
            numbers = {name: float(text) for name, text in row.items() if text}
            names = numbers.keys() & {"n", "p0", "p", "rho", "s", "rho_m"}
            yield {"selection": selection, **{name: numbers.pop(name) for name in names}}, numbers


def best_born(share, selection, rho, s, rho_m, niches=1, corrected=False):
    q = share / (share + niches * (1 - share))
    if selection == "tournament":
        wins = 1 - (1 - q) ** (s if rho < 1 else 1)
    else:
        k = q / (q + rho * (1 - q))
        c = 0.8 * (1 - rho_m) if corrected else 0
        wins = (k + c * (1 - k)) / (1 + c * (1 - k))
    return rho_m * wins + 1 - rho_m


def stepped_share(turnovers, p0, niches, **scheme):
    """The mean field after `turnovers` × n offspring, by the midpoint rule."""
    share, step = niches * p0, turnovers / 1000
    for _ in range(1000):
        middle = share + step / 2 * (best_born(share, niches=niches, **scheme) - share)
        share += step * (best_born(middle, niches=niches, **scheme) - middle)
    return share


def dense_chain(n, start, goal, **scheme):
    """The extinction probability and the conditional time, from the fundamental matrix."""
    moves = np.zeros((goal + 1, goal + 1))
    for copies in range(1, goal):
        born, deleted = best_born(copies / n, **scheme), copies / n
        up, down = born * (1 - deleted), (1 - born) * deleted
        moves[copies, copies - 1 : copies + 2] = down, 1 - up - down, up
    visits = np.linalg.inv(np.eye(goal - 1) - moves[1:goal, 1:goal])
    lost, won = visits @ moves[1:goal, 0], visits @ moves[1:goal, goal]
    return lost[start - 1], (visits @ won / won)[start - 1]
