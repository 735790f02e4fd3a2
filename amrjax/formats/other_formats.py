"""Recognises a file that was given as PENMAN and is something else, so that one error can name it.

Nothing here chooses a reader. Only a file's suffix or `--kind` does that.
"""

import re
from collections.abc import Iterable, Iterator

from amrjax.formats.lines import Line
from amrjax.runtime.errors import InputError

_NOT_READ = "which amrjax does not read; convert its graphs to PENMAN"
MRP = f"this is MRP, {_NOT_READ}, for example with mtool"
POINTERS = "a pointer linearisation is read only in JSON or a table"


def _use(name: str, kind: str) -> str:
    return f"this is {name}; give the file the suffix .{kind}, or use --kind {kind}"


def _header(separator: str) -> str:
    return (
        rf'(?i)(?=[^#(]*{separator})(?:[^#(]*{separator})?"?(?:amr|graph|penman)"?(?:{separator}|$)'
    )


_AT_THE_START = {
    r'\{(?=.*"nodes":).*"(?:tops|framework)":': MRP,
    r"<(?:\?xml|!DOCTYPE|(?!s>|AMR>)[\w-]+(?:>| +[\w:]+=))": f"this is XML, {_NOT_READ}",
    r'\{ *".*\} *$': _use("JSON lines", "jsonl"),
    r'\[ *(?:[{"]|$)|\{ *(?:"|$)': _use("JSON", "json"),
    r"(?:<\w+> *)*\( *<pointer:": POINTERS,
    _header("\t"): _use("TSV", "tsv"),
    _header("[,;]"): _use("CSV", "csv"),
}
_ANYWHERE = {
    r"1(?:\t[^\t]+){9}": "this is CoNLL-U, and AMR in PENMAN is needed",
    r"# *(?:meta-info\b|sentence level graph:)|Index:\s+1\b": _use("UMR", "umr"),
    r'[^#"]*:[\w-]+\((?:x\d[^()]*)?\) *\(': f"this is Chinese AMR (CAMR), {_NOT_READ}",
}
_ANY_OF_THEM = re.compile("|".join(_ANYWHERE))
_EXAMINED = 10_000  # This many characters of a line show its format.


def refusing_other_formats(lines: Iterable[Line], path: str) -> Iterator[Line]:
    """Passes lines on, but raises `InputError` at one that shows the file not to be PENMAN."""
    at_start = True
    for line in lines:
        text = line.text.strip()[:_EXAMINED]
        if text and (at_start or _ANY_OF_THEM.match(text)):
            for pattern, cause in ((_AT_THE_START if at_start else {}) | _ANYWHERE).items():
                if re.match(pattern, text):
                    raise InputError(path, line.number, cause)
            at_start = False
        yield line
