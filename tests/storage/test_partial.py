"""A partial result never replaces a whole one, and says that it is partial, whatever wrote it."""

import signal
import sys
from dataclasses import replace

import pytest
from sklearn.datasets import load_iris

import parsimon
from parsimon.models.files import read_model, save_model
from parsimon.report.figures import new_figure, save_figure
from parsimon.storage.atomic import atomic_write
from parsimon.storage.partial import PARTIAL_LINE, PARTIAL_MARK, partial_name, result_path
from tests.programs import sorted_lines, start
from tests.testors.matrices import random_family, write_family

WHOLE = b"a whole result\n"
AT_ONCE = ["--time-limit", 1e-9]


def says_partial(path):
    return PARTIAL_MARK.encode() in path.read_bytes()


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["hitting-sets", "family", *AT_ONCE, "--count", "--out"], "sets.txt"),
        (["hitting-sets", "family", *AT_ONCE, "--count", "--checkpoint", "state", "--out"], "sets"),
        (["hitting-sets", "family", *AT_ONCE, "--sample", 20_000, "--out"], "sample.txt"),
        (["hitting-sets", "family", *AT_ONCE, "--plot"], "weights.svg"),
        (["rules", "sklearn:iris", *AT_ONCE, "--out"], "model.json"),
        (["scorecard", "sklearn:iris", *AT_ONCE, "--out"], "model.json"),
        (["report", "sklearn:iris", "--time-limit", 0.01, "--out"], "page.html"),
        (["report", "sklearn:iris", "--time-limit", 0.01, "--model"], "model.json"),
        (["solve", "multiplexer:6", *AT_ONCE, "--plot"], "curve.svg"),
    ],
)
def test_a_command_that_is_cut_short(cli, tmp_path, monkeypatch, command, name):
    monkeypatch.chdir(tmp_path)
    write_family(tmp_path / "family", random_family(100, 70, 0.3))
    path = tmp_path / name
    path.write_bytes(WHOLE)
    outcome = cli(*command, name)
    assert f"it goes to {partial_name(name)}, and {name} is left" in outcome.err
    assert (outcome.status, path.read_bytes()) == (0, WHOLE)
    assert says_partial(partial_name(path))
    partial_name(path).replace(path)
    assert result_path(path, complete=False) == path


def test_a_limit_gives_just_its_lines_and_spares_a_whole_file(tmp_path):
    family, path = random_family(20, 12, 0.4), tmp_path / "sets.txt"
    for _ in range(2):
        parsimon.minimal_hitting_sets(family, limit=5).write(path)
        assert len(sorted_lines(*tmp_path.iterdir())) == 5
    count = parsimon.minimal_hitting_sets(family).write(path).count
    with pytest.warns(UserWarning, match="sets.partial.txt"):
        parsimon.minimal_hitting_sets(family, limit=5).write(path)
    assert len(sorted_lines(path)) == count > 5
    assert partial_name(path).read_text().splitlines(keepends=True)[5:] == [PARTIAL_LINE]


def test_piped_sets_say_that_they_are_partial(cli, tmp_path):
    family = write_family(tmp_path / "family", random_family(100, 70, 0.3))
    assert cli("hitting-sets", family, *AT_ONCE, "--count", "--out", "-").out.endswith(PARTIAL_LINE)
    assert cli("hitting-sets", family, "--limit", 3, "--count", "--out", "-").out.count("\n") == 3


def test_a_partial_file_of_sets_reads_back_as_its_sets(cli, tmp_path):
    (tmp_path / "sets").write_text(f"a\tb\nb\tc\n{PARTIAL_LINE}")
    result = cli("hitting-sets", tmp_path / "sets", "--json").json
    assert list(result["weights"]) == ["a", "b", "c"]
    assert "is partial" in result["notices"][0]


def test_a_resumed_search_leaves_the_whole_file_until_it_has_a_whole_one(tmp_path):
    family, path = random_family(60, 40, 0.35), tmp_path / "sets.txt"
    parsimon.minimal_hitting_sets(family, n_jobs=1).write(path)
    whole, options = path.read_bytes(), {"checkpoint": tmp_path / "state", "n_jobs": 1}
    for _ in range(2):
        with pytest.warns(UserWarning, match="is left as it was"):
            parsimon.minimal_hitting_sets(family, time_limit=0, **options).write(path)
        assert path.read_bytes() == whole
    parsimon.minimal_hitting_sets(family, **options).write(path)
    assert sorted_lines(path) == sorted(whole.splitlines())
    assert {each.name for each in tmp_path.iterdir()} == {"sets.txt", "state"}


def test_a_table_of_features_that_are_not_proven_goes_beside(cli, tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(WHOLE)
    cli("select", "sklearn:breast_cancer", *AT_ONCE, "--out-table", path)
    assert path.read_bytes() == WHOLE
    assert len(sorted_lines(partial_name(path))) == 570


def test_a_partial_model_saved_from_python(tmp_path):
    path = tmp_path / "model.json"
    parsimon.ScorecardClassifier().fit(*load_iris(return_X_y=True)).save(path)
    with pytest.warns(UserWarning, match="model.partial.json"):
        save_model(replace(read_model(path).model, complete=False), path)
    assert parsimon.load_model(path).complete_
    assert not parsimon.load_model(partial_name(path)).complete_


@pytest.mark.parametrize("name", ["plot.png", "plot.pdf"])
def test_a_partial_plot_is_known_again(tmp_path, name):
    with new_figure(size=(1, 1)) as (figure, _):
        pass
    save_figure(figure, tmp_path / name)
    assert result_path(tmp_path / name, complete=False) == partial_name(tmp_path / name)
    save_figure(figure, tmp_path / f"other-{name}", complete=False)
    assert says_partial(tmp_path / f"other-{name}")


def test_the_draft_of_a_killed_run_is_in_sight_and_goes_with_the_next_write(tmp_path):
    code = """
import os, sys
from parsimon.storage.atomic import atomic_write
with atomic_write(sys.argv[1]) as file:
    file.write(bytes(100_000))
    os.kill(os.getpid(), 9)
"""
    path = tmp_path / "sets[1].txt"
    with start(path, program=[sys.executable, "-c", code]) as killed:
        assert killed.wait() == -signal.SIGKILL
    [draft] = tmp_path.iterdir()
    assert draft.name.startswith(path.name) and draft.suffix == ".partial"
    with atomic_write(path) as outer:
        outer.write(bytes(100_000))
        with atomic_write(path):  # must spare the draft of a writer that lives
            pass
    assert [each.stat().st_size for each in tmp_path.iterdir()] == [100_000]
