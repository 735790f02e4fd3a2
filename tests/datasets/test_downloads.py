import functools
import hashlib
import http.server
import io
import tarfile
import threading
import types
from pathlib import Path

import pytest

from amrjax.datasets.downloads import Archive, fetch_archive, members_hash, read_members
from amrjax.runtime.errors import AmrjaxError, InputError

FILES = {"data/a.txt": b"one", "data/b.txt": b"two"}
MEMBERS = r"data/[^/]+\.txt"
LISTING = "".join(f"{hashlib.sha256(x).hexdigest()}  {name}\n" for name, x in FILES.items())
SHA256 = hashlib.sha256(LISTING.encode()).hexdigest()


def write_archive(path, files, top="repository-1"):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(f"{top}/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return str(path)


@pytest.fixture
def served(tmp_path, monkeypatch):
    monkeypatch.setenv("AMRJAX_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time", types.SimpleNamespace(sleep=lambda seconds: None))
    write_archive(tmp_path / "commit.tar.gz", FILES)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/commit.tar.gz"
        yield Archive(url, MEMBERS, SHA256, "data.tar.gz")
        server.shutdown()


def test_the_hash_depends_only_on_the_matching_files(tmp_path):
    files = {"README": b"", "data/old/c.txt": b""} | dict(reversed(FILES.items()))
    path = write_archive(tmp_path / "a.tar.gz", files, top="other")
    assert dict(read_members(path, MEMBERS)) == FILES
    assert members_hash(path, MEMBERS) == SHA256


def test_a_downloaded_archive_is_checked_and_kept(served, tmp_path):
    with pytest.raises(AmrjaxError, match="SHA-256 is wrong"):
        fetch_archive(served._replace(sha256="0" * 64), "")
    assert not list((tmp_path / "cache").rglob("*.tar.gz"))
    path = fetch_archive(served, "")
    Path(path).write_bytes(b"damaged")
    assert members_hash(fetch_archive(served, ""), MEMBERS) == SHA256
    (tmp_path / "commit.tar.gz").unlink()
    assert fetch_archive(served, "") == path


def test_a_failed_download_says_which_archive_to_put_where(served, tmp_path):
    (tmp_path / "commit.tar.gz").unlink()
    with pytest.raises(AmrjaxError, match=f"in {tmp_path}:\n  data.tar.gz from {served.url}"):
        fetch_archive(served, str(tmp_path))
    (tmp_path / "below").mkdir()
    path = write_archive(tmp_path / "below" / served.name, FILES)
    assert fetch_archive(served, str(tmp_path)) == path


def test_a_changed_or_damaged_archive_is_refused(served, tmp_path):
    path, whole = tmp_path / served.name, (tmp_path / "commit.tar.gz").read_bytes()
    write_archive(path, FILES | {"data/b.txt": b"three"})
    for content in (path.read_bytes(), whole[: len(whole) // 2], b"<html>", b""):
        path.write_bytes(content)
        with pytest.raises(InputError, match="SHA-256 of the files in it is not"):
            fetch_archive(served, str(tmp_path))
