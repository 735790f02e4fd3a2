"""Measures the time and peak memory of reading inputs, and of refusing oversized ones.

    python benchmarks/reading.py CORPUS.amr MODEL

Each figure comes from a fresh process. The corpus is repeated to each size, to show how the figures
grow. Only MODEL's vocabulary and settings are used.
"""

import itertools
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

SIZES = (10_000, 100_000)
MEMORY_CAP = 2 * 2**30
AMRJAX = [sys.executable, "-m", "amrjax"]
BUILD_FEATURES = """
import pathlib, sys
from amrjax.formats.alignments import read_aligned_penman
from amrjax.features.store import write_shard
from amrjax.formats.entries import raise_first_error
from amrjax.storage.manifest import read_model_info
from amrjax.tasks.registry import task_of
model, corpus = map(pathlib.Path, sys.argv[1:])
info = read_model_info(model)
preprocess = task_of(info.settings).preprocessor
examples = (preprocess(x.example) for x in raise_first_error(read_aligned_penman(str(corpus))))
write_shard(corpus, map(info.featuriser.supervised, examples))
"""


def measure(name: str, command: list[str], *, refused: bool = False) -> None:
    """Runs a command, and prints its time and peak memory.

    With `refused`, it runs under a memory cap and must fail with a message about a limit.
    """

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))

    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, preexec_fn=cap if refused else None)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        if bool(status) != refused or (refused and b"limit" not in output.read(1_000)):
            sys.exit(f"{name} did not end as it should")
    print(f"{name:<44}{seconds:8.2f} s{usage.ru_maxrss / 1024:8.0f} MB", flush=True)


def oversized() -> Iterator[tuple[str, Iterator[str]]]:
    """Yields the name and the text of each input that is over a limit.

    The text comes in parts, because a child's peak memory includes what its parent held at the
    fork.
    """
    for name, branch in [("one line", " :mod 1234"), ("many lines", "\n :mod 123")]:
        parts = itertools.repeat(branch * 1_000, 10_000)
        yield f"a 100 MB record on {name}", itertools.chain(["(a / a"], parts, [")"])
    for name, end in [("one line", " "), ("many lines", "\n")]:
        parts_down = (f"(n{n} / a :mod{end}" for n in range(100_000))
        yield f"a chain 100,000 deep on {name}", itertools.chain(parts_down, ["1", ")" * 100_000])


def main(corpus: str, model: str) -> None:
    """Runs every measurement."""
    records = [text for text in Path(corpus).read_text("utf-8").split("\n\n") if "\n(" in text]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.amr")

        def write(parts: Iterator[str]) -> str:
            with path.open("w", encoding="utf-8") as file:
                file.writelines(parts)
            return str(path)

        def repeated(size: int) -> str:
            return write(f"{text}\n\n" for text in itertools.islice(itertools.cycle(records), size))

        measure("--help", [*AMRJAX, "--help"])
        measure("check, 10 graphs", [*AMRJAX, "check", repeated(10)])
        for name, parts in oversized():
            measure(f"refusing {name}", [*AMRJAX, "check", write(parts)], refused=True)
        for size in SIZES:
            measure(f"check, {size:,} graphs", [*AMRJAX, "check", repeated(size)])
            features = [sys.executable, "-c", BUILD_FEATURES, model, str(path)]
            measure(f"aligning and features, {size:,} graphs", features)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
