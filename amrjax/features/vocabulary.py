"""The vocabularies and the word aligner, which are learned from the data before training."""

import dataclasses
import functools
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from amrjax.english.aligner import Aligner
from amrjax.english.implied_names import ImpliedNames
from amrjax.features.graph_pieces import GraphPieces
from amrjax.features.piece_graph import PIECE_ROLE, ROOT_ROLE, PieceGraph
from amrjax.features.pieces import UNKNOWN, Pieces
from amrjax.features.projection import project_arcs
from amrjax.features.relations import Relations, commonest
from amrjax.features.shortlist import Shortlist, common_subwords
from amrjax.features.spec import FeatureSpec
from amrjax.features.subword_scheme import SubwordScheme
from amrjax.graphs.example import Example
from amrjax.graphs.frames import Frames
from amrjax.graphs.graph import SENSE, Graph
from amrjax.graphs.graph_tokens import ABOVE, MARKERS, SENSES
from amrjax.graphs.linearise import linearise
from amrjax.graphs.roles import STANDARD_ROLES

VOCABULARY_FILES = ("pieces.model", "vocabulary.json", "aligner.json")
_FIRST_WORD = UNKNOWN + 1
_MAX_ROLES = 1_000


@dataclass(frozen=True)
class WordList:
    """A vocabulary of whole words. Ids 0 and 1 are padding and the unknown word."""

    words: tuple[str, ...] = ()

    def __len__(self) -> int:
        return _FIRST_WORD + len(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self._ids

    def encode(self, words: Iterable[str]) -> list[int]:
        """Returns the id of each word."""
        return [self._ids.get(word, UNKNOWN) for word in words]

    @functools.cached_property
    def _ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words, _FIRST_WORD)}


@dataclass(frozen=True)
class Vocabulary:
    """All of a model's vocabularies, which turn text and graphs into ids, and its word aligner.

    Attributes:
        backbone: Decides how subwords are made, and how a graph is laid out in them.
        pieces: The subwords of nodes, source and target.
        relations: The label paths of the graph Transformer, and the arc labels.
        nodes: The whole-word nodes that the recurrent encoders read. A parser's include the
            frames, with their senses.
        roles: The edge labels, for encoders that read a list of edges.
        aligner: Aligns sentences with graphs, using what it learned from the training split.
        target_symbols: What a parser writes besides subwords: markers, senses and roles.
        frames: The frames that an anchored parser or an annotated layout knows, with their roles.
        common: The subwords that are on every input's shortlist, if the backbone is pretrained.
    """

    backbone: SubwordScheme
    pieces: Pieces
    relations: Relations
    nodes: WordList
    roles: WordList
    aligner: Aligner
    target_symbols: tuple[str, ...] = ()
    frames: Frames = dataclasses.field(default_factory=Frames)
    common: tuple[int, ...] = ()

    @property
    def symbols(self) -> tuple[str, ...]:
        """The tokens that have embeddings of their own, and ids that follow the subwords'."""
        return self.target_symbols or self.backbone.symbols

    @functools.cached_property
    def graph_pieces(self) -> GraphPieces:
        """The vocabulary in which a parser writes graphs."""
        return GraphPieces(self.pieces, self.target_symbols)

    @functools.cached_property
    def shortlist(self) -> Shortlist | None:
        """What chooses the subwords that search scores for an input, if there are common ones."""
        return Shortlist(self.pieces, self.common) if self.common else None

    def lay_out(self, graph: Graph, context: Sequence[str] = ()) -> PieceGraph:
        """Returns the graph, and any sentence with gaps, as the subwords that the encoder reads."""
        return self.backbone.lay_out(graph, self.pieces, self.frames, context)

    def is_one_subword(self, word: str) -> bool:
        """Returns whether a word is common enough to be a single subword."""
        return len(self.pieces.encode(word)) == 1

    def respell(self, text: str) -> str:
        """Returns the text as the model reads and writes it, which may be in ASCII."""
        return self.pieces.respell(text)

    @functools.cached_property
    def names_implied_by(self) -> ImpliedNames:
        """The function that returns the names that a word may stand for."""
        return ImpliedNames(self.nodes.words)

    def to_files(self) -> dict[str, bytes]:
        """Returns the content of each of `VOCABULARY_FILES`."""
        tables = {
            "relations": dataclasses.asdict(self.relations),
            "nodes": self.nodes.words,
            "roles": self.roles.words,
            **self.backbone.to_tables(),
            **({"target_symbols": self.target_symbols} if self.target_symbols else {}),
            **({"frames": self.frames.to_table()} if self.frames else {}),
            **({"common": self.common} if self.common else {}),
        }
        texts = [
            json.dumps(x, ensure_ascii=False, sort_keys=True)
            for x in (tables, self.aligner.lexicon)
        ]
        contents = [self.pieces.proto, *map(str.encode, texts)]
        return dict(zip(VOCABULARY_FILES, contents, strict=True))

    @classmethod
    def from_files(cls, files: Mapping[str, bytes], kind: type[SubwordScheme]) -> "Vocabulary":
        """Rebuilds a vocabulary from the result of `to_files`. `kind` is its backbone's class."""
        proto, tables_text, lexicon = (files[name] for name in VOCABULARY_FILES)
        tables = json.loads(tables_text)
        backbone, relations = kind.from_tables(tables, proto), tables["relations"]
        paths = tuple(map(tuple, relations["paths"]))
        return cls(
            backbone,
            backbone.load_pieces(proto),
            Relations(paths, relations["labels"], tuple(relations["steps"])),
            WordList(tuple(tables["nodes"])),
            WordList(tuple(tables["roles"])),
            Aligner(json.loads(lexicon)),
            tuple(tables.get("target_symbols", ())),
            Frames.from_table(tables["frames"]) if "frames" in tables else Frames(),
            tuple(tables.get("common", ())),
        )


def learn_vocabulary(
    examples: Iterable[Example], aligner: Aligner, spec: FeatureSpec, backbone: SubwordScheme
) -> Vocabulary:
    """Learns a vocabulary from preprocessed examples, which it iterates over several times."""

    def graphs() -> Iterator[Graph]:
        return (example.graph for example in examples if example.graph)

    with_nodes = spec.graph == "subwords" or spec.copyable_labels or spec.graph_target
    pieces = backbone.new_pieces(_texts(examples, with_nodes), spec.limits.pieces)
    relations, nodes, roles = Relations(), Counter[str](), Counter[str]()
    if spec.graph == "subwords":
        labels = _count_arc_labels(examples if spec.gold_arcs else (), pieces)
        piece_graphs = (backbone.lay_out(graph, pieces, Frames()) for graph in graphs())
        relations = Relations.learn(piece_graphs, labels, spec.limits)
    for graph in graphs():
        nodes.update(linearise(graph) if spec.graph == "linearised" else graph.words())
        roles.update(edge.role for edge in graph.edges)
        if spec.graph == "subwords" and spec.edges:
            roles.update([ROOT_ROLE, PIECE_ROLE])
        if spec.graph_target:
            nodes.update(set(graph.nodes) - set(graph.words()))
    node_list = WordList(commonest(nodes, spec.limits.node_words))
    role_list = WordList(commonest(roles, _MAX_ROLES))
    symbols = _target_symbols(graphs()) if spec.graph_target else ()
    outputs = (output_words(x, spec.graph_target) for x in examples)
    common = common_subwords(outputs, pieces) if backbone.is_pretrained else ()
    return Vocabulary(
        backbone, pieces, relations, node_list, role_list, aligner, symbols, common=common
    )


def output_words(example: Example, graph_target: bool) -> str:
    """Returns what a decoder must spell from memory: a sentence, or else a graph's concepts."""
    if not (graph_target and (graph := example.graph)):
        return example.target or ""
    return " ".join(SENSE.sub("", x) for n, x in enumerate(graph.nodes) if n not in graph.literals)


def for_anchored_target(vocabulary: Vocabulary, frames: Frames, gold: list[Graph]) -> Vocabulary:
    """Returns a parser's vocabulary with the roles of AMR, and these frames.

    Gold graphs add to both. A parser's graphs do not, since their rare labels are mistakes.
    """
    symbols = dict.fromkeys([*MARKERS, ABOVE, *SENSES, *STANDARD_ROLES, *_target_symbols(gold)])
    frames = frames.with_graphs(gold)
    return dataclasses.replace(vocabulary, target_symbols=tuple(symbols), frames=frames)


def _target_symbols(graphs: Iterable[Graph]) -> tuple[str, ...]:
    roles = Counter(
        role for graph in graphs for branches in graph.branches() for role, _ in branches
    )
    return (*MARKERS, *SENSES, *commonest(roles, _MAX_ROLES))


def _texts(examples: Iterable[Example], with_nodes: bool) -> Iterator[str]:
    for example in examples:
        yield from filter(None, (example.source, example.target))
        if with_nodes and example.graph:
            yield " ".join(example.graph.words())


def _count_arc_labels(examples: Iterable[Example], pieces: Pieces) -> Counter[str]:
    labels: Counter[str] = Counter()
    for example in examples:
        assert example.graph and example.target is not None and example.links is not None
        positions = pieces.token_positions(example.target, example.tokens)
        labels.update(arc.label for arc in project_arcs(example.graph, example.links, positions))
    return labels
