"""Time and peak memory of `amrjax prepare` for Dual2seq, as the corpus grows. Linux only.

    python benchmarks/preparing.py [SIZE ...]

The corpus is seeded and random, with the lengths of news: about 25 words a side and 17 nodes.
Memory is the sum over the command's processes, with shared pages counted once.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

SIZES, WMT16 = (100_000, 1_000_000), 4_500_000
_WORDS, _ROLES = 200_000, 60


def write_corpus(prefix: Path, size: int) -> None:
    """Writes random parallel `.en`, `.de` and `.amr` files of `size` examples."""
    rng = np.random.default_rng(0)
    letters = rng.choice(list("abcdefghiklmnoprstu"), (_WORDS, 9))
    lexicon = ["".join(row[: 3 + min(rank // 50, rank % 7)]) for rank, row in enumerate(letters)]

    def sentence(length: int) -> list[str]:
        return [lexicon[rank] for rank in (_WORDS ** rng.random(length)).astype(int).tolist()]

    with (
        prefix.with_suffix(".en").open("w") as source,
        prefix.with_suffix(".de").open("w") as target,
        prefix.with_suffix(".amr").open("w") as graphs,
    ):
        for length in np.clip(rng.gamma(5, 5, size), 2, 80).astype(int).tolist():
            words = sentence(length)
            print(*words, ".", file=source)
            print(*sentence(length), ".", file=target)
            print(_tree(words[: length * 7 // 10], rng), end="\n\n", file=graphs)


def _tree(concepts: list[str], rng: np.random.Generator) -> str:
    """Returns a random PENMAN tree. Each node is followed by a child or a sibling, at even odds."""
    text, depth = f"(n / {concepts[0]}", 1
    for n, draw in enumerate(rng.integers(2 * _ROLES, size=len(concepts) - 1).tolist(), 1):
        closes = draw >= _ROLES
        text += f" :op{draw % _ROLES + 1} (n{n} / {concepts[n]}" + ")" * closes
        depth += not closes
    return text + ")" * depth


def measure(size: int) -> float:
    """Prepares a corpus of this size, prints its time, memory and disk, and returns the seconds."""
    with tempfile.TemporaryDirectory() as name:
        write_corpus(prefix := Path(name, "corpus"), size)
        command = [sys.executable, "-m", "amrjax", "prepare", "--config=translation_wmt16"]
        started, peak, cache = time.perf_counter(), 0, Path(name, "cache")
        process = psutil.Popen(
            [*command, f"--config.data.train={prefix}"],
            env=os.environ | {"AMRJAX_CACHE": str(cache)},
            stdout=subprocess.DEVNULL,
        )
        while process.poll() is None:
            peak = max(peak, _memory(process))
            time.sleep(0.25)
        seconds = time.perf_counter() - started
        if process.returncode:
            sys.exit("amrjax prepare failed")
        disk = sum(path.stat().st_size for path in cache.rglob("*"))
    print(f"{size:>9,} examples{seconds:7.0f} s{peak / 1e9:6.2f} GB{disk / 1e9:6.2f} GB on disk")
    return seconds


def _memory(process: psutil.Process) -> int:
    """Returns the bytes that a process and its children use, counting shared pages once."""
    try:
        return sum(x.memory_full_info().pss for x in [process, *process.children(recursive=True)])
    except psutil.NoSuchProcess:
        return 0


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or list(SIZES)
    seconds = [measure(size) for size in sizes]
    if len(sizes) > 1:
        minutes = np.polyval(np.polyfit(sizes, seconds, 1), WMT16) / 60
        print(f"{WMT16:>9,} examples, extrapolated: {minutes:.0f} minutes")
