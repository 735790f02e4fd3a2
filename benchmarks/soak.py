"""Calls a generator many times with varied sizes and options, as a service would, on Linux.

It prints the process's memory and its number of memory mappings, which should both level off.
"""

import argparse
import random
import time

import psutil

import amrjax


def random_graph(chance: random.Random) -> str:
    """Returns a graph of 1 to 60 animals, with the small sizes most common."""
    animals = (chance.choice(["cat", "dog", "goat"]) for _ in range(int(61 ** chance.random())))
    return f"(a / and {' '.join(f':op{n} (x{n} / {x})' for n, x in enumerate(animals, 1))})"


def main() -> None:
    """Makes the calls, and prints ten lines of measurements."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--calls", type=int, default=2_000)
    parser.add_argument("--calls-per-option", type=int, default=100, help="then the beam changes")
    options = parser.parse_args()
    model, chance, process = amrjax.load(options.model), random.Random(0), psutil.Process()
    started = time.perf_counter()
    for call in range(options.calls):
        if call % options.calls_per_option == 0:
            beam, no_repeat = chance.randint(1, 12), chance.choice([0, 2, 3, 4])
        graphs = [random_graph(chance) for _ in range(chance.choice([1, 1, 2, 9]))]
        model.generate(graphs, beam=beam, no_repeat=no_repeat)
        if (call + 1) % max(options.calls // 10, 1) == 0:
            memory, mappings = process.memory_info().rss, len(process.memory_maps(grouped=False))
            seconds = time.perf_counter() - started
            print(
                f"{call + 1:5} calls {seconds:5.0f} s {memory / 1e9:5.2f} GB {mappings:6} mappings"
            )


if __name__ == "__main__":
    main()
