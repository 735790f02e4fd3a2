"""Preprocesses examples: normalises the inputs and, optionally, tokenises and lower-cases."""

import dataclasses
import functools
import itertools
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

import lazy_loader

from amrjax.english.tokens import split, tokenise
from amrjax.graphs.example import Example
from amrjax.graphs.linearise import chain

sacremoses = lazy_loader.load("sacremoses")  # It is slow to load, and most models never need it.


@dataclass(frozen=True)
class Preprocessor:
    """Turns an example into the form that its model sees. By default the target stays as written.

    Attributes:
        tokeniser: Rewrites the text with a space between tokens, or is None to leave it.
        chain_graph: Replaces the graph with the chain of the source's words, for Dual2seq (self).
        lowercase: Lower-cases the sentences and the graph's labels.
        sentence_is_source: Makes a graph's sentence the source, for a parser.
    """

    tokeniser: Callable[[Example], Example] | None = None
    chain_graph: bool = False
    lowercase: bool = False
    sentence_is_source: bool = False

    def __call__(self, example: Example) -> Example:
        if self.sentence_is_source and example.source is None:
            example = Example(example.id, example.graph, example.target, warnings=example.warnings)
        example = _normalise_inputs(example)
        if self.tokeniser:
            example = self.tokeniser(example)
        if self.chain_graph:
            source = example.source or ""
            spans = split(source) if self.tokeniser else tokenise(source)
            example = dataclasses.replace(example, graph=chain([source[a:b] for a, b in spans]))
        return _lowercase(example) if self.lowercase else example


@dataclass(frozen=True)
class MosesTokeniser:
    """Tokenises the source and the target with Moses, as Song et al. do."""

    source_language: str
    target_language: str

    def __call__(self, example: Example) -> Example:
        return dataclasses.replace(
            example,
            source=example.source and moses_tokeniser(self.source_language)(example.source),
            target=example.target and moses_tokeniser(self.target_language)(example.target),
        )


@dataclass(frozen=True)
class AlignmentTokeniser:
    """Rewrites the target as space-separated tokens, the same ones that its alignments index."""

    def __call__(self, example: Example) -> Example:
        if not example.tokens:
            return example
        words = example.words()
        starts = itertools.accumulate((len(word) + bool(word) for word in words), initial=0)
        spans = tuple((at, at + len(word)) for at, word in zip(starts, words, strict=False))
        return dataclasses.replace(example, target=" ".join(filter(None, words)), tokens=spans)


@functools.cache
def moses_tokeniser(language: str) -> Callable[[str], str]:
    """Returns a function that tokenises a sentence of this language with Moses."""
    return functools.partial(
        sacremoses.MosesTokenizer(language).tokenize, escape=False, return_str=True
    )


def _normalise_inputs(example: Example) -> Example:
    """Composes accents and collapses white space in the inputs, leaving the target alone."""

    def normalise(text: str) -> str:
        return " ".join(unicodedata.normalize("NFC", text).split())

    graph = example.graph
    return dataclasses.replace(
        example,
        graph=graph and dataclasses.replace(graph, nodes=tuple(map(normalise, graph.nodes))),
        source=example.source and normalise(example.source),
    )


def _lowercase(example: Example) -> Example:
    graph, target = example.graph, example.target or ""
    # Lower case can be longer: İ becomes two characters.
    moved = [0, *itertools.accumulate(len(character.lower()) for character in target)]
    return dataclasses.replace(
        example,
        graph=graph and dataclasses.replace(graph, nodes=tuple(n.lower() for n in graph.nodes)),
        source=example.source and example.source.lower(),
        target=example.target and target.lower(),
        tokens=tuple(
            (moved[start], moved[end]) if start < end else (0, 0) for start, end in example.tokens
        ),
    )
