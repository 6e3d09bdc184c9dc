import os
import sys
import time

import pytest
from joblib import cpu_count

from parsimon.cli.compiling import cache_fault
from parsimon.jit.compiler.cache import cache_folder
from tests.jit.small_package import SmallPackage

ALL = ["add_sets", "search", "width"]


@pytest.fixture
def package(tmp_path):
    return SmallPackage(tmp_path)


def test_a_second_process_compiles_nothing_and_an_upgrade_what_it_changes(package):
    assert package.run() == ALL
    assert package.readied_compiler
    assert package.run() == []
    assert not package.readied_compiler

    package.edit("toy/places.py", "BUNDLES, SETS", "SETS, BUNDLES")  # two imports from `search`
    package.edit("toy/records.py", "low high", "high low")  # which `width` does not import
    assert package.run() == ALL


def test_installations_that_share_a_cache_keep_each_others_kernels(package, tmp_path):
    package.run()
    other = SmallPackage(tmp_path / "elsewhere")
    other.cache = package.cache
    assert other.run() == []
    other.edit("toy/places.py", "BUNDLES, SETS", "SETS, BUNDLES")
    assert other.run() == ["add_sets", "search"]
    assert package.run() == []


def test_damaged_entries_are_compiled_again_and_those_long_unused_go(package):
    package.run()
    (emptied,), (cut,), (changed,) = (package.entries(f"{name}*") for name in ALL)
    emptied.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:-100])
    changed.write_bytes(changed.read_bytes().replace(b"width", b"wodth"))
    assert package.run() == ALL

    for entry in package.entries():
        os.utime(entry.parent, (0, time.time() - 31 * 24 * 3600))
    package.run()
    os.utime(changed.parent, (0, time.time() - 31 * 24 * 3600))
    package.edit("toy/outer.py", "433", "430 + 3")
    (package.source / "toy/other.py").rename(package.source / "toy/moved.py")
    package.edit("toy/warm_up.py", "toy.other", "toy.moved")
    assert package.run() == ["search", "width"]  # `add_sets` is linked from its mended entry
    assert not changed.parent.exists()


def test_kernels_compile_where_no_cache_can_be_written_and_numba_is_switched_off(package):
    package.cache.touch()  # a file where the folder would go stops even root
    assert package.run(cores=2, NUMBA_DISABLE_JIT="1") == ALL


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have other folders")
def test_a_user_without_a_home_is_told_where_to_keep_kernels(monkeypatch):
    for name in ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    assert "no home folder. Set NUMBA_CACHE_DIR" in cache_fault()


@pytest.mark.skipif(cpu_count() < 2, reason="needs two cores")
def test_other_processes_compile_and_a_failed_one_is_no_loss(package):
    failing = "def measure():\n    assert __import__('sys').argv == ['-c']"
    package.edit("toy/warm_up.py", "def measure():", failing)
    assert package.run(cores=2) == ["width"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have other folders")
def test_the_cache_is_in_the_users_folder_by_default(monkeypatch, tmp_path):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cache_folder() == tmp_path / "parsimon"
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("NUMBA_CACHE_DIR", "~/kept")  # as a Dockerfile leaves it
    assert cache_folder() == tmp_path / "kept/parsimon"
