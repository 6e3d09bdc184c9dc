"""Compile the kernels that the learners share."""

from parsimon.jit.warm_ups import warm_up


@warm_up("rules", "scorecard", "report")
def interactions() -> None:
    import numpy as np

    from parsimon.learners.interactions import scan_interactions

    scan_interactions(np.array([[0, 0, 1, 1], [0, 1, 0, 1]]), [True] * 2, np.array([0, 1, 1, 0.0]))
