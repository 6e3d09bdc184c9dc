"""Describe the interface, and record the part of it that the user docs show.

`python -m tests.released.surface FILE` records a release.
"""

import contextlib
import inspect
import io
import json
import re
import shlex
import sys
import tempfile
from pathlib import Path

import typer
from sklearn.datasets import load_iris

import parsimon
from parsimon.cli.app import app, main

COMMANDS = [
    "inspect sklearn:iris",
    "testors sklearn:iris",
    "testors sklearn:iris --count",
    "testors sklearn:wine --estimate",
    "hitting-sets sets.txt",
    "keys sklearn:iris",
    "select sklearn:iris --curve",
    "report sklearn:iris --time-limit 20",
    "rules sklearn:iris --cv 2 --select --out model.json",
    "predict model.json sklearn:iris --explain",
    "evaluate model.json sklearn:iris",
    "export model.json --to sql",
    "scorecard sklearn:iris --cv 2",
    "rules sklearn:iris --target 'petal length (cm)' --cv 2",
    "solve multiplexer:6",
    "takeover time --selection roulette --rho 0.9",
    "takeover compare --n 100 --rho 0.9",
    "takeover simulate --rho 0.5 --n 100 --runs 2",
]


def describe_parameters(function):
    """Each parameter's position, unless it is a keyword alone, and its default."""
    described = {}
    for position, (name, each) in enumerate(inspect.signature(function).parameters.items()):
        if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL):
            described[name] = {
                "position": None if each.kind == each.KEYWORD_ONLY else position,
                "default": "required" if each.default is each.empty else repr(each.default),
            }
    return described


def signatures():
    modules = {"parsimon": parsimon, "takeover": parsimon.takeover}
    exported = {
        f"{prefix}.{name}": getattr(module, name)
        for prefix, module in modules.items()
        for name in module.__all__
    }
    del exported["parsimon.takeover"], exported["parsimon.InputError"]
    return {name: describe_parameters(each) for name, each in exported.items()}


def results():
    """One of each object that the public functions and estimators hand to a program."""
    X, y = load_iris(return_X_y=True, as_frame=True)
    table = parsimon.read_table("sklearn:iris")
    found, selection = parsimon.typical_testors(X, y), parsimon.select_features(X, y)
    rules = parsimon.XCSClassifier(random_state=0).fit(X, y)
    by_category = parsimon.XCSClassifier(random_state=0).fit([["a"], ["b"]] * 9, [0, 1] * 9)
    selector = parsimon.TypicalTestorSelector(random_state=0).fit(X, y)
    card = parsimon.ScorecardClassifier().fit(X, y)
    regressor = parsimon.XCSRegressor(random_state=0).fit(X, "petal length (cm)")
    solution = parsimon.solve("multiplexer:6")
    with tempfile.TemporaryDirectory() as folder:
        rules.save(Path(folder, "model.json"))
        loaded = parsimon.load_model(Path(folder, "model.json"))
    return {
        "table": table,
        "numeric column": table.features[0],
        "class column": table.target,
        "testors": found,
        "summary": found.summary(),
        "estimate": found.estimate(),
        "basic matrix": found.basic_matrix,
        "fuzzy testors": parsimon.fuzzy_testors(X[::10], y[::10]),
        "selection": selection,
        "feature set": selection.best[0],
        "alternative": selection.alternatives()[0],
        "selector": selector,
        "selector's curve point": selector.curve_[0],
        "voting classifier": parsimon.VotingTestorClassifier(random_state=0).fit(X, y),
        "rule classifier": rules,
        "loaded rule classifier": loaded,
        "rule": rules.rules_[0],
        "interval": rules.rules_[0].tests[0],
        "membership": by_category.rules_[0].tests[0],
        "scorecard": card,
        "term": card.terms_[0],
        "regressor": regressor,
        "regression rule": regressor.rules_[0],
        "keys": parsimon.minimal_keys(X),
        "solution": solution,
        "solution's rule": solution.population[0],
        "solution's curve point": solution.curve[0],
    }


def members():
    """The public attributes of each result, and the parameters of the methods that are ours."""
    described = {}
    for name, result in results().items():
        described[name] = {}
        for member in dir(result):
            method = inspect.getattr_static(result, member, None)
            home = getattr(method, "__module__", "parsimon") if callable(method) else "parsimon"
            if not member.startswith("_") and home.startswith("parsimon"):
                is_method = inspect.isfunction(method)
                described[name][member] = describe_parameters(method) if is_method else {}
    return described


def flags(command=None, path="parsimon"):
    command = command or typer.main.get_command(app)
    options = [each for each in command.params if each.param_type_name == "option"]
    described = {
        path: {
            flag: {"repeatable": each.multiple, "takes a value": not each.is_flag}
            for each in options
            for flag in (*each.opts, *each.secondary_opts)
        }
    }
    for name in command.list_commands(None) if hasattr(command, "list_commands") else ():
        described |= flags(command.get_command(None, name), f"{path} {name}")
    return described


def _keys(value):
    if isinstance(value, list):
        return _keys(value[0]) if value else {}
    return {key: _keys(each) for key, each in value.items()} if isinstance(value, dict) else {}


def json_keys():
    described = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("sets.txt").write_text("a b\nb c\n")
        for command in COMMANDS:
            with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
                main([*shlex.split(command), "--json"])
            described[command] = _keys(json.loads(out.getvalue()))
    return described


PARTS = {"signatures": signatures, "members": members, "flags": flags, "json keys": json_keys}


def words_of_the_docs():
    """The names and flags in their code spans and examples."""
    root = Path(parsimon.__file__).parents[2]
    text = "".join(page.read_text() for page in [root / "README.md", *root.glob("docs/*.md")])
    code = " ".join(re.findall(r"```.*?```|`[^`]*`", text, re.DOTALL))
    return {*re.findall(r"\w+", code), *re.findall(r"--?\w[\w-]*", code)}


def documented(described, words):
    """Without the names that the docs never show. What is said of a name stays with it."""
    return {
        name: documented(each, words) if isinstance(each, dict) else each
        for name, each in described.items()
        if name in words or not isinstance(each, dict) or each.get("default") == "required"
    }


if __name__ == "__main__":
    words = words_of_the_docs()
    lines = [
        f"{json.dumps(f'{part}: {name}')}: {json.dumps(documented(each, words))}"
        for part, describe in PARTS.items()
        for name, each in describe().items()
        if part != "signatures" or name.partition(".")[2] in words
    ]
    Path(sys.argv[1]).write_text("{\n" + ",\n".join(lines) + "\n}\n")
