"""A run in a file, from which the same command goes on after a crash."""

from pathlib import Path

from parsimon.deadline import Progress, no_progress
from parsimon.errors import InputError
from parsimon.models.json_data import naming_damage
from parsimon.storage.atomic import PathLike, check_output, owning
from parsimon.storage.documents import Format, SaveTimer, load_document, save_document
from parsimon.xcs.runs import Callback, RunLimits, XCSRun

FORMAT = Format("XCS checkpoint", 1)


def go_with_checkpoint(
    run: XCSRun,
    path: PathLike | None,
    limits: RunLimits,
    callback: Callback | None = None,
    progress: Progress = no_progress,
) -> None:
    """Go on from `path` if it exists, and keep it up to date. Only the limits may differ."""
    if path is None:
        return run.go(limits, callback, progress)
    check_output(path)
    timer, options = SaveTimer(), run.settings.to_dict() | {"every": limits.every or run.every}
    if limits.condense:  # learning cannot go on once condensation has begun
        options |= {name: getattr(limits, name) for name in ("condense", "trials", "episodes")}

    def save() -> None:
        save_document(path, FORMAT, {"options": options, **run.to_dict()})
        timer.restart()

    def after_check(run: XCSRun) -> object:
        if timer.is_due:
            save()
        return callback and callback(run)

    with owning(path):
        if Path(path).exists():
            _take_up(run, path, options)
        try:
            run.go(limits, after_check, progress)
        except KeyboardInterrupt:  # it comes between trials, where an error may come inside one
            save()
            raise
        return save()


def _take_up(run: XCSRun, path: PathLike, options: dict[str, object]) -> None:
    _, stored = load_document(path, FORMAT)
    with naming_damage(path):
        now, before = options | run.identity(), stored["options"] | stored
        names = [*run.identity(), *options, *stored["options"]]
        differing = next((name for name in names if before.get(name) != now.get(name)), None)
        if differing is None:
            return run.restore(stored)
    change = f"{differing} was {before.get(differing)}, and is now {now.get(differing)}"
    raise InputError(
        f"{path} is from another run: "
        f"{'the problem or its noise differs' if differing == 'problem' else change}. "
        "Give the same command as before, or another checkpoint file."
    )
