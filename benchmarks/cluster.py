"""One and two Dask workers on this machine, and a projection to many from their jobs."""

import statistics
import time
from typing import Any, NamedTuple

from distributed import Client, LocalCluster, get_task_stream

from benchmarks.environment import data_folder
from benchmarks.known_counts import MATRICES
from benchmarks.running import check, print_header, print_row
from parsimon import minimal_hitting_sets
from parsimon.cli.progress import duration
from parsimon.io.families import read_family
from parsimon.testors.parts import make_parts, plan_parts
from parsimon.testors.problem import whole_task
from parsimon.testors.running.jobs import JobSpec, run_job
from parsimon.testors.running.workers import Workers, start_workers

NAME = "random-100x100-p50"
REPEATS = 10


class Costs(NamedTuple):
    unit: float
    """Seconds for a unit of work."""
    dispatch: float
    """Seconds that the client and the scheduler spend on a job, one job after another."""
    round_trip: float


def timed_counts(client: Client, family: Any) -> tuple[float, list[float]]:
    """The best `search_seconds`, and the lengths of the jobs of one run."""
    times = []
    for _ in range(REPEATS):
        summary = minimal_hitting_sets(family, client=client).summary(details=False)
        check("the cluster", summary.count, MATRICES[NAME])
        times.append(summary.search_seconds)
    with get_task_stream(client) as stream:
        minimal_hitting_sets(family, client=client).count()
    steps = [step for task in stream.data for step in task["startstops"]]
    return min(times), [
        each["stop"] - each["start"] for each in steps if each["action"] == "compute"
    ]


def measure_costs(workers: Workers, family: Any) -> tuple[Costs, int]:
    """The costs, and the work of the whole search."""
    spec = JobSpec(make_parts(family.rows, plan_parts(family.rows, 1), None, 1))
    tasks = whole_task(spec.parts[0].problem)
    run_job(spec, 0, tasks, 1)
    started = time.perf_counter()
    work = run_job(spec, 0, tasks, 2**60).work
    unit, shared = (time.perf_counter() - started) / work, workers.share(spec)

    def empty_jobs(count: int) -> float:
        started = time.perf_counter()
        for job in [workers.executor.submit(run_job, shared, 0, tasks, 1) for _ in range(count)]:
            job.result()
        return (time.perf_counter() - started) / count

    return Costs(unit, empty_jobs(300), statistics.median(empty_jobs(1) for _ in range(20))), work


def projected(work: float, count: int, rule: Workers, costs: Costs) -> float:
    """Jobs go out in rounds, twice as many each round until every worker has one."""
    workers = Workers(rule.executor, lambda: 2 * count, rule.share, rule.least_work, rule.most_work)
    done, seconds, busy = 0, 0.0, 1
    while done < work:
        budget = workers.budget(done, 2 * busy)
        waiting = costs.round_trip if busy < count else 0  # later, a second job is always queued
        seconds += max(budget * costs.unit + waiting, busy * costs.dispatch)
        done, busy = done + busy * budget, min(2 * busy, count)
    return seconds


def main() -> None:
    family = read_family(data_folder() / f"matrices/{NAME}.dat")
    local = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, **local) as cluster, Client(cluster) as client:
        one, _ = timed_counts(client, family)
        cluster.scale(2)
        client.wait_for_workers(2)
        two, jobs = timed_counts(client, family)
        with start_workers(client=client) as workers:
            costs, work = measure_costs(workers, family)
    print(f"{NAME}: {one:.2f} s on one worker, {two:.2f} s on two ({one / two:.2f} times)")
    print(
        f"{len(jobs)} jobs, of {1000 * statistics.median(jobs):.0f} ms (median) to "
        f"{1000 * max(jobs):.0f} ms. The longest allowed would take "
        f"{workers.most_work * costs.unit:.1f} s. Dispatch costs {1000 * costs.dispatch:.1f} ms "
        f"a job, and a round trip {1000 * costs.round_trip:.1f} ms."
    )
    print("\nA projection, not a measurement:")
    print_header("Workers", NAME, "A search of one core-day", "Its speed-up")
    for count in (2, 16, 64, 256, 1000):
        short, long = (
            projected(each, count, workers, costs) for each in (work, 86_400 / costs.unit)
        )
        print_row(f"{count:,}", duration(short), duration(long), f"{86_400 / long:.0f}")


if __name__ == "__main__":
    main()
