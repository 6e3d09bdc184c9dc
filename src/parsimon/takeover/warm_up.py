"""Compile the kernel of the takeover experiments ahead."""

from parsimon.jit.warm_ups import warm_up


@warm_up()
def breeding() -> None:
    import numpy as np

    from parsimon.takeover.breeding import losses, run
    from parsimon.takeover.contest import Contest

    run(Contest(), "vote", np.arange(2), np.random.SeedSequence(0))
    losses(Contest(), 20, 1, 1)
