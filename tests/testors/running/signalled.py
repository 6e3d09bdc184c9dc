"""Run a search that sends itself a signal at a chosen point.

The point is counted in function calls and not in seconds, so the search cannot end before it,
however fast the machine. Jobs are short, and each is followed by a save.
"""

import os
import sys
from itertools import count

from parsimon.cli.app import main
from parsimon.testors.running.checkpoint import Checkpoint
from parsimon.testors.running.workers import Workers

WORK_OF_A_JOB = 20_000


def start_signalled(signal, calls, *arguments):
    """The signal comes `calls` calls and returns after the first job has been saved."""
    from tests.programs import start  # run as a script, this file cannot reach the tests

    return start(int(signal), calls, *arguments, program=[sys.executable, __file__])


def run(signal, calls, arguments):
    save, saves, steps = Checkpoint.save_search, count(), count()

    def step(*_):
        if next(steps) == calls:
            os.kill(os.getpid(), signal)

    def save_and_count_down(*state):
        save(*state)
        if next(saves) == 1:  # the save before it comes before any work
            sys.setprofile(step)

    Workers.budget = lambda *_: WORK_OF_A_JOB
    Checkpoint.is_due, Checkpoint.save_search = True, save_and_count_down
    main(arguments)


if __name__ == "__main__":
    run(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
