"""A scorecard as people read it: its terms or its bins, and then what a total means."""

from typing import Any

import numpy as np

from parsimon.models.display import Grid
from parsimon.models.risks import rate_text
from parsimon.models.scorecard.terms import points_text
from parsimon.wording import counted, number_text, percent, quoted

_SHOWN_DOUBLINGS = np.array([-6.5, *range(-5, 6), 6.5])
_SHOWN_HALVINGS = np.array([0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 5, 6.5])
_MOST_CLASS_COLUMNS = 6


def card_grids(card: Any) -> list[Grid]:
    """Of a `Scorecard`."""
    if not card.is_binary:
        return [_terms_grid(card), _weights_grid(card)]
    positive = card.target.categories[card.positive]
    tables = [table.grid(positive) for table in card.binning_tables()]
    return [_terms_grid(card), *tables, _risks_grid(card, quoted(positive))]


def _terms_grid(card: Any) -> Grid:
    """A binned card has only its start here."""
    names, tables = card.target.categories, card.binning_tables()
    lines = [(term.points, f"{term.coverage:,}", term.when) for term in card.terms if not tables]
    if card.style != "bedside" or card.base.any():
        lines.insert(0, (card.base_points, f"{card.everyone.rows:,}" if tables else "", "START"))
    if len(names) > _MOST_CLASS_COLUMNS:
        rows = [(rows, when, points_text(points, names)) for points, rows, when in lines]
        return Grid(_how_to_read(card), ("coverage", "term", "points"), rows, "><<")
    header = ["points"] if card.is_binary else list(names)
    cells = [
        (*(f"{each:+}" if each else "0" for each in np.ravel(points)), rows, when)
        for points, rows, when in lines
    ]
    return Grid(_how_to_read(card), (*header, "coverage", "term"), cells, ">" * len(header) + "><")


def _how_to_read(card: Any) -> str:
    size, tables = counted(len(card.terms), "term"), card.binning_tables()
    if tables:
        size = f"{counted(len(card.terms), 'bin')} of {counted(len(tables), 'column')}"
    said = [f"{size}{'' if card.complete else ' (partial)'} for {quoted(card.target.name)}."]
    if tables:
        said.append("A value that is in no bin earns 0, about the average of its column.")
    if card.style == "bedside":
        said.append("Start from 0, and add the points of each that holds.")
    if any(term.steps for term in card.terms):
        said.append("FOR EACH counts full steps, and none outside its range.")
    said += [f"{code} is a code, and counts only where it is named." for code in card.special]
    return " ".join(said)


def _risks_grid(card: Any, name: str) -> Grid:
    scale, cutoff, said = card.scale, card.cutoff_total, card.decision.sentences()
    said.append(f"A total of {cutoff} or {'less' if scale.against else 'more'} predicts {name}.")
    if scale.against:
        odds = f"{number_text(scale.odds)} to 1"
        said.append(f"At {number_text(scale.total)} points, the odds against it are {odds}.")
    whose = "those" if scale.against else "its"
    said.append(f"Every {number_text(scale.to_double)} points double {whose} odds.")
    if card.by_total:
        said.append("The interval is that of the share seen among the training rows.")
        header = "total", f"risk of {name}", "rows", name, "seen", "95% interval"
        rows = [
            (
                *(str(total), _risk_text(card.risk(total)), f"{tally.rows:,}"),
                *(f"{tally.positives:,}", rate_text(tally.rate)),
                " to ".join(map(percent, tally.interval)) if tally.rows else "",
            )
            for total, tally in card.by_total.items()
        ]
        return Grid(" ".join(said), header, rows, ">>>>>>")
    middle = scale.total + scale.to_double * round(-np.log2(scale.odds) + 2 * scale.against)
    totals = sorted({*map(round, middle + scale.to_double * _SHOWN_DOUBLINGS), cutoff})
    shown = [(str(total), _risk_text(card.risk(total))) for total in totals]
    return Grid(" ".join(said), ("total", f"probability of {name}"), shown, ">>")


def _risk_text(risk: float) -> str:
    return percent(min(max(risk, 0.0001), 0.9999))


def _weights_grid(card: Any) -> Grid:
    names, said = card.target.categories, card.decision.sentences()
    if card.cutoff is None:
        winner = "The highest total wins"
    else:
        name, winner = quoted(names[card.positive]), "Of the others, the highest wins"
        said.append(f"{name} is predicted if it leads every class by {card.cutoff} or more.")
    added = [
        f"{each:+.2f} to {quoted(names[at])}" for at, each in enumerate(card.handicaps) if each
    ]
    said.append(f"{winner}, after adding {', '.join(added)}." if added else f"{winner}.")
    said.append("A class's probability is its weight, divided by the sum of the weights.")
    gaps = sorted(set(map(round, card.scale.to_double * _SHOWN_HALVINGS)))
    rows = [(str(gap), f"{2 ** (-gap / card.scale.to_double):.3f}") for gap in gaps]
    return Grid(" ".join(said), ("points behind the highest total", "weight"), rows, ">>")
