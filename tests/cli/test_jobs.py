"""`--output` resumes, and Dask's workers write what one process does."""

import errno
import gzip
import json
import os
import shutil
import signal
import subprocess
import sys

import distributed
import pytest

import amrjax
from amrjax.jobs import outputs, workers
from amrjax.jobs.kinds import GenerateJob
from amrjax.pipelines.generator import Generator
from amrjax.runtime.cache import content_key
from amrjax.storage.manifest import find_model
from tests import corpus
from tests.jobs import signal_at

GRAPHS = [*corpus.GRAPHS, f"(a / and {' '.join(f':op{n} {n}' for n in range(1, 1_100))})"] * 2


@pytest.fixture
def job(generator, tmp_path, monkeypatch, run):
    """The flags of a job of several pieces, and what it writes in one run."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Generator, "piece_size", lambda *_: 3)
    monkeypatch.setattr(workers.Cluster, "piece_size", lambda *_: 3)
    (tmp_path / "in.amr").write_text("\n\n".join(GRAPHS), "utf-8")
    flags = ["generate", "--model", str(generator), "--input=in.amr", "--format=jsonl"]
    assert run(*flags, "--output=whole").failed
    whole = (tmp_path / "whole").read_text("utf-8")
    assert [json.loads(x)["id"] for x in whole.splitlines()] == [str(n + 1) for n in range(14)]
    return flags, whole


def count_answers(monkeypatch):
    answered, answer = [], Generator.answer
    monkeypatch.setattr(Generator, "answer", lambda x, y: answered.extend(y) or answer(x, y))
    return answered


def texts(content):
    return [json.loads(line)["text"] for line in content.splitlines()]


@pytest.mark.parametrize("pieces", [0, 2, 4])
@pytest.mark.parametrize("is_longest_first", [False, True])
def test_a_full_disk_loses_one_piece_at_most(
    job, run, tmp_path, monkeypatch, pieces, is_longest_first
):
    (flags, whole), write, calls = job, outputs.write_atomically, iter(range(99))
    if is_longest_first:  # Every record then waits for the last piece.
        (tmp_path / "in.amr").write_text("\n\n".join(GRAPHS[::-1]), "utf-8")
        run(*flags, "--output=reversed")
        whole = (tmp_path / "reversed").read_text("utf-8")

    def until_full(path, content):
        if next(calls) > pieces:
            raise OSError(errno.ENOSPC, "No space left on device", "out")
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(outputs, "write_atomically", until_full)
        assert "No space" in run(*flags, "--output=out").err
    answered = count_answers(monkeypatch)
    failed, out, err = run(*flags, "--output=out")
    assert (tmp_path / "out").read_text("utf-8") == whole and not out
    assert failed and "without an answer: 2 of 14" in err and len(answered) <= 14 - 3 * pieces


@pytest.mark.parametrize("name", ["out", "out.gz"])
def test_a_record_that_was_half_written_is_finished(job, run, tmp_path, name):
    (flags, whole), path = job, tmp_path / name
    run(*flags, "--output", name)
    path.write_bytes(path.read_bytes()[:-20])
    run(*flags, "--output", name)
    with (gzip.open if name.endswith(".gz") else open)(path, "rb") as file:
        assert file.read().decode() == whole


def test_a_second_job_cannot_write_the_same_file_under_another_name(job, run, tmp_path):
    (tmp_path / "link").symlink_to("out")
    new = outputs.Progress(options="", inputs="", piece_size=1)
    with outputs.open_output(outputs.output_file("out"), new, ""):
        assert "another job is writing" in run(*job[0], "--output=link").err


def test_a_users_text_is_kept_before_the_first_record_and_under_the_notes_name(job, run, tmp_path):
    (tmp_path / "a.progress").write_text("Mine.")
    assert "no job's progress" in run(*job[0], "--output=a").err
    new = outputs.Progress(options="", inputs="", piece_size=1)
    with outputs.open_output(tmp_path / "b", new, ""):
        (tmp_path / "b").write_text("Mine.")
    with pytest.raises(amrjax.InputError, match="has been changed"):
        outputs.open_output(tmp_path / "b", new, "").__enter__()
    assert (tmp_path / "a.progress").read_text() == (tmp_path / "b").read_text() == "Mine."


def test_a_worker_loads_a_model_again_once_it_has_changed(generator, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = shutil.copytree(find_model(generator), tmp_path / "model") / "config.json"
    job, loaded = GenerateJob(input="", model="model"), []
    for _ in range(2):
        order = workers._Order(job.for_workers(), content_key(job.description()), (), None)
        loaded.append(workers._pipeline(order))
        config.write_text(config.read_text() + " ")
    assert loaded[0] is not loaded[1] and loaded[0].name == str(config.parent.resolve())
    workers._pipeline.cache_clear()
    with pytest.raises(amrjax.AmrjaxError, match="another model"):
        workers._pipeline(order)


def test_a_killed_job_goes_on(job, run, tmp_path):
    (flags, whole), script = job, tmp_path / "job.py"
    script.write_text(
        "from amrjax.__main__ import run\nfrom amrjax.pipelines.generator import Generator\n"
        "Generator.piece_size = lambda *_: 3\nrun()"
    )
    trap = signal_at("over the limit", signal.SIGKILL)
    assert subprocess.run([*trap, "", script, *flags, "--output=out"]).returncode == -9
    run(*flags, "--output=out")
    assert (tmp_path / "out").read_text("utf-8") == whole


def test_a_finished_job_does_nothing_and_prints_what_a_stream_does(job, run, monkeypatch):
    flags, whole = job
    assert texts(run(*flags).out) == texts(whole)
    answered = count_answers(monkeypatch)
    assert "14 of 14 records already" in run(*flags, "--output=whole").err and not answered


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda x: (x / "in.amr").write_text(GRAPHS[0]), "another input"),
        (lambda x: ["--beam=2"], "other options"),
        (lambda x: (x / "whole.progress").unlink(), "no whole.progress shows"),
        (lambda x: (x / "whole").write_text("Mine."), "has been changed"),
        (lambda x: (x / "whole").write_bytes((x / "whole").read_bytes() + b"Mine."), "changed"),
    ],
)
def test_a_file_that_is_not_this_jobs_is_left_alone(job, run, tmp_path, change, cause):
    more = change(tmp_path)
    before = (tmp_path / "whole").read_bytes()
    failed, _, err = run(*job[0], "--output=whole", *(more if isinstance(more, list) else ()))
    assert failed and cause in err and (tmp_path / "whole").read_bytes() == before


def test_a_malformed_graph_stops_the_job_before_it_writes(job, run, tmp_path):
    (tmp_path / "in.amr").write_text(f"{GRAPHS[0]}\n\n(a / b")
    assert "in.amr:3" in run(*job[0], "--output=out").err and not (tmp_path / "out").exists()


def test_local_workers_write_the_same_from_python(job, generator, tmp_path):
    options = {"model": generator, "format": "jsonl", "workers": 2}
    assert amrjax.process_file("generate", "in.amr", tmp_path / "out", **options) == (14, 2)
    assert texts((tmp_path / "out").read_text("utf-8")) == texts(job[1])


def test_a_worker_that_dies_loses_nothing(job, run, tmp_path, monkeypatch):
    (flags, whole), add, killed = job, outputs.Output.add, []
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:

        def add_and_kill(self, *arguments):
            add(self, *arguments)
            if not killed:
                killed.append(cluster.workers[0].pid)
                os.kill(killed[0], signal.SIGKILL)

        monkeypatch.setattr(outputs.Output, "add", add_and_kill)
        run(*flags, "--output=out", f"--scheduler={cluster.scheduler_address}")
        assert cluster.workers[0].pid != killed[0]
    assert texts((tmp_path / "out").read_text("utf-8")) == texts(whole)


def test_workers_without_their_extra_say_what_to_install(job, run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install ".[dask]"' in run(*job[0], "--workers=2").err


def test_a_compressed_output_without_records_is_a_gzip_file(job, run, tmp_path):
    (tmp_path / "in.amr").write_text("")
    for _ in range(2):
        assert not run(*job[0], "--output=out.gz").failed
        assert (tmp_path / "out.gz").read_bytes() == gzip.compress(b"", mtime=0)
