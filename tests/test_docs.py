"""Run the examples of the README and the docs, page by page.

`python` blocks share a namespace. In a `console` block each `$ ` line must succeed and print the
lines shown under it, but for those that are `...` or hold a time. `sh` blocks are for commands that
need more than a test has: a checkout, a cluster, a peer program, or minutes.
"""

import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PUBLIC_TABLES = {"credit.md": "credit.g.arff", "screening.md": "sick.arff"}
TIME = re.compile(r"\d (s|seconds|min|h|days|years)\b")


def run_console(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, *shown = example.splitlines()
        done = subprocess.run(
            command, shell=True, capture_output=True, text=True, env=os.environ | {"PATH": path}
        )
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        printed = {line.strip() for line in (done.stdout + done.stderr).splitlines()}
        for line in map(str.strip, shown):
            assert line in {*printed, "", "..."} or TIME.search(line), f"{command}\n{done.stdout}"


def run_python(block, namespace, capsys):
    """A comment after a `print` call is what that call prints."""
    exec(block, namespace)
    printed = capsys.readouterr().out.splitlines()
    for shown in re.findall(r"^print\(.*\)  # (.*)$", block, re.MULTILINE):
        assert shown in printed


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name
)
def test_examples(page, tmp_path, monkeypatch, capsys, request):
    if name := PUBLIC_TABLES.get(page.name):
        shutil.copy(request.getfixturevalue("data") / "classification" / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for language, block in BLOCK.findall(page.read_text()):
        if language == "python":
            run_python(block, namespace, capsys)
        else:
            run_console(block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)# ]*)#?([^) ]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_reference_is_current():
    written = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))["reference"]()
    assert (ROOT / "docs" / "reference.md").read_text() == written, "Run docs/make_reference.py"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in readme] == []
