"""Fetches PropBank's frames, which are under CC BY-SA 4.0."""

from amrjax.datasets.downloads import Archive, fetch_archive
from amrjax.formats.propbank import FRAME_FILES, read_propbank
from amrjax.graphs.frames import Frames

_COMMIT = "c66e0ccf28b53f00051b187db83e937b5bee2e32"
PROPBANK = Archive(
    f"https://github.com/propbank/propbank-frames/archive/{_COMMIT}.tar.gz",
    FRAME_FILES,
    "5fe256cb3d766de2fbff84839fea01d600f9d236e75079500df9ff7d04e00181",
    "propbank-frames.tar.gz",
)


def propbank_frames(manual_dir: str) -> Frames:
    """Returns PropBank's frames for AMR, downloading them if they are not in `manual_dir`."""
    return read_propbank(fetch_archive(PROPBANK, manual_dir))
