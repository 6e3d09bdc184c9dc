"""From the points of nested tests to the terms that print: groups of a column that share no row."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from parsimon.learners.scorecard.catalogue import Catalogue, Shape
from parsimon.learners.scorecard.inputs import ColumnInputs
from parsimon.learners.scorecard.rounding import Points, Rounded
from parsimon.learners.stepwise import Mask
from parsimon.models.conditions import AnyTest, Interval, condition_on, equal_to
from parsimon.models.scorecard.terms import Term


def card_terms(card: Rounded, catalogue: Catalogue, style: str) -> list[Term]:
    """In the order of their columns, and those of several columns last."""
    shapes = sorted(shape for shape, points in card.points.items() if points.any())
    singles = [shape for shape in shapes if len(shape) == 1]
    terms: list[Term] = []
    for column, own in groupby(singles, lambda shape: catalogue.column(shape[0])):
        if style == "bedside":
            terms += (_item(column, catalogue.mask(*at), int(card.points[at][0])) for at in own)
        else:
            terms += _column_terms(column, list(own), card, catalogue, style == "binned")
    for shape in (shape for shape in shapes if len(shape) > 1):
        tests = tuple(_test(catalogue.column(at), catalogue.mask(at)) for at in shape)
        terms.append(Term(tests, _shown(card.points[shape], card)))
    return terms


def _item(column: ColumnInputs, accepted: Mask, points: int) -> Term:
    """Where the opposite question says the same and is no "no", points are added, not taken."""
    if points < 0 and column.yes is None and not column.apart:
        accepted, points = column.side(~accepted), -points
    return Term((_test(column, accepted),), points)


def _column_terms(
    column: ColumnInputs, shapes: list[Shape], card: Rounded, catalogue: Catalogue, is_binned: bool
) -> list[Term]:
    """A binned card lists every group, with points that are 0 on average."""
    by_code = np.zeros((len(column.sizes), len(card.points[shapes[0]])), np.int64)
    steps = {shape: card.steps[shape] for shape in shapes if shape in card.steps}
    for shape in shapes:
        if shape not in steps:
            by_code += np.outer(catalogue.mask(*shape), card.points[shape])
    if by_code[-1].any():  # a missing value has a term, so that takes all its points
        for shape, each in steps.items():
            by_code[-1] += card.points[shape] * each.count(np.array([np.nan]))
            steps[shape] = replace(each, missing=each.low)
    if is_binned:
        unknown = [at for at in column.apart if not by_code[at] and column.sizes[at] < column.least]
        by_code -= round(np.average(by_code[:, 0], weights=column.sizes))
        by_code[unknown] = 0
    terms = [
        (each.low, Term((), _shown(card.points[shape], card), each))
        for shape, each in steps.items()
    ]
    for codes in _groups(column, by_code):
        if is_binned or by_code[codes[0]].any():
            test = _test(column, np.isin(np.arange(len(by_code)), codes))
            place = np.inf if codes[0] in column.apart else getattr(test, "low", 0)
            terms.append((place, Term((test,), _shown(by_code[codes[0]], card))))
    return [term for _, term in sorted(terms, key=lambda each: each[0])]


def _groups(column: ColumnInputs, by_code: Points) -> Iterator[list[int]]:
    """Codes with equal points: runs of bins, or sets of categories. Then each that stands apart."""
    points, codes = by_code.tolist(), column.real.tolist()
    if not column.bins.ordered:
        codes.sort(key=points.__getitem__)
    yield from (list(run) for _, run in groupby(codes, points.__getitem__))
    yield from ([code] for code in column.apart)


def _test(column: ColumnInputs, accepted: Mask) -> AnyTest:
    bins, real = column.bins, column.real
    if not bins.ordered or accepted[-1]:
        return condition_on(bins, accepted)
    if specials := np.array(bins.specials)[accepted[bins.special_codes]].tolist():
        return equal_to(column.column, specials[0])
    if column.yes is not None and accepted.sum() == 1:
        return equal_to(column.column, float(accepted[column.yes]))
    # A special code earns nothing from a test of real numbers, so a bound need not leave it out.
    nearest = real[np.searchsorted(real[:-1], np.arange(bins.size))]
    test = condition_on(bins, np.append(accepted[nearest], False))
    assert isinstance(test, Interval)
    if test.high - test.low == 1 and not (column.column.values[column.column.known] % 1).any():
        return equal_to(column.column, test.high // 1)
    return test


def _shown(points: Points, card: Rounded) -> Any:
    if len(points) > 1:
        return tuple(points.tolist())
    return -int(points[0]) if card.scale.against else int(points[0])
