"""All that is learned from the training split before training starts."""

import dataclasses
import functools
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from amrjax.features.piece_graph import cut_into_pieces
from amrjax.features.pieces import UNKNOWN, Pieces
from amrjax.features.projection import project_arcs
from amrjax.features.relations import Relations, commonest
from amrjax.features.t5 import Backbone, T5Pieces, T5Shape
from amrjax.graphs.aligner.aligner import Aligner
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Graph
from amrjax.graphs.linearise import linearise
from amrjax.settings import Settings

FILES = ("pieces.model", "vocabulary.json", "aligner.json")
_FIRST_WORD = UNKNOWN + 1
_MOST_ROLES = 1_000


@dataclass(frozen=True)
class WordList:
    """Whole words. Ids 0 and 1 are padding and the unknown word, as among pieces."""

    words: tuple[str, ...] = ()

    def __len__(self) -> int:
        return _FIRST_WORD + len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self._ids

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self._ids.get(word, UNKNOWN) for word in words]

    @functools.cached_property
    def _ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words, _FIRST_WORD)}


@dataclass(frozen=True)
class Vocabulary:
    """`relations` serve the graph Transformer; `nodes` and `roles`, the others and `check`."""

    pieces: Pieces
    relations: Relations
    nodes: WordList
    roles: WordList
    aligner: Aligner
    t5: T5Shape | None = None

    def to_files(self) -> dict[str, bytes]:
        tables = {
            "relations": dataclasses.asdict(self.relations),
            "nodes": self.nodes.words,
            "roles": self.roles.words,
            **({"t5": dataclasses.asdict(self.t5)} if self.t5 else {}),
        }
        texts = [
            json.dumps(x, ensure_ascii=False, sort_keys=True)
            for x in (tables, self.aligner.lexicon)
        ]
        return dict(zip(FILES, [self.pieces.proto, *map(str.encode, texts)], strict=True))

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> "Vocabulary":
        proto, tables_text, lexicon = (files[name] for name in FILES)
        tables = json.loads(tables_text)
        relations = tables["relations"]
        paths = tuple(map(tuple, relations["paths"]))
        t5 = T5Shape(**tables["t5"]) if "t5" in tables else None
        return cls(
            T5Pieces(proto) if t5 else Pieces(proto),
            Relations(paths, relations["labels"], tuple(relations["steps"])),
            WordList(tuple(tables["nodes"])),
            WordList(tuple(tables["roles"])),
            Aligner(json.loads(lexicon)),
            t5,
        )


def learn_vocabulary(
    examples: Iterable[Example],
    aligner: Aligner,
    settings: Settings,
    backbone: Backbone | None = None,
) -> Vocabulary:
    """`examples` are read several times. They follow the protocol and, where needed, have links."""
    encoder, features = settings.model.graph_encoder, settings.features

    def graphs() -> Iterator[Graph]:
        return (example.graph for example in examples if example.graph)

    texts = _texts(examples, encoder == "transformer" or settings.model.copies)
    pieces, t5 = backbone or (Pieces.learn(texts, features.pieces), None)
    relations, nodes, roles = Relations(), Counter[str](), Counter[str]()
    if encoder == "transformer":
        labels = _arc_labels(examples if settings.model.edge_prediction else (), pieces)
        cut = (cut_into_pieces(graph, pieces) for graph in graphs())
        relations = Relations.learn(cut, labels, features)
    for graph in graphs():
        nodes.update(linearise(graph) if encoder == "lstm" else graph.words())
        roles.update(edge.role for edge in graph.edges)
    node_list = WordList(commonest(nodes, features.node_words))
    role_list = WordList(commonest(roles, _MOST_ROLES))
    return Vocabulary(pieces, relations, node_list, role_list, aligner, t5)


def _texts(examples: Iterable[Example], with_nodes: bool) -> Iterator[str]:
    for example in examples:
        yield from filter(None, (example.source, example.target))
        if with_nodes and example.graph:
            yield " ".join(example.graph.words())


def _arc_labels(examples: Iterable[Example], pieces: Pieces) -> Counter[str]:
    labels: Counter[str] = Counter()
    for example in examples:
        assert example.graph and example.target is not None and example.links is not None
        cover = pieces.cover(example.target, example.tokens)
        labels.update(arc.label for arc in project_arcs(example.graph, example.links, cover))
    return labels
