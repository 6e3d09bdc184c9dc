"""The smallest or cheapest hitting set of each public covering instance, beside HiGHS alone.

Both start from the family in memory, on one thread, and times are CPU seconds.
Name instances to run only those.
"""

import statistics
import sys
import time

import highspy
import numpy as np

from benchmarks.environment import data_folder
from benchmarks.running import check, print_header, print_row
from parsimon.deadline import NEVER
from parsimon.io.families import Family, read_family
from parsimon.jit.bits import unpack
from parsimon.testors.selection.api import Search

OPTIMA = {
    "bremen_subgraph_100.hgr": 29,
    "bremen_subgraph_200.hgr": 57,
    "dfvs_rdn_300_600.hgr": 17,
    "vc_rdn_200_500.hgr": 112,
    "vc_rdn_1000_1000.hgr": 393,
    "scp42.txt": 512,
    "scp61.txt": 138,
    "scpa1.txt": 253,
    "scpb1.txt": 69,
}


def instance(name: str) -> Family:
    format = "or-library" if name.endswith(".txt") else None
    return read_family(data_folder() / "covers" / name, format=format)


def by_highs(family: Family) -> float:
    """HiGHS with its default settings."""
    highs, width = highspy.Highs(), len(family.items)
    highs.setOptionValue("output_flag", False)
    highs.resetGlobalScheduler(True)  # otherwise the number of threads cannot change
    highs.setOptionValue("threads", 1)
    costs = np.array(list(family.costs.values())) if family.costs else np.ones(width)
    highs.addCols(width, costs, np.zeros(width), np.ones(width), 0, [], [], [])
    highs.changeColsIntegrality(width, np.arange(width), np.ones(width, np.uint8))
    rows, columns = unpack(family.rows, width).nonzero()
    height = len(family.rows)
    matrix = len(rows), rows.searchsorted(np.arange(height)), columns, np.ones(len(rows))
    highs.addRows(height, np.ones(height), np.full(height, np.inf), *matrix)
    highs.run()
    return round(highs.getObjectiveValue())


def by_parsimon(family: Family, optimum: int) -> tuple[float, float]:
    """The seconds until the optimum was found, and until it was proven."""
    began, times = time.process_time(), []

    def note(_share: float, state: str) -> None:
        if state.startswith(f"best so far {optimum},"):
            times.append(time.process_time() - began)

    found = Search.of_family(family, 1, None, None, NEVER).run(note)
    check("parsimon", (found.best[0].cost, found.optimal), (optimum, True))
    times.append(time.process_time() - began)
    return times[0], times[-1]


def main() -> None:
    by_parsimon(instance("scp42.txt"), OPTIMA["scp42.txt"])  # loads the kernels
    print_header("Instance", "Sets × items", "Optimum", "HiGHS", "Found", "Proven", "Ratio")
    ratios = []
    for name in sys.argv[1:] or OPTIMA:
        family, began = instance(name), time.process_time()
        check("HiGHS", by_highs(family), OPTIMA[name])
        times = time.process_time() - began, *by_parsimon(family, OPTIMA[name])
        ratios.append(times[0] / times[-1])
        shape, shown = f"{len(family.rows):,} × {len(family.items):,}", map("{:.3g}".format, times)
        print_row(name.split(".")[0], shape, OPTIMA[name], *shown, f"{ratios[-1]:.1f}")
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
