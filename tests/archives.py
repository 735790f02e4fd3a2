"""Work folders as single files, which are half the size and which git cannot alter."""

import tarfile
from pathlib import Path


def pack(work, path):
    """Writes an archive of a work folder, without TensorBoard's events, locks or owners."""

    def anonymous(member):
        if Path(member.name).name.startswith(("events.", ".lock")):
            return None
        member.uid, member.gid, member.uname, member.gname, member.mtime = 0, 0, "", "", 0
        return member

    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:xz") as archive:
        archive.add(work, "run", filter=anonymous)


def unpack(path, folder):
    """Extracts an archive as `folder/run`, and returns that path."""
    with tarfile.open(path) as archive:
        # Python has filters from 3.11.4 on, and later warns if none is chosen.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return folder / "run"
