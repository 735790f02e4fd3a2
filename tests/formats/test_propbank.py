import io
import tarfile

import pytest

from amrjax.formats.propbank import read_propbank
from amrjax.graphs.frames import Role
from amrjax.runtime.errors import InputError

THING = '<role n="1" f="PPT" descr="thing"/>'


def roleset(name, roles=THING, in_amr="+", rest=""):
    return f"""
        <roleset id="{name}"><roles>{roles}</roles>
          <usagenotes>
            <usage resource="PropBank" inuse="+"/><usage resource="AMR" inuse="{in_amr}"/>
          </usagenotes>{rest}
        </roleset>"""


def write(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, rolesets in files.items():
            text = f'<?xml version="1.0"?><frameset><predicate>{rolesets}</predicate></frameset>'
            member = tarfile.TarInfo(f"propbank-frames-1/{name}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return str(path)


def test_the_frames_that_amr_uses_are_read_in_its_spelling(tmp_path):
    roles = """<role n="0" f="pag " descr=" café  &amp; bar"/><role n="m" f="LOC" descr="place"/>
        <role n="10" f="-" descr="other"/>"""
    files = {
        "frames/give.xml": roleset("give_up.07", roles) + roleset("give.LV", in_amr="-"),
        "AMR-UMR-91-rolesets.xml": roleset("have-rel-role.91"),
        "drafts/rain.xml": roleset("rain.01"),
    }
    frames = read_propbank(write(tmp_path / "a.tar.gz", files))
    assert list(frames) == ["give-up-07", "have-rel-role-91"]
    assert frames.roles("give-up-07") == {
        ":ARG0": Role("PAG", "café & bar"),
        ":ARG10": Role("", "other"),
    }


@pytest.mark.parametrize("fault", ["</example>" * 3, "<arg>a</rel>", "<arg start=>a</arg>", "<a>"])
def test_malformed_xml_loses_no_frame(tmp_path, fault):
    files = {"frames/a.xml": roleset("act.01", rest=fault) + roleset("act.02")}
    frames = read_propbank(write(tmp_path / "a.tar.gz", files))
    assert frames.to_table() == {"act-01": ["1|PPT|thing"], "act-02": ["1|PPT|thing"]}


def test_a_frame_in_two_files_has_the_roles_of_both(tmp_path):
    other = '<role n="1" f="GOL" descr="goal"/><role n="2" f="LOC" descr="place"/>'
    files = {"frames/b.xml": roleset("act.01", other), "frames/a.xml": roleset("act.01")}
    frames = read_propbank(write(tmp_path / "a.tar.gz", files))
    assert frames.to_table() == {"act-01": ["1|PPT|thing", "2|LOC|place"]}


def test_a_wrong_file_is_named(tmp_path):
    path = tmp_path / "a.tar.gz"
    with pytest.raises(InputError, match=r"a\.tar\.gz: No such file"):
        read_propbank(str(path))
    with pytest.raises(InputError, match="no PropBank frame"):
        read_propbank(write(path, {"other.xml": roleset("act.01")}))
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match="damaged"):
        read_propbank(str(path))
