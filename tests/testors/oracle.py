"""Definitions, written as plainly as possible."""

from collections import Counter
from itertools import combinations, product

from hypothesis import strategies as st


def subsets(items):
    items = sorted(items)
    return [set(each) for size in range(len(items) + 1) for each in combinations(items, size)]


def hitting_sets(family, margin=1, max_size=None):
    """The minimal ones, as sorted tuples in order."""

    def hits(chosen):
        return all(len(chosen & set(row)) >= margin for row in family)

    return sorted(
        tuple(sorted(chosen))
        for chosen in subsets(set().union(*family))
        if hits(chosen) and not any(hits(chosen - {item}) for item in chosen)
        if max_size is None or len(chosen) <= max_size
    )


def minimal_rows(rows):
    rows = set(map(frozenset, rows))
    return {row for row in rows if not any(other < row for other in rows)}


def described(sets, items):
    """What a summary must say of `sets`, which are sorted."""
    least = min(map(len, sets), default=0)
    return {
        "count": len(sets),
        "by_size": dict(Counter(map(len, sets))),
        "core": tuple(item for item in items if sets and all(item in each for each in sets)),
        "weights": {item: sum(item in each for each in sets) / (len(sets) or 1) for item in items},
        "shortest": tuple([each for each in sets if len(each) == least][:10]),
    }


def rival_pairs(labels):
    return [(a, b) for a, b in combinations(range(len(labels)), 2) if labels[a] != labels[b]]


def difference_rows(cells, labels, missing, differ):
    """By pair. A missing cell is None; `differ(column, a, b)` compares known cells."""

    def differs(column, a, b):
        if a is None or b is None:
            return {"ignore": False, "differs": True, "value": a is not b}[missing]
        return differ(column, a, b)

    return {
        (a, b): frozenset(
            j for j, pair in enumerate(zip(cells[a], cells[b], strict=True)) if differs(j, *pair)
        )
        for a, b in rival_pairs(labels)
    }


def fuzzy_testors(rows):
    """Every choice of degrees, 0 for a feature left out, that is a testor and cannot improve."""
    choices = [sorted({0, *column}) for column in zip(*rows, strict=True)]

    def is_testor(degrees):
        return all(any(0 < mu <= d for mu, d in zip(degrees, row, strict=True)) for row in rows)

    def improvements(degrees):
        for j, degree in enumerate(degrees):
            for other in choices[j]:
                if degree and (other == 0 or other > degree):
                    yield (*degrees[:j], other, *degrees[j + 1 :])

    return [
        d for d in product(*choices) if is_testor(d) and not any(map(is_testor, improvements(d)))
    ]


def families(items=9, rows=12):
    row = st.sets(st.integers(0, items - 1), min_size=1)
    return st.lists(row, min_size=1, max_size=rows)
