"""Meteor 1.5 (Denkowski and Lavie 2014), by running its authors' jar."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from amrjax.config.scoring import ScoreSettings


class MeteorUnavailable(Exception):
    """Raised when Meteor cannot give a score. The message says why."""


def meteor(
    jar: Path,
    hypotheses: Sequence[str],
    references: Sequence[str],
    language: str,
    settings: ScoreSettings,
) -> tuple[float, str]:
    """Runs Meteor, and returns its score out of 100 and its own signature."""
    if not (jar := jar.expanduser().absolute()).is_file():
        raise MeteorUnavailable(f"there is no file {jar}")
    if not (java := shutil.which("java")):
        raise MeteorUnavailable("java is not on the PATH")
    # `-norm` tokenises and lower-cases.
    options = ["-norm"] if settings.tokeniser != "none" else ["-lower"] * settings.lowercase
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("hypotheses", "references")]
        for file, texts in zip(files, (hypotheses, references), strict=True):
            file.write_text("".join(" ".join(text.split()) + "\n" for text in texts), "utf-8")
        command = [java, "-Xmx2G", "-jar", jar, *files, "-l", language, *options]
        process = subprocess.run([*map(str, command)], capture_output=True, errors="replace")
    signature = re.search(r"^Eval ID:\s+(meteor-1\.5\S*)", process.stdout, re.MULTILINE)
    score = re.search(r"^Final score:\s+(\d\S*)", process.stdout, re.MULTILINE)
    if process.returncode or not signature or not score:
        reason = process.stderr.strip().partition("\n")[0] or "its output is not that of Meteor 1.5"
        raise MeteorUnavailable(f"{jar} gave no score: {reason}")
    return 100 * float(score[1]), signature[1]
