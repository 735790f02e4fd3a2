"""The cache has a size limit, mends itself, and holds programs only where others cannot write."""

import os
import stat
import subprocess
import sys
import time

import pytest

from amrjax.runtime import cache_limit
from amrjax.runtime.cache import cache_dir
from amrjax.runtime.private_folders import private_cache_dir


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("AMRJAX_CACHE", str(tmp_path / "above" / "cache"))
    return tmp_path / "above" / "cache"


def add(name, days_ago):
    (path := cache_dir("") / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(bytes(100_000))
    for own in (path, path.parent):
        os.utime(own, (time.time() - days_ago * 86_400,) * 2)
    return path


def test_the_least_recently_used_go_first_but_never_todays_or_a_users_own(monkeypatch, cache):
    names = ["downloads/thesis.pdf", f"prepared/{'a' * 24}/000.npz", f"parses/{'b' * 24}"]
    paths = [add(*x) for x in zip([*names, f"traced/{'c' * 24}"], [9, 8, 7, 0.5], strict=True)]
    for gigabytes, kept in [("0.0002", [1, 0, 1, 1]), ("0", [1, 0, 0, 1])]:
        monkeypatch.setenv("AMRJAX_CACHE_GB", gigabytes)
        cache_limit.trim_now_and_then()
        assert [x.exists() for x in paths] == kept
        (cache / "trimmed").unlink()


def test_one_command_shows_and_clears_it(run, monkeypatch):
    paths = [add(x, 0) for x in ("parses/notes.txt", f"parses/{'b' * 24}", f"traced/{'c' * 24}")]
    assert "parses 1 0.1" in " ".join(run("cache").out.split())
    assert "parses 0 0.0" in " ".join(run("cache", "--clear", "parses").out.split())
    assert [x.exists() for x in paths] == [True, False, True]
    assert not run("cache", "--clear").failed and [x.exists() for x in paths] == [1, 0, 0]
    assert "is not one of compiled" in run("cache", "--clear", "..").err
    monkeypatch.setenv("AMRJAX_CACHE_GB", "10GB")
    assert "AMRJAX_CACHE_GB is '10GB'" in run("cache").err


@pytest.mark.parametrize("exposed", ["above", "above/cache", "above/cache/compiled"])
def test_programs_are_not_kept_where_others_can_write(cache, tmp_path, caplog, exposed):
    assert private_cache_dir("compiled") == cache / "compiled"
    assert stat.S_IMODE((tmp_path / exposed).stat().st_mode) == 0o700
    (tmp_path / exposed).chmod(0o777)
    assert private_cache_dir("compiled") is None
    assert f"others can write to {tmp_path / exposed}," in caplog.text


def test_nor_in_another_users_folder(monkeypatch):
    assert private_cache_dir("compiled")
    other = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: other)
    assert private_cache_dir("compiled") is None


def test_a_damaged_compiled_program_is_made_again(cache):
    program = (
        "import jax\nfrom amrjax.runtime.compilation import enable_compilation_cache as enable\n"
        "enable()\njax.config.update('jax_persistent_cache_min_compile_time_secs', 0)\n"
        "print(jax.jit(lambda x: x + 1)(1), jax.jit(lambda x: x * 3)(1))"
    )
    env = {k: v for k, v in os.environ.items() if k != "JAX_COMPILATION_CACHE_DIR"}

    def output():
        command = [sys.executable, "-W", "error::UserWarning", "-c", program]
        return subprocess.check_output(command, env=env)

    assert output() == b"2 3\n"
    cut, overwritten = cache.glob("compiled/*-cache")
    assert {x.path for x in cache_limit.list_entries()} == {cut, overwritten}
    cut.write_bytes(cut.read_bytes()[:100])
    overwritten.write_bytes(bytes(100))
    assert output() == b"2 3\n" and min(x.stat().st_size for x in (cut, overwritten)) > 100
