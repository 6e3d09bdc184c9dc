"""Measure how far the takeover models hold on the real operators, as docs/takeover.md reports."""

from dataclasses import replace

import numpy as np

from parsimon.takeover import chain, paper, share
from parsimon.takeover.contest import DEFAULT_GOAL, Contest
from parsimon.takeover.experiment import Experiment

OVERLAPPING = (
    Contest("roulette", rho=0.01),
    Contest("roulette", rho=0.2),
    Contest("tournament", rho=0.01, s=3),
    Contest("tournament", rho=0.01, s=9),
    Contest("tournament", rho=0.2, s=9),
)

RISKY = (
    Contest("roulette", n=200, p0=0.05, rho=0.9),
    Contest("tournament", n=300, rho=0.5),
    Contest("tournament", n=300, rho=0.9),
    Contest("tournament", n=300, rho=0.99),
    Contest("roulette", n=200, rho=0.9, rho_m=0.9, corrected=True),
    Contest("roulette", n=300, rho=0.2, niches=2),
    Contest("tournament", n=1000, s=6, niches=4),
)


def describe(contest: Contest) -> str:
    return (
        f"{contest.scheme:<16} n {contest.n:<5} P0 {contest.p0:<5g} ρ {contest.rho:<5g} "
        f"ρm {contest.rho_m:<4g} m {contest.niches:<3}"
    )


def gap(curve: paper.Curve) -> float:
    return float(np.abs(curve.simulation.mean - curve.paper).max())


def gap_by_all_offspring(curve: paper.Curve) -> float:
    """The same, should the paper's time count the offspring of all niches."""
    contest, simulation, _ = curve
    settings = {"n": contest.n, "p0": simulation.model[0], "rho": contest.rho, "s": contest.s}
    theory = share(simulation.offspring * contest.niches, contest.selection, **settings)
    return float(np.abs(simulation.mean - theory).max())


def report_figures() -> None:
    print("The largest gap to the paper's model and to ours, and the runs that lost a best rule")
    for figure in paper.FIGURES:
        for curves in paper.reproduce(figure, Experiment.traces):
            for curve in curves:
                print(
                    f"  figure {figure.number}  {describe(curve.contest)} {gap(curve):.3f}  "
                    f"{curve.simulation.largest_gap:.3f}  {curve.simulation.lost[-1]:.0%}"
                )


def report_overlap() -> None:
    print("Best rules kept, and the largest gap to the paper's model (time per niche / in all)")
    for scheme in OVERLAPPING:
        for niches in (2, 4, 8, 16):
            contest = replace(scheme, niches=niches)
            line = f"  {describe(contest)}"
            for deletion in ("uniform", "vote"):
                curve = paper.curve(Experiment(contest, offspring=30_000, deletion=deletion))
                kept = curve.simulation.kept[-1] / niches
                line += (
                    f"  {deletion} {kept:4.0%} {gap(curve):.2f}/{gap_by_all_offspring(curve):.2f}"
                )
            print(line)


def report_risks() -> None:
    print("The risk of losing a best rule: by the chain, and in 2,000 runs")
    for contest in RISKY:
        experiment = Experiment(contest, runs=2000)
        lost = experiment.summary(experiment.traces()).lost[-1]
        print(f"  {describe(contest)} {chain.risk_of_loss(contest, DEFAULT_GOAL):6.1%} {lost:6.1%}")


if __name__ == "__main__":
    report_figures()
    report_overlap()
    report_risks()
