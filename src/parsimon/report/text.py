"""The answer of a report in a few lines."""

from collections.abc import Iterator

from parsimon.analysis.study.baselines import Baseline
from parsimon.analysis.study.steps import Study
from parsimon.report.measures import Measure, compared_sets, failure, leading_measures
from parsimon.wording import cost_text, counted, quoted


def report_lines(study: Study) -> Iterator[str]:
    answer = study.answer
    request, model = answer.request, answer.model
    target, size = quoted(request.encoded.target), counted(len(answer.features), "feature")
    if subject := failure(study):
        yield f"{subject} predicts {target} better than chance. The best found, not recommended:"
    else:
        cost = f", at a cost of {cost_text(answer.cost)}" * request.recipe.priced
        yield f"Recommended for {target}, {size}{cost}:"
    yield from (f"  {name}" for name in answer.features)
    yield f"Model: {model.kind}, {counted(len(model.parts), model.noun)}"
    measures = leading_measures(request)
    for measure in measures:
        yield f"{measure.name[0].upper()}{measure.name[1:]} on held-out rows:"
        yield from _comparison(study, measure)
    if study.test is not None:
        scores = study.test.scores
        yield f"On your {counted(scores.rows, 'test row')}:"
        width = max(len(each.name) for each in measures)
        for each in measures:
            if figure := each.text(Baseline([scores])):
                yield f"  {each.name:{width}}  {figure:>6}  (95% interval {each.interval(scores)})"


def _comparison(study: Study, measure: Measure) -> Iterator[str]:
    interval = f"  (95% interval {measure.interval(study.answer.scores)})"
    for name, baseline in compared_sets(study).items():
        if figure := measure.text(baseline):
            yield f"  {name:18}  {figure:>6}{interval}"
        interval = ""
