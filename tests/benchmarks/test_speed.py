import json
import os
import subprocess
import sys
from pathlib import Path

from tests import corpus


def test_the_benchmark_runs_from_a_corpus_to_its_table_and_json(tmp_path):
    (tmp_path / "a.amr").write_text(corpus.PENMAN, "utf-8")
    command = [sys.executable, "-m", "benchmarks.speed", "--no-baseline", "--repeats=1"]
    case = ["--models=graph_transformer", "--sizes=small", "--tasks=train", "--dtypes=float32"]
    files = [f"--corpus={tmp_path / 'a.amr'}", f"--out={tmp_path / 'a.json'}"]
    table = subprocess.check_output(
        [*command, *case, *files, *corpus.TINY], cwd=Path(__file__).parents[2], text=True
    )
    (row,) = json.loads((tmp_path / "a.json").read_text())["rows"]
    assert 0 < row["padding"] < 1 and f"{row['rate']:,.1f}" in table


def test_the_accelerator_command_checks_times_and_profiles_without_tensorflow(tmp_path):
    (tmp_path / "a.amr").write_text(corpus.PENMAN, "utf-8")
    (tmp_path / "tensorflow.py").write_text("raise ImportError")
    command = [sys.executable, "-m", "benchmarks.accelerator", "--models=dual2seq", "--tokens=64"]
    files = [f"--corpus={tmp_path / 'a.amr'}", f"--profile={tmp_path}", "--sentences=6"]
    table = subprocess.check_output(
        [*command, *files, *corpus.TINY],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        text=True,
    )
    assert "| dual2seq |" in table and "| True |" in table
    assert list(tmp_path.glob("dual2seq-64/**/*.xplane.pb"))
