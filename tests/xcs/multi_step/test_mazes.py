import numpy as np
import pytest

from parsimon import InputError, solve
from parsimon.xcs.multi_step.maze import Maze

HOOK = "OOOOOO\nO..OFO\nO.OO.O\nO....O\nOOOOOO\n"
OPTIMA = {"woods1": 1.6875, "woods2": 1.6875, "maze4": 3.5, "maze5": 4.6111, "maze6": 5.1944}


@pytest.fixture
def hook(tmp_path):
    (tmp_path / "hook.txt").write_text(HOOK)
    return f"maze:{tmp_path / 'hook.txt'}"


def published(data, name):
    return next(each for each in (data / "mazes").iterdir() if each.stem.lower() == name)


@pytest.mark.parametrize("name", [*OPTIMA, "woods14"])
def test_the_published_mazes_are_solved_with_default_settings(data, name):
    solution = solve(f"maze:{published(data, name)}", seed=0)
    assert solution.optimum == pytest.approx(OPTIMA.get(name, 9.5), abs=1e-4)
    assert solution.solved_at
    assert solution.mean_steps <= 1.05 * solution.optimum


@pytest.mark.parametrize("selection", ["tournament", "roulette"])
def test_either_scheme_finds_the_shortest_paths_and_a_seed_fixes_the_run(hook, selection):
    first, second = (solve(hook, seed=1, selection=selection) for _ in range(2))
    assert first.mean_steps == first.optimum == (5 + 5 + 4 + 1 + 4 + 3 + 2 + 2) / 8
    assert (first.population, first.curve) == (second.population, second.curve)


def test_an_episode_that_is_cut_short_is_not_taken_for_the_end_of_the_task(hook):
    solution = solve(hook, seed=0, max_steps=1, episodes=6000, stop_when_solved=False)
    assert solution.maze.steps_under(solution.policy).tolist() == solution.maze.distances.tolist()


def test_a_start_that_never_reaches_food_is_told_and_is_no_shortcut(hook):
    run = solve(hook, seed=0, max_steps=1, episodes=10)
    assert (run.solved_at, run.mean_steps > 100) == (None, True)
    assert "never reach food" in run.notices[0]


def test_condensing_leaves_fewer_rules_and_the_same_paths(hook):
    full, few = (solve(hook, seed=0, condense=steps) for steps in (0, 500_000))
    assert len(few.population) < len(full.population)
    assert few.mean_steps == few.optimum


def test_edges_wrap_round_and_sensors_run_clockwise_from_north():
    maze = Maze("F.O\nOOO\nO.O", "wrapped")
    assert maze.distances.tolist() == [1, 1]
    assert "".join(map(str, maze.sensors[0])) == "0010101010101110"


@pytest.mark.parametrize(
    "text",
    [HOOK.lower(), HOOK.replace("\n", "\r\n\r\n"), " ".join(HOOK), HOOK.replace("O", "#")],
    ids=["small letters", "blank lines", "spaces", "hashes"],
)
def test_other_spellings_give_the_same_grid(text):
    assert np.array_equal(Maze(text, "m").grid, Maze(HOOK, "m").grid)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("..F\n..", "ragged: line 2 has 2 squares"),
        ("...\nOOO", "has no food"),
        ("OOOOO\nO.OFO\nOOOOO", "no path leads to food from 1 cell, such as row 2, column 2"),
        ("FO", "no empty cell"),
        ("..X\n..F", "'X' in line 1, column 3"),
        ("", "is empty"),
        ("." * 10_000 + "F", "too large"),
    ],
    ids=lambda each: each[:12],
)
def test_a_bad_grid_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        Maze(text, "m")


def test_cells_that_look_alike_but_need_different_moves_get_a_notice():
    assert Maze(HOOK, "m").notices() == []
    [notice] = Maze("OOOOOOOOO\nO...F...O\nOOOOOOOOO", "m").notices()
    assert "row 2, column 3 and row 2, column 7" in notice


def test_the_command_reports_and_draws(cli, hook, tmp_path):
    result = cli("solve", hook, "--plot", tmp_path / "maze.svg", "--json").json
    assert (result["mean_steps"], result["optimum"], result["complete"]) == (3.25, 3.25, True)
    assert result["policy"][2] == "O↘OO↑O"
    assert "Mean steps to food" in (tmp_path / "maze.svg").read_text()
    assert "Mean steps to food: 3.25. The optimum is 3.25." in cli("solve", hook).out
    assert cli("solve", hook, "--trials", 50, "--json").json["trials"] == 50
