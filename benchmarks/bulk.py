"""Times a parser and a generator on a file of sentences, once their programs are compiled."""

import argparse
import resource
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import jax

import amrjax
from amrjax.storage.catalogue import GENERATOR, PARSER


def rate(answer: Callable[[Sequence], list], inputs: Sequence) -> tuple[list, float]:
    """Returns the answers, and how many inputs a second call answers in a second."""
    answer(inputs)
    started = time.perf_counter()
    return answer(inputs), len(inputs) / (time.perf_counter() - started)


def rates(sentences: Sequence[str], parser: str = PARSER, generator: str = GENERATOR) -> str:
    """Parses the sentences, generates from their parses, and describes how fast each was."""
    graphs, parsed = rate(amrjax.load(parser).parse, sentences)
    _, generated = rate(amrjax.load(generator).generate, graphs)
    words = sum(len(x.split()) for x in sentences) / len(sentences)
    return (
        f"{jax.devices()[0].device_kind}: {len(sentences):,} sentences of {words:.0f} words. "
        f"A second: {parsed:.1f} parsed, {generated:.1f} generated"
    )


def main() -> None:
    """Prints the two rates, and the peak memory."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="English, one sentence a line")
    parser.add_argument("--parser", default=PARSER)
    parser.add_argument("--generator", default=GENERATOR)
    options = parser.parse_args()
    print(rates(options.text.read_text("utf-8").splitlines(), options.parser, options.generator))
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


if __name__ == "__main__":
    main()
