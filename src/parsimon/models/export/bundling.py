"""Copy functions of this package, with all that they use, into a file that stands alone.

An exported file so reads cells by the very code that `predict` does.
"""

import ast
import inspect
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple


class _Module(NamedTuple):
    definitions: dict[str, tuple[str, list[str]]]
    """By name, the source of each function, class or constant, and the names that it uses."""
    imports: dict[str, str | None]
    """By name, the module that it comes from; None if it is itself a module."""


class Bundle:
    def __init__(self, module: str, names: Iterable[str]) -> None:
        self.imports: set[str] = set()
        self.sources: list[str] = []
        self._names: dict[tuple[str, str], str] = {}
        for name in names:
            self._add(module, name)

    def _add(self, module: str, name: str) -> str:
        """Returns what the file calls it, since two modules may use one name."""
        definitions, imports = _module(module)
        if name in imports:
            if (home := imports[name]) and home.startswith("parsimon"):
                return self._add(home, name)
            self.imports.add(f"from {home} import {name}" if home else f"import {name}")
        if name in definitions and (module, name) not in self._names:
            own = name + "_" * sum(name == other for _, other in self._names)
            self._names[module, name], (source, used) = own, definitions[name]
            for old, new in {name: own, **{it: self._add(module, it) for it in used}}.items():
                source = re.sub(rf"\b{old}\b", new, source)
            self.sources.append(source)
        return self._names.get((module, name), name)


@cache
def _module(name: str) -> _Module:
    source, found = inspect.getsource(import_module(name)), _Module({}, {})
    lines = source.split("\n")
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            found.imports.update({each.name: getattr(node, "module", None) for each in node.names})
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Assign):
            own = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else node.name
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            text = "\n".join(lines[first - 1 : node.end_lineno])
            found.definitions[own] = text, list(dict.fromkeys(_names_in(node)))
    return found


def _names_in(node: ast.AST) -> Iterator[str]:
    """But for those in annotations, which the file does not evaluate."""
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
        yield node.id
    annotations = getattr(node, "annotation", None), getattr(node, "returns", None)
    for child in ast.iter_child_nodes(node):
        if child not in annotations:
            yield from _names_in(child)
