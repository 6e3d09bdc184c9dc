"""Compile the kernels of regression rules ahead."""

from parsimon.jit.warm_ups import warm_up


@warm_up()
def regression_rules() -> None:
    import numpy as np

    from parsimon.data.table import NumericColumn, Table
    from parsimon.learners.regression.api import learn_regression_rules

    values = np.linspace(-1, 1, 20)
    table = Table((NumericColumn("x", values),), NumericColumn("y", abs(values)), np.arange(20), "")
    learn_regression_rules(table, trials=20, max_rules=2, random_state=0)
