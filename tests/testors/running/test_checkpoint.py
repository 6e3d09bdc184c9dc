import random
import shutil
import signal
from pathlib import Path

import pytest

from parsimon import InputError, minimal_hitting_sets
from parsimon.storage.documents import load_document, save_document
from parsimon.testors.running.checkpoint import FORMAT
from parsimon.testors.running.jobs import METHODS
from tests.programs import sorted_lines, start, wait_until
from tests.testors.matrices import random_family, write_family
from tests.testors.running.signalled import start_signalled

SAMPLES = Path(__file__).parent / "samples"
FAMILY = random_family(40, 36, 0.35)


@pytest.fixture(autouse=True)
def short_first_jobs(monkeypatch):
    monkeypatch.setattr("parsimon.testors.running.workers._WORK_OF_A_SPLIT", 700_000)


def figures(summary):
    return vars(summary) | {"search_seconds": None}


def in_steps(ask, family, path, **options):
    """Stop after every job, and go on with another number of threads."""
    for runs in range(1, 1000):
        found = minimal_hitting_sets(
            family, checkpoint=path, time_limit=0, n_jobs=1 + runs % 3, **options
        )
        if (summary := ask(found)).complete:
            assert runs > 2
            return summary
    pytest.fail("the search does not advance")


@pytest.mark.parametrize("method", METHODS)
def test_a_search_in_steps_equals_an_unbroken_one(tmp_path, method):
    family = FAMILY if method == "auto" else random_family(30, 26, 0.35)
    whole = minimal_hitting_sets(family).write(tmp_path / "whole")
    out = tmp_path / "sets"
    stepped = in_steps(lambda found: found.write(out), family, tmp_path / "state", method=method)
    assert figures(stepped) == figures(whole)
    assert sorted_lines(out) == sorted_lines(tmp_path / "whole")
    assert {path.name for path in tmp_path.iterdir()} == {"whole", "sets", "state"}


def test_parts_of_a_product_are_resumed(tmp_path):
    family = FAMILY + [{100 + item for item in row} for row in FAMILY] + [{200, 201}]
    stepped = in_steps(lambda found: found.summary(), family, tmp_path / "state")
    assert figures(stepped) == figures(minimal_hitting_sets(family).summary())


def test_a_folder_of_parts_is_resumed(tmp_path):
    minimal_hitting_sets(FAMILY).write(tmp_path / "whole")
    folder = tmp_path / "parts"

    def ask(found):
        summary = found.write_parts(folder)
        if not summary.complete:  # as if a crash had come between a part and its checkpoint
            (folder / f"part-{len(list(folder.glob('part-*'))):06}.txt").write_text("stale\n")
        assert (folder / "_PARTIAL").exists() != summary.complete
        return summary

    in_steps(ask, FAMILY, tmp_path / "state")
    assert sorted_lines(*folder.iterdir()) == sorted_lines(tmp_path / "whole")


def test_a_finished_checkpoint_gives_its_result_again(tmp_path):
    def write():
        return minimal_hitting_sets(FAMILY, checkpoint=tmp_path / "state").write(tmp_path / "sets")

    first, text = write(), (tmp_path / "sets").read_bytes()
    assert figures(write()) == figures(first)
    assert (tmp_path / "sets").read_bytes() == text


def saved_work(state):
    return load_document(state, FORMAT)[1]["work"] if state.exists() else 0


@pytest.mark.parametrize("method", ["auto", "ct-ext"])
def test_killed_at_random_moments(tmp_path, cli, method):
    family = write_family(tmp_path / "family", random_family(50, 40, 0.4))
    state, out = tmp_path / "state", tmp_path / "sets"
    expected = cli("hitting-sets", family, "--out", tmp_path / "whole", "--json").json
    command = ["hitting-sets", family, "--out", out, "--checkpoint", state, "--json"]
    command += ["--method", method]
    moments = random.Random(method)
    for kill in range(5):
        before, calls = saved_work(state), moments.randrange(8000)
        with start_signalled(signal.SIGKILL, calls, *command, "--jobs", 1 + kill % 2) as process:
            assert process.wait() == -signal.SIGKILL
        assert saved_work(state) > before
    resumed = cli(*command).json
    assert resumed | {"search_seconds": 0} == expected | {"search_seconds": 0, "out": str(out)}
    assert sorted_lines(out) == sorted_lines(tmp_path / "whole")


def test_a_long_search_saves_as_it_goes(tmp_path, cli):
    endless, state = write_family(tmp_path / "family", random_family(300, 110, 0.2)), tmp_path / "s"
    command = ["hitting-sets", endless, "--checkpoint", state, "--json"]
    with start(*command) as process:
        try:
            wait_until(lambda: saved_work(state))
        finally:
            process.kill()
    before = saved_work(state)
    assert not cli(*command, "--time-limit", 0).json["complete"]
    assert saved_work(state) > before


@pytest.fixture
def state(tmp_path):
    path = tmp_path / "state.json"
    minimal_hitting_sets(FAMILY, checkpoint=path, time_limit=0).summary()
    return path


@pytest.mark.parametrize(
    ("family", "options", "cause"),
    [
        (FAMILY[1:], {}, "other data"),
        ([{f"x{item}" for item in row} for row in FAMILY], {}, "other data"),
        (FAMILY, {"max_size": 5}, "max_size was not given, and is now 5"),
        (FAMILY, {"method": "br"}, "method was auto, and is now br"),
    ],
)
def test_another_search_is_refused(state, family, options, cause):
    before = state.read_bytes()
    with pytest.raises(InputError, match=f"state.json.*{cause}"):
        minimal_hitting_sets(family, checkpoint=state, **options).summary()
    assert state.read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: text.replace('"work":', '"work":1'), "damaged"),
        (lambda text: text.replace('"version":2', '"version":3'), "newer"),
        (lambda text: "[]", "not a parsimon checkpoint"),
    ],
)
def test_a_damaged_checkpoint_is_refused(state, damage, cause):
    state.write_text(damage(state.read_text()))
    with pytest.raises(InputError, match=f"state.json.*{cause}"):
        minimal_hitting_sets(FAMILY, checkpoint=state).summary()


@pytest.mark.parametrize("change", [{"tasks": [[[999], []]]}, {"groups": [[0]]}, {"count": 5}])
def test_content_that_is_no_search_is_refused(state, change):
    _, content = load_document(state, FORMAT)
    content["parts"][0] |= change
    save_document(state, FORMAT, content)
    with pytest.raises(InputError, match="damaged"):
        minimal_hitting_sets(FAMILY, checkpoint=state).summary()


def test_changed_output_is_refused_and_left_alone(tmp_path):
    found = minimal_hitting_sets(FAMILY, checkpoint=tmp_path / "state", time_limit=0)
    found.write(tmp_path / "sets")
    changed = b"x" + (tmp_path / "sets").read_bytes()
    (tmp_path / "sets").write_bytes(changed)
    with pytest.raises(InputError, match="has changed"):
        found.write(tmp_path / "sets")
    assert (tmp_path / "sets").read_bytes() == changed


def test_a_checkpoint_of_version_1_opens(tmp_path, cli):
    state = shutil.copy(SAMPLES / "checkpoint-1.json", tmp_path)
    _, content = load_document(state, FORMAT)
    assert any(part["tasks"] and part["by_size"] for part in content["parts"])
    family = SAMPLES / "checkpoint-1-family.txt"
    resumed = cli("hitting-sets", family, "--checkpoint", state, "--json").json
    expected = cli("hitting-sets", family, "--json").json
    assert resumed | {"search_seconds": 0} == expected | {"search_seconds": 0}
