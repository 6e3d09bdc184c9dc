"""A real scheduler and real worker processes, on loopback."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import numpy as np
import pytest

from parsimon import minimal_hitting_sets, typical_testors
from tests.programs import free_port, sorted_lines, start, wait_until
from tests.testors.matrices import random_family, write_family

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


def worker(address):
    return dask("worker", address, "--nthreads", 1, "--no-nanny")


@pytest.fixture(scope="module")
def client():
    port = free_port()
    with ExitStack() as stack:
        stack.enter_context(dask("scheduler", "--port", port))
        stack.enter_context(worker(f"tcp://127.0.0.1:{port}"))
        connected = distributed.Client(f"tcp://127.0.0.1:{port}", timeout=120, set_as_default=False)
        stack.enter_context(connected).wait_for_workers(1, timeout=120)
        yield connected


def test_the_matrix_and_the_search_run_on_the_cluster(client):
    cells = np.random.default_rng(0).integers(0, 3, (1500, 20))
    labels = np.arange(1500) % 3
    expected = typical_testors(cells, labels).summary()
    with distributed.get_task_stream(client) as stream:
        summary = typical_testors(cells, labels, client=client).summary()
    assert vars(summary) | {"search_seconds": 0} == vars(expected) | {"search_seconds": 0}
    assert {"_sweep_span", "run_job"} <= {task["key"].split("-")[0] for task in stream.data}


@pytest.mark.parametrize("to_folder", [False, True])
def test_a_lost_worker_changes_nothing(client, tmp_path, to_folder):
    family = random_family(60, 46, 0.4)
    expected = minimal_hitting_sets(family).write(tmp_path / "whole")
    (steady,) = client.nthreads()
    with worker(client.scheduler.address) as doomed:
        client.wait_for_workers(2, timeout=120)

        def kill_when_busy():
            wait_until(
                lambda: any(jobs for at, jobs in client.processing().items() if at != steady)
            )
            doomed.kill()

        with ThreadPoolExecutor(1) as watcher:
            killed = watcher.submit(kill_when_busy)
            found, out = minimal_hitting_sets(family, client=client), tmp_path / "sets"
            summary = found.write_parts(out) if to_folder else found.write(out)
            killed.result()
    wait_until(lambda: len(client.nthreads()) == 1)
    assert vars(summary) | {"search_seconds": 0} == vars(expected) | {"search_seconds": 0}
    written = out.glob("part-*.txt") if to_folder else [out]
    assert sorted_lines(*written) == sorted_lines(tmp_path / "whole")


def test_the_command_line_reaches_a_scheduler(client, cli, tmp_path):
    family = write_family(tmp_path / "family", random_family(40, 36, 0.35))
    remote = cli("hitting-sets", family, "--json", "--scheduler", client.scheduler.address).json
    assert remote["by_size"] == cli("hitting-sets", family, "--json").json["by_size"]


def test_an_unreachable_scheduler_is_named(cli, tmp_path):
    family, address = write_family(tmp_path / "family", [{1}]), f"tcp://127.0.0.1:{free_port()}"
    outcome = cli("hitting-sets", family, "--scheduler", address)
    assert outcome.status == 2
    assert f"Cannot reach a Dask scheduler at {address}" in outcome.err
