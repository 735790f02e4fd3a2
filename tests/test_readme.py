"""The README's commands and Python, run on tiny models."""

import re
import shlex
from pathlib import Path

from tests import corpus

README = (Path(__file__).parents[1] / "README.md").read_text("utf-8")


def test_the_examples_run(run, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    corpus.write_parallel(tmp_path, "pairs")
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", README, re.DOTALL | re.MULTILINE)
    (sample,) = (text for language, text in blocks if not language)
    Path("graphs.amr").write_text(sample * 6)
    commands = [
        shlex.split(line)[1:] for line in re.findall(r"^amrjax \w+ .*", README, re.MULTILINE)
    ]
    assert {words[0] for words in commands} == {
        "check",
        "train",
        "evaluate",
        "generate",
        "translate",
    }
    for words in commands:
        failed, out, err = run(*words, *corpus.TINY * (words[0] == "train"))
        assert not failed, err
        assert words[0] not in ("generate", "translate") or out.count("\n") == 6
    (program,) = (text for language, text in blocks if language == "python")
    exec(program)
    assert capsys.readouterr().out.startswith("[")
