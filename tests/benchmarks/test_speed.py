import json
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
