"""One file a command, which is the function (or the `Typer`) that has the file's name.

Each imports its engine inside the function, to keep --help quick.
"""

ORDER_OF_USE = (
    *("inspect", "testors", "keys", "hitting-sets", "select", "report"),
    *("rules", "scorecard", "predict", "evaluate", "export"),
    *("solve", "takeover", "compile"),
)
"""The order in --help. A command that is not named here comes last."""
