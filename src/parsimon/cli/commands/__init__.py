"""One file a command, which is the function (or the `Typer`) that has the file's name.

Each imports its engine inside the function, to keep --help quick.
"""

NAMES = (
    *("inspect", "testors", "keys", "hitting-sets", "select", "report"),
    *("rules", "scorecard", "predict", "evaluate", "export"),
    *("solve", "takeover", "compile"),
)
"""In the order of --help."""
