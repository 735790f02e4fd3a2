"""Trains tiny runs with a release's own code, stops them, and records what that release gives.

    python -m tests.released.make CHECKOUT NAME [PRESET ...]

writes `NAME/PRESET/` here: the data, the work folder as `run.tar.xz`, and `record.json`.
Run it once for each release. What it wrote for an earlier release must never be made again.
The release runs in its checkout's own environment, which `make install` there creates.
"""

import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from tests import archives, corpus, tiny_t5

# The runs store this path, so it is the same on every machine. It is removed afterwards.
SCRATCH = Path("/tmp/amrjax-fixtures")
STOP, STEPS = 1_980, 2_000

# All other keys are left to the preset, so that a run stores the values of its own day.
COMMON = corpus.flags(
    batch={"buckets": 1},
    train={"steps": STEPS, "eval_every": STOP, "checkpoint_every": STOP, "log_every": 10}
    | {"select_by": "loss"},
)
HEADS = {"relation_width": 4, "biaffine_width": 4}
SIZES = {
    "backparsing_small": corpus.flags(
        features={"pieces": 340}, model={"width": 16, "feed_forward": 16} | HEADS
    ),
    "dual2seq_small": corpus.flags(features={"pieces": 340}, model={"width": 12}),
    "t5_small": corpus.flags(model={"pretrained": SCRATCH / "t5"} | HEADS),
    "t5_open": corpus.flags(model={"pretrained": SCRATCH / "t5", "adapter_rank": 6} | HEADS),
    "t5_parser": corpus.flags(model={"pretrained": SCRATCH / "t5", "adapter_rank": 6}),
}

# The release signals itself when it prints the given words, so it stops at a known step.
PROGRAM = """
import pathlib, signal, sys
import amrjax
from amrjax.cli.main import main

assert pathlib.Path(amrjax.__file__).is_relative_to(pathlib.Path.cwd()), amrjax.__file__
words, write = sys.argv[1], sys.stderr.write

def write_and_stop(text):
    if words and text.startswith(words):
        signal.raise_signal(signal.SIGTERM)
    return write(text)

sys.stderr.write = write_and_stop
main(sys.argv[2:])
"""


def call(checkout, *arguments, stop_at=""):
    command = [Path(checkout, ".venv/bin/python"), "-c", PROGRAM, stop_at, *arguments]
    done = subprocess.run(command, cwd=checkout, stdout=subprocess.PIPE, encoding="utf-8")
    assert done.returncode == (128 + signal.SIGTERM if stop_at else 0)
    return done.stdout


def make(checkout, preset, folder):
    translates, work = preset.startswith("dual2seq"), SCRATCH / "run"
    prefix = corpus.write_parallel(SCRATCH)
    tiny_t5.write(SCRATCH / "t5", flan=True)
    data = prefix if translates else f"{prefix}.amr"
    flags = [f"--config={preset}", *SIZES[preset], *COMMON]
    train = ["train", *flags, "--workdir", work, *corpus.flags(data={"train": data, "dev": data})]
    call(checkout, *train, stop_at=f"step {STOP}: dev_loss")
    archives.pack(work, folder / "run.tar.xz")
    for suffix in ("amr", "en", "de") if translates else ("amr",):
        shutil.copy(f"{prefix}.{suffix}", folder)

    write = ["generate", "--input", data]
    if translates:
        write = ["translate", "--input", f"{prefix}.en", "--graphs", f"{prefix}.amr"]
    if preset.endswith("parser"):
        write = ["parse", "--input", shutil.copy(f"{prefix}.en", folder / "sentences.txt")]
    outputs = call(checkout, *write, "--model", work, "--format=jsonl", "--nbest=2")
    if not any("adapter_rank" in flag for flag in flags):
        shutil.rmtree(SCRATCH / "t5")
    call(checkout, *train)
    metrics = map(json.loads, (work / "metrics.jsonl").read_text().splitlines())
    record = {
        "flags": flags,
        "stopped_after": STOP,
        "outputs": [json.loads(line) for line in outputs.splitlines()],
        "resumed": [
            {key: value for key, value in line.items() if key != "tokens_per_second"}
            for line in metrics
            if line["step"] > STOP
        ],
    }
    text = json.dumps(record, indent=1, ensure_ascii=False)
    (folder / "record.json").write_text(f"{text}\n", "utf-8")


if __name__ == "__main__":
    checkout, name, *presets = sys.argv[1:]
    for preset in presets or SIZES:
        SCRATCH.mkdir()
        try:
            make(checkout, preset, Path(__file__).resolve().parent / name / preset)
        finally:
            shutil.rmtree(SCRATCH)
