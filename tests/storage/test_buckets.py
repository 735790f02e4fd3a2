"""A work folder in a bucket, with a local folder standing in for it. Orbax's part is not run."""

import shutil

import pytest
from etils import epath
from etils.epath import backend

import amrjax
from amrjax.storage.model_folder import load_model, save_model
from amrjax.storage.work_folder import WorkFolder
from amrjax.training.metrics_log import MetricsLog
from tests import corpus

RUN = "gs://stand-in/run"


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    class StandIn:
        def __getattr__(self, name):
            def call(path, *arguments, **options):
                assert name not in ("rename", "replace") and "a" not in str(options.get("mode"))
                local = path.replace("gs://stand-in", str(tmp_path / "bucket"))
                return getattr(backend.os_backend, name)(local, *arguments, **options)

            return call if name != "open" else lambda path, mode: call(path, mode=mode)

    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    chosen = property(lambda path: StandIn() if "://" in str(path) else backend.os_backend)
    monkeypatch.setattr(epath.gpath._GPath, "_backend", chosen)
    yield tmp_path / "bucket" / "run"
    assert not list((tmp_path / "here").iterdir())


def test_everything_but_checkpoints_goes_through_epath(bucket, generator):
    model, work = load_model(generator), WorkFolder(RUN)
    with work.lock():
        work.begin(model.settings, {"train": "key"}, model.vocabulary)
        save_model(work.model, model)
        for start in (0, 1):
            log = MetricsLog(work.metrics, start)
            for step in (start + 1, start + 2):
                log.write(step, {"loss": start})
            log.close()
        work.finish({})
    lines = [f'{{"step": {step}, "loss": {loss}}}' for step, loss in [(1, 0), (2, 1), (3, 1)]]
    assert (bucket / "metrics.jsonl").read_text().splitlines() == lines
    assert list(bucket.glob("events.out.*")) and work.has_ended()
    assert amrjax.load(RUN).generate(corpus.GRAPHS) == corpus.ENGLISH


def test_a_checkpoint_counts_once_orbax_has_marked_it(bucket, finished_run):
    shutil.copytree(finished_run, bucket)
    (bucket / "checkpoints" / "1980" / "commit_success.txt").touch()
    (bucket / "checkpoints" / "2000" / "commit_success.txt").unlink(missing_ok=True)
    assert WorkFolder(RUN).steps() == [1980]


def test_every_error_of_tensorflows_file_system_ends_without_a_traceback(bucket, run, monkeypatch):
    import tensorflow as tf

    def refuse(path):
        raise kind(None, None, f"403 when reading {path}")

    monkeypatch.setattr(type(epath.Path(RUN)), "exists", refuse)
    kinds = tf.errors.OpError.__subclasses__()
    assert tf.errors.AbortedError in kinds and len(kinds) >= 16
    for kind in kinds:
        assert f"{kind.__name__}: 403 when reading gs://" in run("generate", "--model", RUN).err
        with pytest.raises(amrjax.AmrjaxError, match="403"):
            amrjax.load(RUN)
