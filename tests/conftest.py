import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of public tables, matrices and reference values."""
    if "PARSIMON_DATA" not in os.environ:
        pytest.skip("PARSIMON_DATA does not name the folder of public data")
    return Path(os.environ["PARSIMON_DATA"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def _short_estimates():
    """Every search that a limit ends makes an estimate. A fortieth of the work shows as much."""
    from parsimon.testors.sampling import estimator

    estimator._WORK_OF_A_SECOND //= 40


@pytest.fixture
def tmp_path(tmp_path_factory):
    """Messages name files. With the test's name in their path, a `match` could find that."""
    return tmp_path_factory.mktemp("t")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the program in this process: `cli("testors", path, "--json").json`."""
    from parsimon.cli.app import main

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Outcome(ended.value.code, *capsys.readouterr())

    return run
