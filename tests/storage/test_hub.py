"""Models and backbones from the Hub, against a stand-in for it on loopback."""

import contextlib
import functools
import hashlib
import http.server
import os
import shutil
import socket
import subprocess
import sys
import threading

import pytest
from huggingface_hub import hf_hub_download

import amrjax
from amrjax.backbones.t5.checkpoint import find_checkpoint
from amrjax.storage.catalogue import CATALOGUE, FLAN_T5_BASE, T5_SMALL, with_pinned_backbone
from amrjax.storage.hub import download_model
from amrjax.storage.manifest import read_model_info
from tests import corpus, tiny_t5

OLD, NEW = "a" * 40, "b" * 40


@pytest.fixture
def hub(generator, translator, tmp_path, monkeypatch):
    """Serves a generator at `main`, and a translator at an older commit. Yields what is asked."""
    requests = []

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            repository, _, rest = self.path.partition("/resolve/")
            revision, _, name = rest.partition("/")
            is_old = revision in (OLD, "v1")
            path = (translator if is_old else generator) / "model" / name
            found = repository in ("/ann/tiny", "/ann/cut") and path.is_file()
            content = path.read_bytes() if found else b""
            self.send_response(200 if found else 404)
            self.send_header("Content-Length", len(content))
            self.send_header("ETag", f'"{hashlib.sha1(content).hexdigest()}"')
            if repository != "/ann/none":
                self.send_header("X-Repo-Commit", OLD if is_old else NEW)
            if not found:
                missing = "Entry" if repository == "/ann/tiny" else "Repo"
                self.send_header("X-Error-Code", f"{missing}NotFound")
            self.end_headers()
            return content

        def do_GET(self):
            content = self.do_HEAD()
            self.wfile.write(content[:9] if self.path.startswith("/ann/cut") else content)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        options = {
            "endpoint": f"http://127.0.0.1:{server.server_port}",
            "cache_dir": tmp_path,
            "token": False,
        }
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(
            "huggingface_hub.hf_hub_download", functools.partial(hf_hub_download, **options)
        )
        download_model.cache_clear()
        yield requests
        server.shutdown()


def test_a_colleagues_model_generates_and_is_evaluated(hub, run):
    assert amrjax.load("hf://ann/tiny").generate(corpus.GRAPHS) == corpus.ENGLISH
    assert "BLEU" in run("evaluate", "--model", "hf://ann/tiny").out


def test_a_revision_pins_a_model_and_a_cached_commit_needs_no_request(hub):
    tasks = [read_model_info(f"hf://ann/tiny{x}").settings.task for x in ("", "@v1")]
    assert tasks == ["generation", "translation"]
    hub.clear()
    assert read_model_info(f"hf://ann/tiny@{OLD}").settings.task == "translation" and not hub


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("ann/none", "not be downloaded"),
        ("ann/cut", "not be downloaded"),
        ("ann", "OWNER/NAME"),
        ("ann/tiny@", "NAME@REVISION"),
    ],
)
def test_a_wrong_name_or_an_interrupted_download_is_an_error(hub, run, name, cause):
    failed, _, err = run("generate", "--model", f"hf://{name}", stdin=corpus.GRAPHS[0])
    assert failed and err.startswith(f"hf://{name}: ") and cause in err


@pytest.mark.large_models
def test_the_backbone_of_each_built_in_model_is_pinned():
    for address in CATALOGUE:
        settings = with_pinned_backbone(read_model_info(address).settings.model)
        assert settings.pretrained == "@".join(T5_SMALL if "small" in address else FLAN_T5_BASE)


def cache_as_t5_small(cache):
    """Puts the tiny T5 in a Hub cache as the pinned commit, while `main` has moved on."""
    repository = cache / f"models--{T5_SMALL.name.replace('/', '--')}"
    for folder in ("snapshots", "refs"):
        (repository / folder).mkdir(parents=True)
    (repository / "refs" / "main").write_text(NEW)
    return tiny_t5.write(repository / "snapshots" / T5_SMALL.revision, flan=True)


def test_a_cached_backbone_loads_at_its_pinned_commit_without_a_call_to_the_hub(
    stored_parser, tmp_path
):
    cache_as_t5_small(tmp_path / "cache")
    model = shutil.copytree(stored_parser / "model", tmp_path / "model")
    config = (model / "config.json").read_text()
    (model / "config.json").write_text(config.replace(f"{stored_parser.parent}/t5", T5_SMALL.name))
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        silent_hub.settimeout(0.1)
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{silent_hub.getsockname()[1]}"}
        hub |= {"HF_HUB_CACHE": str(tmp_path / "cache"), "no_proxy": "127.0.0.1"}
        command = [sys.executable, "-m", "amrjax", "parse", "--model", model]
        command += ["--input", stored_parser.parent / "sentences.txt"]
        with subprocess.Popen(command, env=os.environ | hub, stdout=subprocess.PIPE) as process:
            callers = []
            while process.poll() is None and not callers:
                with contextlib.suppress(TimeoutError):
                    callers.append(silent_hub.accept())
            process.kill()
            assert not callers and process.stdout.read().count(b"::snt") == 6


def test_a_backbone_with_a_shard_missing_is_not_taken_for_whole(tmp_path):
    folder = tiny_t5.write(tmp_path / "t5")
    (folder / "model.safetensors").rename(folder / "model-00001-of-00002.safetensors")
    with pytest.raises(amrjax.InputError, match="needs model-00002-of-00002"):
        find_checkpoint(str(folder))
