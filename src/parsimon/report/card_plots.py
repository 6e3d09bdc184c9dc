"""The bins of a scorecard, with one plot for each column."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from parsimon.models.risks import BinningTable
from parsimon.models.scorecard.card import Scorecard
from parsimon.models.scorecard.terms import Term
from parsimon.report.figures import COLORS, GREY, new_figure
from parsimon.wording import printable, quoted

_LONGEST_LABEL = 40


def card_figure(card: Scorecard) -> Figure:
    """Of a card that has `binning_tables`. A bar is a bin's rate, with its 95% interval."""
    tables = card.binning_tables()
    heights = [len(table.bins) for table in tables]
    size = 8, 0.5 + 0.25 * sum(heights) + 0.55 * len(tables)
    with new_figure(len(tables), 1, size=size, height_ratios=heights, sharex=True) as drawn:
        figure, panels = drawn
        positive = quoted(card.target.categories[card.positive or 0])
        figure.suptitle(printable(f"The rate of {positive} in each bin. Dotted: in all rows."))
        for axes, table in zip(panels, tables, strict=True):
            _draw_bins(axes, table)
        panels[0].set_xlim(0, min(1.3 * max(_common_rates(tables), default=1), 1))
    return figure


def _common_rates(tables: list[BinningTable]) -> list[float]:
    """A bin of a few rows may run off the plot, so that it does not squeeze the others."""
    tallies = [each for table in tables for each in table.tallies]
    return [each.interval[1] for each in tallies if 100 * each.rows >= tables[0].everyone.rows]


def _draw_bins(axes: Axes, table: BinningTable) -> None:
    places, rates = range(len(table.bins)), [tally.rate or 0 for tally in table.tallies]
    axes.barh(places, rates, 0.6, color=COLORS[5])
    for place, tally in enumerate(table.tallies):
        axes.plot(tally.interval if tally.rows else (0, 0), (place, place), color=COLORS[0])
    axes.axvline(table.everyone.rate or 0, color=GREY, linestyle=":")
    axes.set_yticks(places, [_label(term, table.column) for term in table.bins])
    earned = [f"{term.points:+} points, {term.coverage:,} rows" for term in table.bins]
    axes.secondary_yaxis("right").set_yticks(places, earned, color=GREY, fontsize=8)
    axes.set_title(printable(f"{_short(table.column)} (IV {table.information_value:.2f})"))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(labelbottom=True)
    axes.grid(False, axis="y")
    axes.invert_yaxis()


def _label(term: Term, column: str) -> str:
    """The title has the column's name."""
    text = str(term.tests[0])
    text = text.replace(f"< {column} <=", "< … <=").removeprefix(f"{column} ")
    return printable(_short(text))


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"
