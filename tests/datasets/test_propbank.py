import json
import tarfile

import pytest

from amrjax.datasets.propbank import propbank_frames
from amrjax.graphs.frames import Role
from amrjax.graphs.roles import is_known_role
from amrjax.runtime.errors import InputError


def test_the_pinned_frames_are_found_under_the_manual_folder(shared):
    if not list((shared / "data").glob("*/propbank-frames.tar.gz")):
        pytest.skip("there is no archive of PropBank's frames")
    frames = propbank_frames(str(shared / "data"))
    assert len(frames) == 8_642
    assert frames.roles("sell-01")[":ARG2"] == Role("GOL", "Buyer")
    assert {"give-up-07", "have-rel-role-91", "check-01", "rend-01"} <= set(frames)
    assert all(is_known_role(role) for frame in frames for role in frames.roles(frame))
    assert len(json.dumps(frames.to_table())) < 1_000_000


def test_an_archive_of_other_files_is_refused(tmp_path):
    tarfile.open(tmp_path / "propbank-frames.tar.gz", "w:gz").close()
    with pytest.raises(InputError, match=r"get it again from .*/propbank-frames/archive/c66e0ccf"):
        propbank_frames(str(tmp_path))
