"""A real scheduler and real worker processes, on loopback."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

from parsimon import InputError, minimal_hitting_sets, typical_testors
from parsimon.testors.matrix.basic_matrix import basic_matrix
from parsimon.testors.running import cluster
from parsimon.testors.running.workers import Workers
from tests.programs import free_port, sorted_lines, start, wait_until
from tests.testors.matrices import random_family, write_family
from tests.testors.tables import encoded, planted

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.xdist_group("cluster")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def dask(*arguments):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with start(*arguments, *LOOPBACK, program=[sys.executable, "-m", "dask"], **quiet) as process:
        try:
            yield process
        finally:
            process.kill()


def worker(client, *options):
    return dask("worker", client.scheduler.address, "--nthreads", 1, "--no-nanny", *options)


DIES_IN_ITS_FIFTH_JOB = """
import os, signal
from distributed import WorkerPlugin

class Doom(WorkerPlugin):
    jobs = 0

    def transition(self, key, start, finish, **_):
        self.jobs += finish == "executing" and key.startswith("run_job")
        if self.jobs == 5:
            os.kill(os.getpid(), signal.SIGKILL)

async def dask_setup(worker):
    await worker.plugin_add(Doom())
"""


@pytest.fixture(scope="module")
def client():
    port = free_port()
    with (
        dask("scheduler", "--port", port),
        distributed.Client(f"tcp://127.0.0.1:{port}", timeout=120, set_as_default=False) as client,
    ):
        yield client


def test_the_matrix_and_the_search_run_on_the_cluster(client):
    cells = np.random.default_rng(0).integers(0, 3, (1500, 20))
    labels = np.arange(1500) % 3
    expected = typical_testors(cells, labels).summary()
    with worker(client), distributed.get_task_stream(client) as stream:
        summary = typical_testors(cells, labels, client=client).summary()
    assert vars(summary) | {"search_seconds": 0} == vars(expected) | {"search_seconds": 0}
    assert {"_sweep_span", "run_job"} <= {task["key"].split("-")[0] for task in stream.data}


@pytest.mark.parametrize("to_folder", [False, True])
def test_a_lost_worker_changes_nothing(client, tmp_path, monkeypatch, to_folder):
    monkeypatch.setattr(Workers, "budget", lambda *_: 500_000)  # many jobs, on a small family
    family = random_family(50, 40, 0.4)
    expected = minimal_hitting_sets(family).write(tmp_path / "whole")
    found, out = minimal_hitting_sets(family, client=client), tmp_path / "sets"
    (tmp_path / "doom.py").write_text(DIES_IN_ITS_FIFTH_JOB)
    with (
        ThreadPoolExecutor(1) as thread,
        worker(client, "--preload", tmp_path / "doom.py") as doomed,
    ):
        searching = thread.submit(found.write_parts if to_folder else found.write, out)
        wait_until(lambda: doomed.poll() is not None or searching.done())
        assert doomed.poll() == -signal.SIGKILL
        with worker(client):
            summary = searching.result()
    assert vars(summary) | {"search_seconds": 0} == vars(expected) | {"search_seconds": 0}
    written = out.glob("part-*.txt") if to_folder else [out]
    assert sorted_lines(*written) == sorted_lines(tmp_path / "whole")


def test_commands_reach_a_scheduler(client, cli, tmp_path):
    family = write_family(tmp_path / "family", random_family(40, 36, 0.35))
    address = client.scheduler.address
    with worker(client):
        remote = cli("hitting-sets", family, "--json", "--scheduler", address).json
        assert cli("takeover", "simulate", "--json", "--scheduler", address).json["runs"] > 1
    assert remote["by_size"] == cli("hitting-sets", family, "--json").json["by_size"]


def test_an_unreachable_scheduler_is_named(cli, tmp_path):
    family, address = write_family(tmp_path / "family", [{1}]), f"tcp://127.0.0.1:{free_port()}"
    outcome = cli("hitting-sets", family, "--scheduler", address)
    assert outcome.status == 2
    assert f"Cannot reach a Dask scheduler at {address}" in outcome.err


def test_refinement_runs_on_the_cluster(client):
    table = encoded(*planted(3000, 10))
    with worker(client), distributed.get_task_stream(client) as stream:
        refined = basic_matrix(table, refine=True, client=client)
    assert np.array_equal(refined.rows, basic_matrix(table, refine=False).rows)
    assert stream.data


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        ("import parsimon; parsimon.__version__ = '0.0.1'", "has parsimon 0.0.1"),
        ("import sys; sys.modules['parsimon'] = None", "cannot import parsimon"),
    ],
)
def test_a_worker_without_this_version_is_refused(client, tmp_path, spoil, message):
    (tmp_path / "spoil.py").write_text(spoil)
    with (
        worker(client, "--preload", tmp_path / "spoil.py"),
        pytest.raises(InputError, match=message),
    ):
        minimal_hitting_sets(random_family(40, 36, 0.35), client=client).count()


def test_a_cluster_without_workers_is_not_awaited_for_ever(client, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_FOR_A_WORKER", 1)
    wait_until(lambda: not client.nthreads())
    with pytest.raises(InputError, match="has had no workers"):
        minimal_hitting_sets(random_family(40, 36, 0.35), client=client).count()
