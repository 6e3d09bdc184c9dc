"""Compile the kernels of XCSF ahead."""

from parsimon.jit.warm_ups import warm_up


@warm_up()
def functions() -> None:
    from parsimon.xcs.solving import solve

    solve("function:sine", trials=1)  # one rule leaves gaps, so the nearest box is sought too
