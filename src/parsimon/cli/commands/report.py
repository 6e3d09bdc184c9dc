"""`parsimon report`: one page on which features to use, and how well they will do."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from parsimon.cli.cluster_options import ClusterOptions
from parsimon.cli.groups import JsonFlag
from parsimon.cli.progress import progress_bar
from parsimon.cli.selection_options import TermOptions
from parsimon.cli.table_options import EncodeOptions, ReadOptions, TableArgument, table_keys
from parsimon.cli.terminal import (
    INTERRUPTED,
    aligned,
    announcing_compilation,
    print_json,
    print_lines,
    print_notices,
)
from parsimon.storage.atomic import check_output
from parsimon.wording import counted, percent

if TYPE_CHECKING:
    from parsimon.analysis.study.steps import Study


def report(
    table: TableArgument,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")] = Path(
        "report.html"
    ),
    group: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Hold out together the rows that share this column."),
    ] = None,
    classifier: Annotated[
        str, typer.Option(metavar="logistic|tree|forest|svm", help="What judges a set.")
    ] = "logistic",
    time_limit: Annotated[
        float, typer.Option(metavar="SECONDS", help="A longer one also takes larger samples.")
    ] = 60,
    seed: Annotated[int, typer.Option(metavar="N", help="Fixes the folds and samples.")] = 0,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="How many folds run at once. By default 1.")
    ] = None,
    *,
    terms: TermOptions,
    reading: ReadOptions,
    encoding: EncodeOptions,
    cluster: ClusterOptions,
    json: JsonFlag = False,
) -> None:
    """Recommend a few features, test them on held-out rows, and write it up as one page."""
    from parsimon.analysis.choosing.recipe import Recipe
    from parsimon.analysis.classifiers import named_classifier
    from parsimon.analysis.study.steps import study_table
    from parsimon.report.page import write_report

    check_output(out, [table, terms.costs])
    judge, judge_words = named_classifier(classifier, seed)
    recipe = Recipe(encoding.keywords(), **terms.keywords(), classifier=judge, seed=seed)
    source = reading.read(table)
    with cluster.connected(), announcing_compilation(), progress_bar("Reporting") as progress:
        study = study_table(
            source, recipe, group=group, seconds=time_limit, n_jobs=jobs, progress=progress
        )
    write_report(out, study, judge_words)
    notices = [*study.notices, *study.partial]
    print_notices(notices)
    if json:
        about = {"classifier": classifier, "out": str(out), "notices": notices}
        print_json(table_keys(study.encoded) | _keys(study) | about)
    else:
        print_lines([*_lines(study), f"Wrote {out}{' (partial)' if study.partial else ''}"])
    if study.interrupted:
        raise typer.Exit(INTERRUPTED)


def _keys(study: "Study") -> dict[str, Any]:
    evidence, found = study.evidence, study.recommendation
    held_out = evidence.selected
    return {
        "features": found.chosen.features,
        "cost": found.chosen.cost,
        "pooled": found.recipe.pools,
        "accuracy": held_out.accuracy.value,
        "accuracy_interval": [held_out.accuracy.low, held_out.accuracy.high],
        "balanced_accuracy": held_out.balanced_accuracy.value,
        "recalls": {label: recall.value for label, recall in held_out.recalls.items()},
        "accuracy_all": evidence.all_features.accuracy.value,
        "accuracy_random": evidence.random_accuracy,
        "accuracy_majority": evidence.majority.accuracy.value,
        "better_than_chance": held_out.better_than_chance,
        "curve": [asdict(point) for point in found.curve],
        "stability": {"chosen": study.stability.chosen, "shuffled": study.stability.shuffled},
        "complete": not study.partial,
    }


def _lines(study: "Study") -> Iterator[str]:
    evidence, features = study.evidence, study.recommendation.chosen.features
    accuracy, target = evidence.selected.accuracy, study.encoded.target
    if evidence.selected.better_than_chance:
        yield f"Recommended for {target!r}, {counted(len(features), 'feature')}:"
    else:
        subject = "No small set" if evidence.all_features.better_than_chance else "Nothing"
        yield f"{subject} predicts {target!r} better than chance. The best found, not recommended:"
    yield from (f"  {name}" for name in features)
    yield "Accuracy on held-out rows:"
    interval = f"(95% interval {percent(accuracy.low)} to {percent(accuracy.high)})"
    rows = [
        ("chosen features", percent(accuracy.value), interval),
        ("all features", percent(evidence.all_features.accuracy.value), ""),
        ("as many, at random", percent(evidence.random_accuracy), ""),
        ("most common class", percent(evidence.majority.accuracy.value), ""),
    ]
    yield from aligned(rows, "<><")
