"""Times the built-in models in bulk on a CPU, beside CTranslate2 in int8 on their plain backbones.

    python -m benchmarks.beside_ctranslate2 SENTENCES.txt

Our time is that of a whole call, with its constraints, ranking and checks. CTranslate2 only
searches, with the same beam and the same numbers of subwords to read and to write. Compiling and
converting are not timed.
"""

import argparse
import functools
import os
import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import ctranslate2

import amrjax
from amrjax.features.batch import Lengths
from amrjax.formats.inputs import ListInputs
from amrjax.pipelines.generator import Generator
from amrjax.pipelines.model_pipeline import ModelPipeline
from amrjax.pipelines.parser import Parser
from amrjax.storage.catalogue import GENERATOR, PARSER, SMALL_GENERATOR, SMALL_PARSER
from benchmarks.bulk import rate

_ROWS = 32


@functools.cache
def translator(backbone: str) -> ctranslate2.Translator:
    """Converts a backbone. Each core searches its own batch, which is the fastest way in bulk."""
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(backbone).convert(folder, force=True)
        cores = len(os.sched_getaffinity(0))
        return ctranslate2.Translator(
            folder, compute_type="int8", inter_threads=cores, intra_threads=1
        )


def their_rate(pipeline: ModelPipeline, inputs: Sequence, outputs: Sequence) -> float:
    """Returns CTranslate2's inputs a second. No row waits: a batch runs for its mean length."""
    items = pipeline.read(ListInputs(inputs, "inputs"))
    pairs = pipeline.pair(items, ListInputs(outputs, "outputs"))
    sizes = [Lengths.of(pipeline.info.featuriser.with_target(x)) for x in pairs]
    sizes.sort(key=lambda x: -x.target)
    search = translator(pipeline.info.settings.model.pretrained.partition("@")[0]).translate_batch
    started, results = time.perf_counter(), []
    for start in range(0, len(sizes), _ROWS):
        batch = sizes[start : start + _ROWS]
        length = round(statistics.mean(x.target for x in batch))
        results += search(
            [["▁the"] * (x.source or x.nodes) for x in batch],
            beam_size=pipeline.settings.beam,
            min_decoding_length=length,
            max_decoding_length=length,
            asynchronous=True,
        )
    for result in results:
        result.result()
    return len(sizes) / (time.perf_counter() - started)


def main() -> None:
    """Prints a Markdown table of the sentences a second."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="English, one sentence a line")
    sentences = parser.parse_args().text.read_text("utf-8").splitlines()
    print("| Model | `amrjax` | CTranslate2 | Ratio |\n| --- | --- | --- | --- |")
    for reader, writer in [(SMALL_PARSER, SMALL_GENERATOR), (PARSER, GENERATOR)]:
        parses, parsed = rate(amrjax.load(reader).parse, sentences)
        texts, generated = rate(amrjax.load(writer).generate, parses)
        for name, ours, theirs in [
            (reader, parsed, their_rate(Parser(reader), sentences, parses)),
            (writer, generated, their_rate(Generator(writer), parses, texts)),
        ]:
            print(f"| `{name}` | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main()
