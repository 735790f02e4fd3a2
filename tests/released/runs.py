"""The runs that `make.py` stored, each named `RELEASE/PRESET`."""

import json
import shutil
from pathlib import Path

from tests import archives, corpus, tiny_t5

HERE = Path(__file__).parent
NAMES = [
    "format1/backparsing_small",
    "format1/dual2seq_small",
    "format2/backparsing_small",
    "format2/dual2seq_small",
    "format2/t5_small",
    "format3/backparsing_small",
    "format3/dual2seq_small",
    "format3/t5_open",
    "format3/t5_parser",
]


def record(name):
    return json.loads((HERE / name / "record.json").read_text("utf-8"))


def is_adapter(name):
    """An adapter's backbone is made again in `t5`, beside its unpacked run."""
    return any("adapter_rank" in flag for flag in record(name)["flags"])


def unpack(name, folder):
    """Copies a run and its data into a folder, and returns the work folder as it was stored."""
    for path in [*(HERE / name).glob("data.*"), *(HERE / name).glob("sentences.txt")]:
        shutil.copy(path, folder)
    if is_adapter(name):
        tiny_t5.write(folder / "t5", flan=True)
    return archives.unpack(HERE / name / "run.tar.xz", folder)


def data(work):
    """The value of `data.train` for an unpacked run."""
    return work.parent / ("data" if (work.parent / "data.en").exists() else "data.amr")


def install(name, folder):
    """Unpacks a run, and makes all three of its splits the data beside it."""
    work = unpack(name, folder)
    for path in (work / "config.json", work / "model" / "config.json"):
        config = json.loads(path.read_text("utf-8"))
        config["data"] |= dict.fromkeys(["train", "dev", "test"], str(data(work)))
        if is_adapter(name):
            config["model"]["pretrained"] = str(folder / "t5")
        path.write_text(json.dumps(config), "utf-8")
    return work


def stored_flags(work, *sections):
    """Flags that repeat these sections of a run's config, whatever its preset says today."""
    config = json.loads((work / "config.json").read_text("utf-8"))
    return corpus.flags(**{section: config[section] for section in sections})
