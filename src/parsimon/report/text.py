"""What a report leads with, the same on its page and in the terminal."""

from collections.abc import Iterator

from parsimon.evaluation.measures import (
    ACCURACY,
    AUC,
    BALANCED_ACCURACY,
    COST,
    MAE,
    R2,
    Measure,
    class_measures,
)
from parsimon.evaluation.roles import split_words
from parsimon.report.study.baselines import Baseline
from parsimon.report.study.request import Request
from parsimon.report.study.steps import Study
from parsimon.wording import cost_text, counted, quoted


def leading_measures(request: Request) -> list[Measure]:
    """Accuracy alone, unless it would hide what matters."""
    decision = request.named_decision
    if decision is None:
        return [R2, MAE]
    if not request.is_lopsided:
        return [ACCURACY]
    positive = decision.positive
    found = [BALANCED_ACCURACY] if positive is None else class_measures(positive)[:2]
    return [*found, *[COST] * bool(decision.error_costs), AUC, ACCURACY]


def compared_sets(study: Study) -> dict[str, Baseline]:
    """By what they are called, the recommendation first."""
    decision = study.answer.request.decision
    guess = "cheapest guess" if decision and decision.error_costs else "most common class"
    sets = {
        "chosen features": Baseline([study.answer.scores]),
        "all features": study.all_features,
        "as many, at random": study.random_features,
        guess if decision else "always the mean": study.no_feature,
    }
    return {name: each for name, each in sets.items() if each is not None}


def failure(study: Study) -> str | None:
    """What does not predict better than chance, if the recommendation does not."""
    answer, everything = study.answer, study.all_features
    if answer.scores.better_than_chance:
        return None
    if not answer.source.complete or everything is None or not everything.complete:
        return "Nothing found in the time"
    return "No small set of features" if everything.runs[0].better_than_chance else "Nothing"


def random_remarks(study: Study) -> list[str]:
    """A sentence, if the choice of features made no difference."""
    said = (
        "These features do no better than as many picked at random, as far as the held-out rows "
        "can tell."
    )
    return [said] * (study.better_than_random is False and study.answer.scores.better_than_chance)


def report_lines(study: Study) -> Iterator[str]:
    answer = study.answer
    request, model = answer.request, answer.model
    target, size = quoted(request.encoded.target), counted(len(answer.features), "feature")
    if subject := failure(study):
        yield f"{subject} predicts {target} better than chance. The best found, not recommended:"
    else:
        cost = f", at a cost of {cost_text(answer.cost)}" * request.settings.priced
        yield f"Recommended for {target}, {size}{cost}:"
    leaks = {leak.column for leak in study.leaks}
    yield from (f"  {name}{'  (a likely leak)' * (name in leaks)}" for name in answer.features)
    yield f"Model: {model.kind}, {counted(len(model.parts), model.noun)}"
    measures, split = leading_measures(request), split_words(request.table)
    yield f"On held-out rows{f', in folds{split}' if split else ''}:"
    yield from _table(measures, compared_sets(study))
    if study.test is not None:
        yield f"On your {counted(study.test.scores.rows, 'test row')}:"
        yield from _table(measures, {"chosen features": Baseline([study.test.scores])})
    yield from random_remarks(study)


def _table(measures: list[Measure], sets: dict[str, Baseline]) -> Iterator[str]:
    """A column for each measure. The first set's figures have their intervals under them."""
    own, *others = ([name, *map(sets[name].text, measures)] for name in sets)
    scores = next(iter(sets.values())).runs[0]
    intervals = ["  95% interval", *(each.interval(scores) for each in measures)]
    rows = [["", *(each.name for each in measures)], own, intervals, *others]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join(["", name.ljust(first), *map(str.rjust, cells, widths)]).rstrip()
