"""Times `amrjax generate` from start to finish, beside a script that uses `transformers`.

    python -m benchmarks.whole_command

The input is 25 dev graphs from each gold domain of `open_amr`. The script reads about as many
subwords as the built-in generator does, and writes as many.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence

from amrjax.backbones.t5.compact_layout import compact_tokens
from amrjax.formats.amr import read_graph
from amrjax.storage.catalogue import GENERATOR
from amrjax.storage.manifest import read_model_info
from benchmarks.domains import GOLD_DOMAINS, read_rows

_GRAPHS_PER_DOMAIN = 25


def timed(module: str, *arguments: str, stdin: str, cache: str) -> tuple[float, list[str]]:
    """Runs a module in a new process, and returns the seconds that it took and its output."""
    started, environment = time.perf_counter(), os.environ | {"AMRJAX_CACHE": cache}
    command = [sys.executable, "-m", module, *arguments]
    output = subprocess.check_output(command, input=stdin, env=environment, encoding="utf-8")
    return time.perf_counter() - started, output.splitlines()


def as_text(graph: str) -> str:
    """Returns a graph in the compact layout, with one subword standing in for each symbol."""
    return " ".join("|" if x.is_symbol else x.text for x in compact_tokens(read_graph(graph)))


def compare(graphs: Sequence[str]) -> list[float]:
    """Returns the seconds with an empty compilation cache, with a full one, and of the script."""
    pieces, text = read_model_info(GENERATOR).vocabulary.pieces, "\n\n".join(graphs)
    with tempfile.TemporaryDirectory() as cache:
        cold, sentences = timed("amrjax", "generate", stdin=text, cache=cache)
        warm, _ = timed("amrjax", "generate", stdin=text, cache=cache)
        lengths = [len(pieces.encode(sentence)) + 1 for sentence in sentences]
        job = json.dumps([*zip(map(as_text, graphs), lengths, strict=True)])
        script, _ = timed("benchmarks.baseline.t5_script", stdin=job, cache=cache)
    return [cold, warm, script]


def main() -> None:
    """Prints a Markdown table of the times."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manual-dir", default="", help="as data.manual_dir")
    rows = read_rows("dev", parser.parse_args().manual_dir, GOLD_DOMAINS)
    by_domain = ([x["graph"] for x in rows if x["domain"] == name] for name in GOLD_DOMAINS)
    graphs = [graph for own in by_domain for graph in own[:_GRAPHS_PER_DOMAIN]]
    print("| Graphs | Empty cache | Full cache | `transformers` |\n| --- | --- | --- | --- |")
    for job in (graphs, graphs[_GRAPHS_PER_DOMAIN : _GRAPHS_PER_DOMAIN + 1]):
        print(f"| {len(job)} |", *(f"{seconds:.1f} s |" for seconds in compare(job)), flush=True)


if __name__ == "__main__":
    main()
