"""A search's summary or estimate, in words."""

from decimal import Decimal
from typing import NamedTuple

from parsimon.cli.progress import duration
from parsimon.cli.search_options import SearchFlags
from parsimon.cli.terminal import aligned
from parsimon.testors.estimate import Estimate
from parsimon.testors.summary import Summary
from parsimon.wording import counted

_SETS_SHOWN = 5
_SIZES_SHOWN = 15
_WEIGHTS_SHOWN = 10
_NAMES_SHOWN = 40


class Words(NamedTuple):
    """What a command calls things."""

    set_: str
    member: str
    heading: str


def of_matrix(rows: int | None, columns: int) -> str:
    if rows is None:
        return "Basic matrix: not finished"
    return f"Basic matrix: {counted(rows, 'row')} by {counted(columns, 'column')}"


def of_summary(summary: Summary, flags: SearchFlags, words: Words, interrupted: bool) -> list[str]:
    bound = f" of up to {counted(flags.max_size, words.member)}" if flags.max_size else ""
    margin = f" with a margin of {flags.margin}" if flags.margin > 1 else ""
    lines = [f"{counted(summary.count, words.set_)}{bound}{margin}"]
    if not summary.complete:
        lines += _partial(summary, flags, interrupted)
    if summary.count and not flags.count:
        lines += _details(summary, words)
    return lines


def _partial(summary: Summary, flags: SearchFlags, interrupted: bool) -> list[str]:
    at_limit = summary.count == flags.limit
    cause = "Ctrl-C" if interrupted else "--limit" if at_limit else "--time-limit"
    lines = [f"PARTIAL: {cause} ended the search. There may be more than are described here."]
    if flags.checkpoint and not at_limit:
        lines.append(f"The same command goes on from {flags.checkpoint}.")
    return lines


def _details(summary: Summary, words: Words) -> list[str]:
    sizes = [[str(size), f"{count:,}"] for size, count in summary.by_size.items()]
    least, shortest = next(iter(summary.by_size.items()))
    shown = summary.shortest[:_SETS_SHOWN]
    ranked = sorted(summary.weights.items(), key=lambda pair: -pair[1])
    others = [[str(name), f"{share:.1%}"] for name, share in ranked if name not in summary.core]
    unused = [name for name, share in ranked if not share]
    lines = [
        "",
        *aligned([["Size", "Sets"], *sizes[:_SIZES_SHOWN]], ">>"),
        *_more(len(sizes) - _SIZES_SHOWN, "size"),
        "",
        f"The shortest, with {counted(least, words.member)}:",
        *(f"  {_names(each)}" for each in shown),
        *_more(shortest - len(shown), "set"),
        "",
        f"In every set (the core): {_names(summary.core) or 'none'}",
    ]
    if unused:
        lines.append(f"In no set: {_names(tuple(unused))}")
    if others := others[: len(others) - len(unused)]:
        lines += [
            "",
            f"Share of the sets that hold each {'other ' * bool(summary.core)}{words.member}:",
        ]
        lines += aligned(others[:_WEIGHTS_SHOWN], "<>")
        lines += _more(len(others) - _WEIGHTS_SHOWN, words.member)
    return lines


def _names(names: tuple[object, ...]) -> str:
    more = f", and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(map(str, names[:_NAMES_SHOWN])) + more


def _more(count: int, noun: str) -> list[str]:
    return [f"  and {counted(count, f'more {noun}')}"] if count > 0 else []


def of_estimate(estimate: Estimate, words: Words) -> list[str]:
    if estimate.exact:
        count = f"Exactly {counted(estimate.count, words.set_)}"
    elif estimate.count:
        low, high = _rounded(estimate.low), _rounded(estimate.high)
        count = f"About {_rounded(estimate.count)} {words.set_}s (95% interval: {low} to {high})"
    else:
        count = f"The sample met no {words.set_}: there are few for the size of the search, or none"
    return [
        count,
        f"Time to count them on one core: about {duration(estimate.seconds)}",
        f"Size of the file that lists them: about {_bytes(estimate.output_bytes)}",
    ]


def _rounded(number: int) -> str:
    """To three digits."""
    text = f"{Decimal(number):.2e}"
    return f"{int(Decimal(text)):,}" if number < 10**15 else text


def _bytes(count: int) -> str:
    units = ["bytes", "kB", "MB", "GB", "TB", "PB"]
    power = min((len(str(count)) - 1) // 3, len(units) - 1)
    return f"{_rounded(count // 1000**power)} {units[power]}"
