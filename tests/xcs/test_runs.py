"""The driver: watching a run, going on with it, and running many."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from parsimon import InputError, solve
from parsimon.storage.documents import SaveTimer, load_document, save_document
from parsimon.xcs.checkpoints import FORMAT
from parsimon.xcs.single_step.problems import ANY, named_problem

HOOK = "OOOOOO\nO..OFO\nO.OO.O\nO....O\nOOOOOO\n"
SAMPLE = Path(__file__).parent / "samples" / "checkpoint-1.json"
LONG = {"seed": 3, "stop_when_solved": False}
KINDS = [
    ("multiplexer:11", {"noise": 0.1}),
    ("function:sine", {"noise": 0.1, "population_size": 300}),
    ("function:sine", {"update": "nlms"}),
    ("maze:hook.txt", {"population_size": 200}),
]


@pytest.fixture(autouse=True)
def in_a_folder_with_a_maze(tmp_path, monkeypatch):
    (tmp_path / "hook.txt").write_text(HOOK)
    monkeypatch.chdir(tmp_path)


def found(run):
    return run.trials, run.solved_at, run.curve, run.population


@pytest.mark.parametrize(("problem", "options"), KINDS)
@pytest.mark.parametrize("stop", [1, 4000, 4321])
def test_a_resumed_run_is_the_unbroken_one(problem, options, stop):
    first = solve(problem, trials=stop, **options, **LONG)
    before, noise = found(first), options.get("noise", 0)
    second = solve(problem, trials=9000, noise=noise, stop_when_solved=False, resume=first)
    assert found(second) == found(solve(problem, trials=9000, **options, **LONG))
    assert found(first) == before


@pytest.mark.parametrize(("problem", "options"), KINDS)
@pytest.mark.parametrize("crash", [2000, 6000])
def test_a_checkpoint_outlives_a_crash_even_in_condensation(problem, options, crash, monkeypatch):
    def crashes(run):
        if run.trials >= crash:
            raise MemoryError

    monkeypatch.setattr(SaveTimer, "is_due", property(lambda timer: True))
    options = options | LONG | {"trials": 4500, "condense": 4000}
    with pytest.raises(MemoryError):
        solve(problem, checkpoint="run.json", callback=crashes, **options)
    whole, seen = found(solve(problem, **options)), []
    again = solve(
        problem, checkpoint="run.json", callback=lambda r: seen.append(r.trials), **options
    )
    assert found(again) == whole
    assert min(seen) > crash
    assert found(solve(problem, checkpoint="run.json", **options)) == whole


def test_an_agent_goes_on_from_its_checkpoint():
    options = {"checkpoint": "run.json", "random_steps": 100, "stop_when_solved": False}
    first = solve("gym:Blackjack-v1", trials=300, **options)
    second = solve("gym:Blackjack-v1", trials=300, **options)
    assert (second.trials, second.episodes) == (300, first.episodes)
    assert second.population == first.population != []


def test_the_stored_checkpoint_goes_on():
    Path("run.json").write_bytes(SAMPLE.read_bytes())
    run = solve("multiplexer:6", checkpoint="run.json", population_size=100, trials=3000, **LONG)
    assert (
        run.curve[0]._asdict()["rules"] == json.loads(SAMPLE.read_text())["content"]["curve"][0][2]
    )
    assert run.trials == 3000


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 4}, "seed was 3, and is now 4"),
        ({"noise": 0.1}, "the problem or its noise"),
        ({"crossover": "two-point"}, "crossover was uniform"),
        ({"condense": 5}, "condense was None"),
    ],
)
def test_the_checkpoint_of_another_run_is_refused_and_kept(change, message):
    solve("multiplexer:6", trials=100, checkpoint="run.json", **LONG)
    before = Path("run.json").read_bytes()
    with pytest.raises(InputError, match=message):
        solve("multiplexer:6", trials=100, checkpoint="run.json", **LONG | change)
    assert Path("run.json").read_bytes() == before


@pytest.mark.parametrize(("key", "value"), [("slots", -1), ("action", 2), ("votes", -1.0)])
def test_impossible_numbers_never_reach_a_kernel(key, value):
    solve("multiplexer:6", trials=100, checkpoint="run.json")
    _, content = load_document("run.json", FORMAT)
    content["learnt"][key][0] = value
    save_document("run.json", FORMAT, content)
    with pytest.raises(InputError, match="is damaged"):
        solve("multiplexer:6", checkpoint="run.json")


def test_a_run_goes_on_in_a_changed_problem_and_with_other_settings():
    first = solve("multiplexer:6", seed=0)
    second = solve("parity:3/6", resume=first, population_size=300)
    assert second.curve[: len(first.curve)] == first.curve
    assert second.solved_at == second.trials > first.trials
    assert second.curve[-1].numerosity == 300
    assert second.predict([[1, 1, 1, 0, 0, 0], [1, 1, 0, 1, 1, 1]]).tolist() == [1, 0]
    with pytest.raises(InputError, match="do not fit parity:7"):
        solve("parity:7", resume=first)
    with pytest.raises(InputError, match="counts from the start"):
        solve("multiplexer:6", resume=first, trials=10)


def test_a_callback_sees_each_check_changes_nothing_and_can_stop_the_run():
    seen = []

    def watch(run):
        seen.append((run.curve[-1].trials, sum(rule.numerosity for rule in run.population)))
        return run.trials >= 1500

    run = solve("multiplexer:11", every=300, callback=watch, **LONG)
    assert seen == [(point.trials, point.numerosity) for point in run.curve]
    assert [trials for trials, _ in seen] == [300, 600, 900, 1200, 1500]
    assert run.population == solve("multiplexer:11", trials=1500, **LONG).population


@pytest.mark.parametrize("name", ["multiplexer:6", "parity:3/5", "count-ones:4", "count-ones:5"])
def test_the_optimal_rules_are_the_most_general_accurate_ones(name):
    problem = named_problem(name)
    states, rewards = problem.draw(np.random.default_rng(0), 2000)

    def is_accurate(condition):
        return np.ptp(rewards[((condition == ANY) | (states == condition)).all(axis=1), 0]) == 0

    for condition in problem.optimal:
        assert is_accurate(condition)
        for place in np.flatnonzero(condition != ANY):
            assert not is_accurate(np.where(np.arange(len(condition)) == place, ANY, condition))
    assert ((problem.optimal == ANY) | (states[:, None] == problem.optimal)).all(2).any(1).all()


@pytest.mark.parametrize("trials", [600, 10_000])
def test_the_curve_describes_the_listed_population(trials):
    run = solve("multiplexer:6", trials=trials, **LONG)
    point, rules = run.curve[-1], run.population
    optimal = {"".join("01#"[each] for each in row) for row in run.task.optimal}
    hashes = sum(rule.condition.count("#") * rule.numerosity for rule in rules)
    assert (point.rules, point.optimal) == (
        len(rules),
        sum(e.condition in optimal for e in rules) / 16,
    )
    assert point.generality == pytest.approx(hashes / 6 / point.numerosity)
    assert (point.system_error < 0.02) == (trials > 600)
    assert all(rule.time_stamp <= trials and rule.niche_size >= 1 for rule in rules)


def test_many_runs_are_those_of_their_seeds_and_the_band_is_students():
    schemes = ["tournament", "roulette"]
    several = solve("multiplexer:6", trials=2000, runs=3, seed=5, selection=schemes, n_jobs=1)
    for variant, scheme in zip(several.variants, schemes, strict=True):
        options = {"trials": 2000, "selection": scheme, "stop_when_solved": False}
        alone = [solve("multiplexer:6", seed=seed, **options) for seed in (5, 6, 7)]
        assert [run.curve for run in variant.runs] == [run.curve for run in alone]
        rules, point = [run.curve[0].rules for run in alone], variant.curve[0]
        band = stats.t.interval(0.95, 2, np.mean(rules), stats.sem(rules))
        assert (point["rules_low"], point["rules_high"]) == pytest.approx(band)
    assert len(several.rows()) == 12


def test_workers_get_the_maze_of_the_callers_folder(tmp_path, monkeypatch):
    options = {"episodes": 20, "runs": 2}
    solve("maze:hook.txt", n_jobs=2, **options)  # its workers stay, and so does their folder
    (tmp_path / "other").mkdir()
    monkeypatch.chdir(tmp_path / "other")
    Path("hook.txt").write_text("OOOOO\nO..FO\nOOOOO\n")
    apart, here = (solve("maze:hook.txt", n_jobs=jobs, **options).rows() for jobs in (2, 1))
    assert apart == here


def test_the_command_compares_values_on_several_cores(cli):
    command = "solve maze:hook.txt --episodes 20 --runs 2 --set discount=0.7,0.9 --checkpoint kept"
    result = cli(*command.split(), "--jobs", 2, "--json", "--out", "a.csv", "--plot", "a.svg").json
    assert [each["values"] for each in result["variants"]] == [{"discount": 0.7}, {"discount": 0.9}]
    rows = list(csv.DictReader(Path("a.csv").read_text().splitlines()))
    assert [float(row["system_error"]) for row in rows] == [
        point["system_error"] for run in result["runs"] for point in run["curve"]
    ]
    assert "discount=0.9" in Path("a.svg").read_text()
    assert len(list(Path("kept").iterdir())) == 4
    assert cli(*command.split(), "--jobs", 1, "--json").json == result
    assert "median solved_at" in cli(*command.split(), "--jobs", 1).out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runs": 0}, "runs must be"),
        ({"runs": 2, "callback": print}, "take one run"),
        ({"selection": []}, "must not be empty"),
        ({"crossover": ["uniform", "three-point"]}, "one-point, two-point"),
        ({"callback": 3}, "function of the run"),
        ({"resume": "run.json"}, "pass checkpoint"),
        ({"every": 0}, "every must be"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        solve("multiplexer:6", **options)
