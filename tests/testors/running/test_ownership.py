"""One run owns a checkpoint and its output, and what it has done outlives it."""

import json
import os
import shutil
import signal
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest

from parsimon import InputError, minimal_hitting_sets, typical_testors
from parsimon.storage.documents import load_document, save_document
from parsimon.testors.running.checkpoint import FORMAT
from tests.programs import sorted_lines
from tests.testors.matrices import random_family, write_family
from tests.testors.running.signalled import start_signalled
from tests.testors.tables import planted

SAMPLES = Path(__file__).parent / "samples"


def ctrl_c_after(calls):
    counter = count(1)

    def progress(share, words):
        if next(counter) > calls:
            raise KeyboardInterrupt

    return progress


def test_a_second_run_is_refused_and_sigterm_saves_the_first(cli, tmp_path):
    family = write_family(tmp_path / "family", random_family(60, 48, 0.4))
    state, out = tmp_path / "state", tmp_path / "sets"
    command = ["hitting-sets", family, "--out", out, "--checkpoint", state]
    with start_signalled(signal.SIGSTOP, 0, *command, "--jobs", 1, "--json") as first:
        assert os.WIFSTOPPED(os.waitpid(first.pid, os.WUNTRACED)[1])
        others = [command, [*command[:-1], tmp_path / "other"], command[:-2]]
        refusals = [cli(*each) for each in others]
        first.send_signal(signal.SIGTERM)
        first.send_signal(signal.SIGCONT)
        partial = json.loads(first.communicate()[0])
    assert [(each.status, "Another run is using" in each.err) for each in refusals] == [
        (2, True)
    ] * 3
    assert (first.returncode, partial["complete"]) == (130, False)
    assert partial["count"] == len(sorted_lines(out)) - 1 > 0  # and the line that says so
    assert {path.name for path in tmp_path.iterdir()} == {"family", "state", "sets"}
    whole = cli(*command, "--json").json
    assert (
        whole["count"] == len(set(sorted_lines(out))) == cli(*command[:2], "--json").json["count"]
    )


def test_a_finished_file_that_cannot_be_renamed_is_kept(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(InputError, match="The finished file is") as refusal:
        minimal_hitting_sets([{"a", "b"}]).write(tmp_path / "sets")
    [kept] = tmp_path.iterdir()
    assert str(kept) in str(refusal.value)
    assert sorted_lines(kept) == [b"a", b"b"]


def test_a_shortest_set_that_names_no_column_is_refused(tmp_path):
    family, state = random_family(20, 12, 0.4), tmp_path / "state"
    minimal_hitting_sets(family, checkpoint=state).summary()
    _, content = load_document(state, FORMAT)
    content["parts"][0]["shortest"] = [[999]]
    save_document(state, FORMAT, content)
    with pytest.raises(InputError, match="damaged"):
        minimal_hitting_sets(family, checkpoint=state).summary()


def test_a_checkpoint_keeps_the_work_on_the_matrix(tmp_path, refining):
    """Each run is interrupted early, so they end only if each goes on from the last."""
    table, state = planted(300, 10), tmp_path / "state"
    for runs in range(300):
        found = typical_testors(*table, checkpoint=state, n_jobs=1, progress=ctrl_c_after(1))
        with suppress(KeyboardInterrupt):
            found.summary()
            assert runs > 3
            break
    else:
        pytest.fail("the matrix does not advance")
    resumed = typical_testors(*table, checkpoint=state)
    assert resumed.summary().by_size == typical_testors(*table).summary().by_size


def test_a_checkpoint_of_version_2_with_half_a_matrix_opens(tmp_path, cli):
    state = shutil.copy(SAMPLES / "checkpoint-2.json", tmp_path)
    version, content = load_document(state, FORMAT)
    assert version == 2
    assert content["matrix"]["rows"] and content["matrix"]["refinement"]["batches"]
    assert cli("testors", "sklearn:wine", "--checkpoint", state, "--json").json["count"] == 433


def test_a_family_too_large_for_a_matrix_is_refused_at_once():
    with pytest.raises(InputError, match="limit"):
        minimal_hitting_sets([{at, -at} for at in range(1, 60_001)]).count()
