"""`hf://OWNER/NAME`, against a stand-in for the Hub on loopback."""

import functools
import hashlib
import http.server
import threading

import pytest
from huggingface_hub import hf_hub_download

import amrjax
from amrjax.storage.hub import download_model
from tests import corpus


@pytest.fixture
def hub(generator, tmp_path, monkeypatch):
    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            repository, _, rest = self.path.partition("/resolve/")
            path = generator / "model" / rest.partition("/")[2]
            found = repository in ("/ann/tiny", "/ann/cut") and path.is_file()
            content = path.read_bytes() if found else b""
            self.send_response(200 if found else 404)
            self.send_header("Content-Length", len(content))
            self.send_header("ETag", f'"{hashlib.sha1(content).hexdigest()}"')
            if repository != "/ann/none":
                self.send_header("X-Repo-Commit", "a" * 40)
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
        threading.Thread(target=server.serve_forever, daemon=True).start()
        options = {
            "endpoint": f"http://127.0.0.1:{server.server_port}",
            "cache_dir": tmp_path,
            "token": False,
        }
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(
            "huggingface_hub.hf_hub_download", functools.partial(hf_hub_download, **options)
        )
        yield
        server.shutdown()


def test_a_colleagues_model_generates_and_is_evaluated(hub, run):
    assert amrjax.load("hf://ann/tiny").generate(corpus.GRAPHS) == corpus.ENGLISH
    assert "BLEU" in run("evaluate", "--model", "hf://ann/tiny").out


def test_an_optional_file_is_fetched_if_it_is_there(hub):
    folder = download_model("hf://ann/tiny", ("manifest.json",), ("none.json", "config.json"))
    assert {path.name for path in folder.iterdir()} == {"manifest.json", "config.json"}


@pytest.mark.parametrize(
    ("name", "cause"),
    [("ann/none", "not be downloaded"), ("ann/cut", "not be downloaded"), ("ann", "OWNER/NAME")],
)
def test_a_wrong_name_or_an_interrupted_download_is_an_error(hub, run, name, cause):
    failed, _, err = run("generate", "--model", f"hf://{name}", stdin=corpus.GRAPHS[0])
    assert failed and err.startswith(f"hf://{name}: ") and cause in err
