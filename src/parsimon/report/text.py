"""The answer of a report in a few lines."""

from collections.abc import Iterator

from parsimon.report.measures import Measure, compared_sets, failure, leading_measures
from parsimon.report.study.baselines import Baseline
from parsimon.report.study.steps import Study
from parsimon.wording import cost_text, counted, quoted


def report_lines(study: Study) -> Iterator[str]:
    answer = study.answer
    request, model = answer.request, answer.model
    target, size = quoted(request.encoded.target), counted(len(answer.features), "feature")
    if subject := failure(study):
        yield f"{subject} predicts {target} better than chance. The best found, not recommended:"
    else:
        cost = f", at a cost of {cost_text(answer.cost)}" * request.settings.priced
        yield f"Recommended for {target}, {size}{cost}:"
    yield from (f"  {name}" for name in answer.features)
    yield f"Model: {model.kind}, {counted(len(model.parts), model.noun)}"
    measures = leading_measures(request)
    yield "On held-out rows:"
    yield from _table(measures, compared_sets(study))
    if study.test is not None:
        yield f"On your {counted(study.test.scores.rows, 'test row')}:"
        yield from _table(measures, {"chosen features": Baseline([study.test.scores])})


def _table(measures: list[Measure], sets: dict[str, Baseline]) -> Iterator[str]:
    """A column for each measure. The first set's figures have their intervals under them."""
    own, *others = ([name, *(each.text(sets[name]) for each in measures)] for name in sets)
    scores = next(iter(sets.values())).runs[0]
    intervals = ["  95% interval", *(each.interval(scores) for each in measures)]
    rows = [["", *(each.name for each in measures)], own, intervals, *others]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join(["", name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
