"""Rewrites the pointer linearisation of SPRING and AMRBART as PENMAN.

It writes a variable as `<pointer:0>` before its concept, and a string as `<lit> Ash Ford </lit>`.
"""

import re

_PART = re.compile(
    r"""
      "(?:[^"\\]|\\.)*+"
    | <lit>(?P<string>(?:(?!</?lit>).)*+)</lit>
    | (?P<opening>\(\s*+)?<pointer:(?P<number>\d+)>(?P<concept>(?=\s*+[^\s:)]))?
    | (?P<wrapper></?(?:AMR|s)>)
    """,
    re.VERBOSE,
)


def without_pointers(line: str) -> str:
    """Returns a line of a pointer linearisation as PENMAN, and any other line unchanged."""
    is_graph = ("<pointer:" in line or "<lit>" in line) and not line.lstrip().startswith("#")
    return _PART.sub(_rewrite, line) if is_graph else line


def _rewrite(part: re.Match[str]) -> str:
    if part["string"] is not None:
        return '"' + re.sub(r'["\\]', r"\\\g<0>", part["string"].strip()) + '"'
    if part["number"]:
        defines = bool(part["opening"]) and part["concept"] is not None
        return f"{part['opening'] or ''}pt{part['number']}{' / ' * defines}"
    return "" if part["wrapper"] else part[0]
