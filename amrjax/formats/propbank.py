"""Reads AMR's frames, and their example sentences, from an archive of PropBank's frame files."""

import contextlib
import gzip
import re
import tarfile
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from amrjax.graphs.frames import Frames, Role
from amrjax.runtime.errors import InputError

FRAME_FILES = r"frames/[^/]+\.xml|AMR-UMR-91-rolesets\.xml"
"""Matches the paths of the frame files in the repository propbank/propbank-frames."""

_ROLESET_START = re.compile(rb"(?=<roleset\s)")
_USED_IN_AMR = "usagenotes/usage[@resource='AMR'][@inuse='+']"


def read_propbank(path: str) -> Frames:
    """Reads the frames that PropBank marks as used in AMR from a `.tar.gz` of its repository.

    PropBank calls a frame a roleset, and writes `give_up.07` for AMR's `give-up-07`. If two files
    define one role, the file whose path sorts first decides its tag and description.
    """
    frames: dict[str, dict[str, Role]] = {}
    for _, content in sorted(_frame_files(path)):
        for roleset in _rolesets(content):
            if roleset.find(_USED_IN_AMR) is not None:
                roles = frames.setdefault(_frame_of(roleset), {})
                for name, role in _numbered_roles(roleset):
                    roles.setdefault(name, role)
    if not frames:
        raise InputError(path, None, "there is no PropBank frame for AMR in it")
    return Frames.of(frames)


class LabelledExample(NamedTuple):
    """One of PropBank's example sentences, with the tokens of its predicate and numbered roles."""

    frame: str
    tokens: list[str]
    relation: int
    arguments: dict[str, range]


def read_examples(path: str) -> Iterator[LabelledExample]:
    """Yields the example sentences of all frames, apart from those whose labels are damaged."""
    for _, content in sorted(_frame_files(path)):
        for roleset in _rolesets(content):
            for example in roleset.iterfind("example"):
                with contextlib.suppress(ValueError):
                    yield _labelled(_frame_of(roleset), example)


def _labelled(frame: str, example: etree._Element) -> LabelledExample:
    tokens = example.findtext("text", "").split()
    relation, *_ = (
        int(x.get("relloc", "").split(" ")[0]) for x in example.iterfind("propbank/rel")
    )
    arguments = {
        f":{x.get('type')}": range(int(x.get("start", "")), int(x.get("end", "")) + 1)
        for x in example.iterfind("propbank/arg")
        if re.fullmatch(r"ARG\d", x.get("type", ""))
    }
    if relation >= len(tokens) or any(not x or x.stop > len(tokens) for x in arguments.values()):
        raise ValueError
    return LabelledExample(frame, tokens, relation, arguments)


def _frame_of(roleset: etree._Element) -> str:
    return re.sub(r"[._]", "-", roleset.get("id", ""))


def _frame_files(path: str) -> Iterator[tuple[str, bytes]]:
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = member.name.partition("/")[2]
                if re.fullmatch(FRAME_FILES, name) and (file := archive.extractfile(member)):
                    yield name, file.read()
    except (tarfile.TarError, zlib.error, EOFError, gzip.BadGzipFile):
        raise InputError(path, None, "it is not a tar archive, or it is damaged") from None
    except OSError as error:
        raise InputError(path, None, error.strerror or str(error)) from None


def _rolesets(content: bytes) -> Iterator[etree._Element]:
    """Yields the rolesets of a frame file, which need not be well-formed XML."""
    # Each is parsed alone, because after a stray closing tag lxml drops the rest of its input.
    parser = etree.XMLParser(recover=True, resolve_entities=False)
    return (etree.fromstring(text, parser) for text in _ROLESET_START.split(content)[1:])


def _numbered_roles(roleset: etree._Element) -> Iterator[tuple[str, Role]]:
    for role in roleset.iterfind("roles/role"):
        if (number := role.get("n", "")).isdecimal():  # PropBank's modifiers have `m`.
            tag, description = role.get("f", "").strip(" -").upper(), role.get("descr", "")
            yield f":ARG{number}", Role(tag, " ".join(description.split()))
