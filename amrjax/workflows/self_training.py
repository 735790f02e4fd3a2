"""Makes training pairs from plain text: it parses each sentence, and keeps the trusted parses.

On an accelerator, search takes less time than the Python around it. So worker processes make the
networks' inputs and read their outputs, and this process only searches.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import sacrebleu

from amrjax.config.search_options import SearchOptions
from amrjax.decoding.results import WrittenGraph
from amrjax.english.anchors import Anchors
from amrjax.english.parser_errors import miscounts_negations
from amrjax.english.steering import PlainSentence, steer
from amrjax.english.value_checks import check_values
from amrjax.features.batch import Features
from amrjax.formats.amr import read_graph
from amrjax.graphs.example import Example
from amrjax.pipelines.explanation import example_with_text
from amrjax.pipelines.generator import Generator
from amrjax.pipelines.parser import Parser
from amrjax.runtime.cores import parallel_map

T = TypeVar("T")
R = TypeVar("R")
_BEAM, _SEARCHED_AT_ONCE, _SENT_AT_ONCE = 2, 4_096, 256
_WORDS_FOR_A_FAULT = 12  # A parse may lack or add one word in this many, but no name or value.
_LOWEST_CHRF = 45.0


class SilverPair(NamedTuple):
    """A sentence with its parse, and the chrF of the sentence that is generated from the parse."""

    id: str
    text: str
    graph: str
    chrf: float = 0.0

    def to_penman(self) -> str:
        """Returns the pair as a record for `data.silver`."""
        return f"# ::id {self.id}\n# ::snt {self.text}\n{self.graph}\n\n"


def self_train(
    parser: str, generator: str, sentences: Sequence[PlainSentence]
) -> Iterator[SilverPair]:
    """Yields the parses that cover their sentence, and that survive the round trip."""
    pairs = generate_again(generator, list(covering_parses(parser, sentences)))
    return (pair for pair in pairs if pair.chrf >= _LOWEST_CHRF)


def covering_parses(parser: str, sentences: Sequence[PlainSentence]) -> Iterator[SilverPair]:
    """Yields the parses that lose little of their sentence, and that fit any labelled predicate."""
    pipeline, ordered = _parser(parser), sorted(sentences, key=lambda x: len(x.text))

    def beams() -> Iterator[list[WrittenGraph]]:
        for chunk in _chunks(_in_workers(_parser_inputs, parser, ordered)):
            inputs, tables = zip(*chunk, strict=True)
            yield from pipeline.model.search_graphs(inputs, pipeline.settings, tables, len(ordered))

    return filter(None, _in_workers(_read, parser, zip(ordered, beams(), strict=True)))


def generate_again(generator: str, pairs: Sequence[SilverPair]) -> Iterator[SilverPair]:
    """Yields each pair with its `chrf`."""
    pipeline, ordered = _generator(generator), sorted(pairs, key=lambda x: len(x.graph))

    def texts() -> Iterator[str]:
        for inputs in _chunks(_in_workers(_generator_inputs, generator, ordered)):
            beams = pipeline.model.search(inputs, pipeline.settings, job_size=len(ordered))
            yield from (beam[0].text for beam in beams)

    return _in_workers(_compared, generator, zip(ordered, texts(), strict=True))


def _in_workers(function: Callable[[str, T], R], model: str, items: Iterable[T]) -> Iterator[R]:
    return parallel_map(
        functools.partial(function, model), items, chunk=_SENT_AT_ONCE, serial=_SENT_AT_ONCE
    )


def _chunks(items: Iterator[T]) -> Iterator[list[T]]:
    return iter(lambda: list(itertools.islice(items, _SEARCHED_AT_ONCE)), [])


@functools.cache
def _parser(model: str) -> Parser:
    return Parser(model, SearchOptions(_BEAM))


@functools.cache
def _generator(model: str) -> Generator:
    return Generator(model, SearchOptions(beam=1))


def _parser_inputs(model: str, sentence: PlainSentence) -> tuple[Features, np.ndarray]:
    parser = _parser(model)
    table = parser.anchor_table(Anchors.of(sentence.text, parser.info.vocabulary))
    return parser.info.featuriser.inputs(Example("", source=sentence.text)), table


def _read(model: str, searched: tuple[PlainSentence, list[WrittenGraph]]) -> SilverPair | None:
    (name, text, predicate), beam = searched
    vocabulary = _parser(model).info.vocabulary
    ((best, faults),) = _parser(model).best_readings(beam, Anchors.of(text, vocabulary))
    is_minor = all(fault.kind in ("word", "concept") for fault in faults)
    if best.truncated or not is_minor or len(faults) > len(text.split()) // _WORDS_FOR_A_FAULT:
        return None
    parse = steer(best.text, best.spans, predicate, vocabulary.frames) if predicate else best.text
    if parse is None or vocabulary.frames.unknown_in(graph := read_graph(parse)):
        return None
    is_wrong = check_values(graph, text) or miscounts_negations(example_with_text(graph, text))
    return None if is_wrong else SilverPair(name, text, parse)


def _generator_inputs(model: str, pair: SilverPair) -> Features:
    return _generator(model).info.featuriser.inputs(Example("", read_graph(pair.graph)))


def _compared(_: str, generated: tuple[SilverPair, str]) -> SilverPair:
    pair, text = generated
    return pair._replace(
        chrf=sacrebleu.CHRF(lowercase=True).sentence_score(text, [pair.text]).score
    )
