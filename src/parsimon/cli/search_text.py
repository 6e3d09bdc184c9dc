"""A search's summary or estimate, in words."""

from collections.abc import Hashable, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context
from itertools import accumulate
from typing import NamedTuple

from parsimon.cli.progress import duration
from parsimon.cli.search_options import SearchFlags
from parsimon.cli.terminal import aligned
from parsimon.testors.summary import Summary, SummaryEstimate
from parsimon.wording import counted, listed

_SETS_SHOWN = 5
_SIZES_SHOWN = 15
_WEIGHTS_SHOWN = 15
_NAMES_SHOWN = 40
_LONGEST_BAR = 24


class Nouns(NamedTuple):
    """What a command calls things."""

    set_: str
    member: str
    heading: str


def of_matrix(rows: int | None, columns: int) -> str:
    if rows is None:
        return "Basic matrix: not finished"
    return f"Basic matrix: {counted(rows, 'row')} by {counted(columns, 'column')}"


def of_count(count: int, flags: SearchFlags, nouns: Nouns, exact: bool = True) -> str:
    sets = counted(count, nouns.set_) if exact else f"About {_rounded(count)} {nouns.set_}s"
    bound = f" of up to {counted(flags.max_size, nouns.member)}" if flags.max_size else ""
    return sets + bound + (f" with a margin of {flags.margin}" if flags.margin > 1 else "")


def of_partial(count: int, flags: SearchFlags, interrupted: bool) -> str:
    cause = "Ctrl-C" if interrupted else "--limit" if count == flags.limit else "--time-limit"
    return f"PARTIAL: {cause} ended the search. There may be more than are described here."


def of_summary(summary: Summary, flags: SearchFlags, nouns: Nouns, interrupted: bool) -> list[str]:
    lines = [of_count(summary.count, flags, nouns)]
    if not summary.complete:
        lines.append(of_partial(summary.count, flags, interrupted))
        if flags.checkpoint and summary.count != flags.limit:
            lines.append(f"The same command goes on from {flags.checkpoint}.")
    if flags.count:
        return lines
    if summary.by_size:
        least, number = next(iter(summary.by_size.items()))
        shown, found = summary.shortest_found[:_SETS_SHOWN], "" if summary.complete else " found"
        lines += [
            *_sizes(["Size", f"Sets{found}"], {k: [f"{n:,}"] for k, n in summary.by_size.items()}),
            "",
            f"The shortest{found}, with {counted(least, nouns.member)}:",
            *(f"  {_names(each)}" for each in shown),
            *_more(number - len(shown), "set"),
        ]
    if summary.estimate:
        lines += ["", "Of all the sets, found or not:", *_whole(summary.estimate, flags, nouns)]
        return lines + _weights(summary.estimate, flags, nouns)
    if summary.complete:
        return lines + (_weights(summary, flags, nouns) if summary.count else [])
    core = [] if summary.core is None else [_core(summary.core, bool(flags.max_size))]
    return [*lines, "", *core, "The weights are not known: --estimate gives them."]


def of_estimate(estimate: SummaryEstimate, flags: SearchFlags, nouns: Nouns) -> list[str]:
    lines = _whole(estimate, flags, nouns)
    if estimate.high is not None:
        lines.append(f"Size of the file that lists them: about {_bytes(estimate.output_bytes)}")
    if estimate.exact:
        lines += _sizes(["Size", "Sets"], {k: [f"{n:,}"] for k, n in estimate.by_size.items()})
    else:
        sizes = {
            size: [_rounded(count), _interval(*estimate.size_intervals[size])]
            for size, count in estimate.by_size.items()
        }
        lines += _sizes(["Size met", "Sets", "95% interval"], sizes)
    return lines + _weights(estimate, flags, nouns)


def of_sample(sets: list[tuple[Hashable, ...]], flags: SearchFlags, nouns: Nouns) -> list[str]:
    heading = f"{of_count(len(sets), flags, nouns)}, drawn at random"
    return [heading, *(f"  {', '.join(map(str, each))}" for each in sets if flags.out is None)]


def _whole(estimate: SummaryEstimate, flags: SearchFlags, nouns: Nouns) -> list[str]:
    count = of_count(estimate.count, flags, nouns, estimate.exact)
    if estimate.exact:
        lines = [f"Exactly {count}"]
    elif estimate.high is None:
        lines = [f"The sample met no {nouns.set_}: there are few for so long a search, or none"]
    else:
        lines = [f"{count} (95% interval: {_interval(estimate.low, estimate.high)})"]
    if estimate.uneven:
        lines.append(
            f"A few of the {estimate.passes} passes carry this estimate, so its intervals are "
            "widened. --estimate with a longer --time-limit sharpens it."
        )
    return [*lines, f"Time to count them on one core: about {duration(estimate.seconds)}"]


def _sizes(header: list[str], cells: dict[int, list[str]]) -> list[str]:
    rows = [[str(size), *each] for size, each in cells.items()]
    table = aligned([header, *rows[:_SIZES_SHOWN]], ">" * len(header))
    return ["", *table, *_more(len(rows) - _SIZES_SHOWN, "size")] if rows else []


def _core(core: Sequence[Hashable], of_any_size: bool) -> str:
    """The basic matrix does not tell what else all the small sets share."""
    if of_any_size:
        return f"Known to be in every set: {_names(core) or 'none'}"
    return f"In every set (the core): {_names(core) or 'none'}"


def _weights(result: Summary | SummaryEstimate, flags: SearchFlags, nouns: Nouns) -> list[str]:
    """The core, what is in no set, and the others ranked."""
    weights, core = result.weights, set(result.core or ())
    sampled = result if isinstance(result, SummaryEstimate) and not result.exact else None
    most = (
        {name: high for name, (_, high) in sampled.weight_intervals.items()} if sampled else weights
    )
    lines = ["", _core(result.core or (), bool(sampled and flags.max_size))]
    if unused := [name for name in weights if not most[name]]:
        lines.append(f"In no set: {_names(unused)}")
    others = [name for name in weights if most[name] and name not in core]
    if not (shown := sorted(others, key=lambda name: -weights[name])[:_WEIGHTS_SHOWN]):
        return lines
    longest = weights[shown[0]] or 1
    rows = [
        [str(name), f"{weights[name]:.1%}", "#" * round(_LONGEST_BAR * weights[name] / longest)]
        for name in shown
    ]
    title = f"hare of the sets that hold each {'other ' * bool(core)}{nouns.member}:"
    more = _more(len(others) - len(shown), nouns.member)
    if not sampled:
        return [*lines, "", f"S{title}", *aligned(rows, "<><"), *more]
    ranks = sampled.ranks
    for name, row in zip(shown, rows, strict=True):
        row.insert(2, "{:.1%} to {:.1%}".format(*sampled.weight_intervals[name]))
        row.insert(0, "-".join(map(str, dict.fromkeys(ranks[name]))))
    worst = accumulate((ranks[name][1] for name in shown[: len(others) - 1]), max)
    apart = [place for place, rank in enumerate(worst, len(core) + 1) if rank == place]
    table = aligned([["Rank", nouns.member.title(), "Share", "95% interval", ""], *rows], "><>><")
    gaps = (
        f"There is a real gap after rank {listed(apart)}."
        if apart
        else "No gap between them is real."
    )
    note = f"A rank is the range that the intervals allow. {gaps}"
    return [*lines, "", f"Estimated s{title}", *table, *more, note]


def _names(names: Sequence[Hashable]) -> str:
    more = f", and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(map(str, names[:_NAMES_SHOWN])) + more


def _more(count: int, noun: str) -> list[str]:
    return [f"  and {counted(count, f'more {noun}')}"] if count > 0 else []


def _rounded(number: int, rounding: str = ROUND_HALF_EVEN) -> str:
    """To three digits."""
    short = Context(3, rounding).create_decimal(number)
    return f"{int(short):,}" if number < 10**12 else f"{short:.2e}"


def _interval(low: int, high: int) -> str:
    """Rounded outwards, so that it holds all that it held."""
    return f"{_rounded(low, ROUND_FLOOR)} to {_rounded(high, ROUND_CEILING)}"


def _bytes(count: int) -> str:
    units = ["bytes", "kB", "MB", "GB", "TB", "PB"]
    power = min((len(str(count)) - 1) // 3, len(units) - 1)
    return f"{_rounded(count // 1000**power)} {units[power]}"
