import re

from parsimon import solve

RUN = ("solve", "function:crossed-ridge", "--trials", 4000)


def test_json_holds_the_run_that_python_makes(cli):
    found = cli(*RUN, "--set", "update=nlms", "--condense", 1000, "--json").json
    same = solve("function:crossed-ridge", trials=4000, update="nlms", condense=1000, seed=0)
    assert (found["mae"], found["rules"]) == (same.mae, len(same.population))
    assert [point["trials"] for point in found["curve"]] == [2000, 4000, 5000]
    assert (found["settings"]["update"], found["complete"]) == ("nlms", True)


def test_the_rules_are_printed_and_drawn(cli, tmp_path):
    outcome = cli(*RUN, "--plot", tmp_path / "run.svg")
    [error] = re.findall(r"mean absolute error of (\S+)\.$", outcome.out, re.MULTILINE)
    assert len(re.findall(r"× x [+-] [\d.]+ × y", outcome.out)) == 8
    drawn = (tmp_path / "run.svg").read_text()
    assert f"mean absolute error {error}" in drawn
    assert "most copied rules" in drawn
