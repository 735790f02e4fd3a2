"""The Transformer decoder over one or two encoders, with optional back-parsing heads."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.features.batch import Batch
from amrjax.features.pieces import START
from amrjax.features.relations import SELF
from amrjax.models.architecture import Architecture
from amrjax.models.backparsing import (
    ArcKeys,
    EdgeHead,
    Feedback,
    Parse,
    expected_labels,
    gold_parse,
)
from amrjax.models.decoder_layer import DecoderLayer, NodeRelations
from amrjax.models.embedding import Embedding, embed_with_symbols
from amrjax.models.interface import Cache, Memory, Predictions, Sizes, Step
from amrjax.models.layers import KeysValues, stack
from amrjax.models.ops import int8
from amrjax.models.ops.dropout import dropout
from amrjax.models.positions import States
from amrjax.models.word_aware_feedback import AlignmentState, GraphConstants, WordAwareFeedback


class _Shared(NamedTuple):
    """The part of the decoder's cache that all hypotheses of an input share.

    This includes `past`, the self-attention keys and values. Position t of hypothesis k writes its
    keys and values to slot t * beam + k, where they stay however the beam is reordered.
    """

    memories: tuple[Memory, ...]
    weights: list[Any]
    cross: list[list[KeysValues]]
    past: list[KeysValues]
    graph: GraphConstants | None
    output: int8.Quantised | None


class _Beams(NamedTuple):
    """Each hypothesis's own part of the cache.

    Attributes:
        visible: Which slots of the shared self-attention cache belong to the hypothesis's prefix.
        words: Its subwords. With word-aware feedback, the start token comes first.
        parse: The node and arcs predicted at the last step, which Bai et al. feed into this step.
        arc_keys: The edge head's keys.
        alignments: The state of word-aware feedback.
    """

    visible: Bool[Array, "batch beam slots"]
    words: Int[Array, "batch beam target"]
    parse: Parse | None
    arc_keys: ArcKeys | None
    alignments: AlignmentState | None


class TransformerDecoder(nn.Module):
    """A decoder whose state at position t predicts word t, its node and its arcs.

    A parser's decoder is given `symbols`, which it writes as well as subwords.
    """

    settings: Architecture
    sizes: Sizes
    pieces: Embedding
    relations: Embedding | None = None
    symbols: Embedding | None = None

    def setup(self) -> None:
        s, sizes = self.settings, self.sizes
        self.positions = s.positions(True)
        self.layers, self.norm = stack(DecoderLayer, s, "layers", s.decoder_layers), s.norm()
        self.edges, self.feedback = EdgeHead(s, sizes.labels), Feedback(s)
        self.word_aware = WordAwareFeedback(s, sizes.labels)
        self.labels = Embedding(sizes.labels + 1, s.relation_width)
        self.output = s.dense(sizes.pieces)

    def __call__(self, memories: tuple[Memory, ...], batch: Batch) -> Predictions:
        """Predicts all target positions at once, with teacher forcing.

        With `model.feedback="paper"`, each position is fed the previous word's gold node and arcs.
        """
        s, target, graph = self.settings, jnp.asarray(batch.target), memories[-1]
        length, arcs = target.shape[1], None if batch.arcs is None else jnp.asarray(batch.arcs)
        words = embed_with_symbols(self.pieces, self.symbols, target, s.word_dropout)
        relations, aligned = None, None
        start_ids = jnp.full_like(target[:, :1], START)
        if s.aligns_words:
            ids = jnp.concatenate([start_ids, target[:, :-1]], 1)
            words = jnp.concatenate([self.pieces(start_ids), words[:, :-1]], 1)
            prefix = self.word_aware(self.word_aware.constants(graph), ids, self.pieces(ids))
            inputs = words + self._feedback(prefix.parse, graph, words[:, None])
            relations, aligned = prefix.relations, prefix.parse.nodes
        else:
            alignment = None if batch.alignment is None else jnp.asarray(batch.alignment)
            parse = gold_parse(alignment, arcs, length, self.sizes.labels)
            inputs = words + self._feedback(parse, graph, words[:, None])
            inputs = jnp.concatenate([self.pieces(start_ids), inputs[:, :-1]], 1)
        inputs, bias = self.positions(inputs, jnp.arange(length), jnp.arange(length))
        states, attention = self.layers(dropout(self, inputs, s.dropout), memories, bias, relations)
        logits, states = self._read_out(states)
        predictions = Predictions(logits, attention[-1], states=states, input_alignment=aligned)
        if s.edge_prediction and arcs is not None:
            of_arcs, of_labels = self.edges(states, arcs)
            predictions = predictions._replace(arcs=of_arcs, labels=of_labels)
        return predictions

    def init_cache(self, memories: tuple[Memory, ...], beam: int, length: int) -> Cache:
        """Returns an empty cache for `beam` hypotheses of `length` subwords."""
        s, (rows, nodes) = self.settings, memories[-1].mask.shape
        stacked = self.variables["params"]["layers"]
        # Sliced here, because slicing inside the search would copy every weight at every step.
        weights = [
            {"params": stacked if s.share_layers else jax.tree.map(lambda w, i=i: w[i], stacked)}
            for i in range(s.decoder_layers)
        ]
        layer = DecoderLayer(s, parent=None)
        cross = [layer.apply(w, memories, method="project_memories") for w in weights]
        output = None
        if s.int8:
            weights = [w | {int8.COLLECTION: int8.quantise_kernels(w["params"])} for w in weights]
            untied = None if s.tied_output else self.variables["params"]["output"]["kernel"]
            output = int8.Quantised.of(self.pieces.table.T if untied is None else untied)
        slots = jnp.zeros((rows, s.heads, length * beam, s.head_width), s.dtype)
        arc_keys = jnp.zeros((rows, beam, length, s.biaffine_width))
        graph, parse, alignments = None, None, None
        if s.aligns_words:
            graph, empty = (
                self.word_aware.constants(memories[-1]),
                jnp.zeros((rows, beam, length, nodes)),
            )
            alignments = AlignmentState(empty, empty[:, :, 0])
        else:  # The first step gets zero feedback, as in the paper.
            sizes = (nodes, length, self.sizes.labels + 1)
            parse = Parse(*(jnp.zeros((rows, beam, size)) for size in sizes))
        past = [KeysValues(slots.mT, slots)] * s.decoder_layers
        return Cache(
            _Shared(memories, weights, cross, past, graph, output),  # type: ignore[arg-type]
            _Beams(
                jnp.zeros((rows, beam, length * beam), bool),
                jnp.zeros((rows, beam, length), jnp.int32),
                parse,
                ArcKeys(arc_keys, arc_keys) if s.edge_prediction else None,
                alignments,
            ),
        )

    def step(
        self, cache: Cache, previous: Int[Array, "batch beam"], position: Int[Array, ""]
    ) -> tuple[Step, Cache]:
        """Predicts the next position of every hypothesis.

        A back-parsing decoder is also fed the node and arcs predicted for the previous word.
        """
        s, shared, beam = self.settings, cache.shared, previous.shape[1]
        inputs, relations, beams = self._step_inputs(shared, cache.beams, previous, position)
        slots, slot = jnp.arange(beams.visible.shape[2]), position * beam
        states, bias = self.positions(inputs, position[None], slots // beam)
        visible = beams.visible | (slots == slot + jnp.arange(beam)[:, None])
        layer, past = DecoderLayer(s, parent=None), []
        for weights, cross, old in zip(shared.weights, shared.cross, shared.past, strict=True):
            arguments = (states, shared.memories, cross, old, visible, slot, bias, relations)
            states, attention, new = layer.apply(weights, *arguments, method="step")  # type: ignore[misc]
            past.append(new)
        logits, states = self._read_out(states, shared.output)
        step, parse = (
            Step(logits, attention, states=states),
            beams.parse and beams.parse._replace(nodes=attention),
        )
        if beams.arc_keys is not None:  # The model has an edge head.
            arcs, labels, arc_keys = self.edges.step(states, beams.arc_keys, position)
            step, beams = step._replace(arcs=arcs, labels=labels), beams._replace(arc_keys=arc_keys)
            parse = parse and Parse(attention, arcs, expected_labels(arcs, labels, position))
        return step, Cache(shared._replace(past=past), beams._replace(visible=visible, parse=parse))

    def _step_inputs(
        self,
        shared: _Shared,
        beams: _Beams,
        previous: Int[Array, "batch beam"],
        position: Int[Array, ""],
    ) -> tuple[States, NodeRelations, _Beams]:
        """Builds the decoder's input for one step of search.

        It returns the previous word's embedding plus any back-parsing feedback, the relation
        vectors for attention over the graph, and the hypotheses' updated cache.
        """
        embedded = embed_with_symbols(self.pieces, self.symbols, previous)
        graph, last = shared.memories[-1], jnp.maximum(position - 1, 0)
        if beams.parse:
            # Eq. 15 includes the parsed word's own embedding, and search has only now chosen it.
            words = beams.words.at[:, :, last].set(previous)
            feedback = self._feedback(beams.parse, graph, self.pieces(words))
            return embedded + feedback, None, beams._replace(words=words)
        assert shared.graph and beams.alignments
        words = beams.words.at[:, :, position].set(previous)
        prefix, alignments = self.word_aware.step(
            shared.graph,
            beams.alignments,
            previous,
            embedded,
            self.pieces(words[:, :, last]),
            position,
        )
        feedback = self._feedback(prefix.parse, graph, self.pieces(words))
        return (
            embedded + feedback,
            prefix.relations,
            beams._replace(words=words, alignments=alignments),
        )

    def _feedback(
        self,
        parse: Parse,
        graph: Memory,
        words: Float[Array, "batch #queries target width"],
    ) -> States | int:
        s, terms = self.settings, []
        if s.node_feedback:
            assert parse.nodes is not None
            terms.append(self.feedback.node_term(parse.nodes, graph.states))
        if s.edge_feedback:
            assert self.relations is not None
            ids, is_shared = jnp.arange(self.sizes.labels + 1), s.label_embeddings == "shared"
            table = self.relations(ids + SELF) if is_shared else self.labels(ids)
            terms.append(self.feedback.edge_term(parse, table, words))
        return sum(dropout(self, term, s.feedback_dropout) for term in terms)

    def _read_out(
        self, states: States, quantised: int8.Quantised | None = None
    ) -> tuple[Float[Array, "batch queries pieces"], States]:
        """Returns the logits, and the states that the back-parsing heads read."""
        s, states = self.settings, self.norm(states)
        scaled = dropout(self, states, s.final_dropout) * s.output_scale
        if quantised is None:
            logits = self.pieces.logits(scaled) if s.tied_output else self.output(scaled)
        else:
            biases = {} if s.tied_output else self.variables["params"]["output"]
            logits = quantised.project(scaled) + biases.get("bias", 0)
        if self.symbols is not None:
            of_symbols = self.symbols.logits(scaled) * s.symbol_scale / s.embedding_scale
            logits = jnp.concatenate([logits, of_symbols], -1)
        return logits, s.states_for_heads(states)
