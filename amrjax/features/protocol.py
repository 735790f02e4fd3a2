"""The papers' lower-cased and tokenised protocols, applied to an example before anything else."""

import dataclasses
import functools
import itertools
import unicodedata
from collections.abc import Callable

from amrjax.graphs import tokens
from amrjax.graphs.example import Example
from amrjax.graphs.linearise import chain
from amrjax.settings import Settings


def apply_protocol(example: Example, settings: Settings) -> Example:
    """The example as the model sees it. With no option set, its target stays as written."""
    data, translates = settings.data, settings.model.translates
    example = _canonical_inputs(example)
    if settings.features.tokenise:
        example = (
            _moses(example, data.source_language, data.target_language)
            if translates
            else _one_space_a_token(example)
        )
    if example.source is not None and data.graphs == "self":
        cut = tokens.split if settings.features.tokenise else tokens.tokenise
        words = [example.source[start:end] for start, end in cut(example.source)]
        example = dataclasses.replace(example, graph=chain(words))
    return _lower(example) if settings.features.lowercase else example


def _canonical_inputs(example: Example) -> Example:
    """What looks the same reads the same: accents are composed, and spaces are plain and single."""

    def canonical(text: str) -> str:
        return " ".join(unicodedata.normalize("NFC", text).split())

    graph = example.graph
    return dataclasses.replace(
        example,
        graph=graph and dataclasses.replace(graph, nodes=tuple(map(canonical, graph.nodes))),
        source=example.source and canonical(example.source),
    )


def _moses(example: Example, source_language: str, target_language: str) -> Example:
    return dataclasses.replace(
        example,
        source=example.source and moses_tokeniser(source_language)(example.source),
        target=example.target and moses_tokeniser(target_language)(example.target),
    )


@functools.cache
def moses_tokeniser(language: str) -> Callable[[str], str]:
    import sacremoses  # It takes a second, and most models never need it.

    return functools.partial(
        sacremoses.MosesTokenizer(language).tokenize, escape=False, return_str=True
    )


def _one_space_a_token(example: Example) -> Example:
    """Keeps the tokens that the alignments count."""
    if not example.tokens:
        return example
    words = example.words()
    starts = itertools.accumulate((len(word) + bool(word) for word in words), initial=0)
    spans = tuple((start, start + len(word)) for start, word in zip(starts, words, strict=False))
    return dataclasses.replace(example, target=" ".join(filter(None, words)), tokens=spans)


def _lower(example: Example) -> Example:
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
