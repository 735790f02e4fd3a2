"""The parser's pipeline: English sentences in, and graphs out."""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence

from amrjax.decoding.results import Hypothesis, WrittenGraph
from amrjax.english.tokens import split, tokenise
from amrjax.features.batch import Features, Lengths
from amrjax.features.pieces import Pieces
from amrjax.formats.amr import read_graph
from amrjax.formats.entries import Entry, raise_first_error
from amrjax.formats.inputs import ListInputs
from amrjax.formats.limits import MAX_PARSED_PIECES
from amrjax.formats.penman_writer import to_penman
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Graph
from amrjax.pipelines.model_pipeline import ModelPipeline, Request
from amrjax.runtime.errors import RecordError

EMPTY_GRAPH = "(a / amr-empty)"
_LONGEST_SCORED = 512  # Longer pairs are scored step by step, which is too slow for ranking.


class Parser(ModelPipeline):
    """Parses sentences. The text of each hypothesis is a graph, as one line of PENMAN."""

    command = "parse"
    placeholder = EMPTY_GRAPH

    def featurise(self, example: Example) -> Features | None:
        features = super().featurise(example)
        if features and (length := len(features["source"]) - 1) > MAX_PARSED_PIECES:
            cause = f"it makes {length:,} pieces, over the limit of {MAX_PARSED_PIECES}"
            raise RecordError(f"{cause}: split it into sentences")
        return features

    def search(self, requests: Sequence[Request]) -> list[list[Hypothesis]]:
        beams = self.model.search_graphs([x.features for x in requests], self.settings)
        pieces, sentences = self.info.vocabulary.pieces, (x.example.source or "" for x in requests)
        return [_as_penman(*pair, pieces) for pair in zip(beams, sentences, strict=True)]

    def best_parses(self, sentences: Sequence[str]) -> list[str]:
        """Returns each sentence's best graph as a line of PENMAN, or else the empty graph."""
        distinct = dict.fromkeys(sentences)
        results = self.answer([Example("", source=sentence) for sentence in distinct])
        parses = dict(zip(distinct, (result.best.text for result in results), strict=True))
        return [parses[sentence] for sentence in sentences]

    def log_probs(self, sentences: Sequence[str], graphs: Sequence[Graph]) -> list[float | None]:
        """Returns each graph's log-probability given its sentence, or None for a long pair."""
        pairs = {}
        for n, (sentence, graph) in enumerate(zip(sentences, graphs, strict=True)):
            with contextlib.suppress(RecordError):
                pair = self.info.featuriser.with_target(Example("", graph, source=sentence))
                if max(Lengths.of(pair)) <= _LONGEST_SCORED:
                    pairs[n] = pair
        scores = dict(zip(pairs, self.model.score([*pairs.values()]), strict=True))
        return [scores.get(n) for n in range(len(graphs))]

    def _with_outputs(self, examples: Sequence[Example], outputs: ListInputs) -> Iterator[Example]:
        graphs = raise_first_error(outputs.graphs("amr").items)
        for example, entry in zip(examples, graphs, strict=True):
            yield dataclasses.replace(example, graph=entry.example.graph)


def with_parse(entry: Entry, parse: str) -> Entry:
    """Returns a sentence's entry with its parse as its graph, and a warning if that is empty."""
    old = entry.example
    failed = bool(old.source) and parse == EMPTY_GRAPH
    warnings = old.warnings + ("the parser found no graph for it",) * failed
    example = dataclasses.replace(old, graph=read_graph(parse), warnings=warnings)
    return Entry(entry.path, entry.line, example)


def _as_penman(beam: Sequence[WrittenGraph], sentence: str, pieces: Pieces) -> list[Hypothesis]:
    """Writes each graph with its constants as the sentence spells them: `Łódź`, and not `Lodz`."""
    words = [sentence[start:end] for start, end in (*split(sentence), *tokenise(sentence))]
    words += [part for word in words for part in word.split("-")]
    spellings = {pieces.respell(word): word for word in reversed(words)} | {x: x for x in words}

    def respelled(graph: Graph) -> Graph:
        nodes = list(graph.nodes)
        for node in (x for x in graph.literals if nodes[x] not in ("-", "+")):
            nodes[node] = " ".join(spellings.get(x, x) for x in nodes[node].split())
        return dataclasses.replace(graph, nodes=tuple(nodes))

    return [Hypothesis(to_penman(respelled(x.graph)), x.score, x.truncated) for x in beam]
