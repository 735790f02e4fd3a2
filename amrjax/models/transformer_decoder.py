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
from amrjax.models.embedding import Embedding
from amrjax.models.interface import Cache, Memory, Predictions, Sizes, Step
from amrjax.models.layers import Attention, FeedForward, KeysValues, stack
from amrjax.models.ops.dropout import dropout
from amrjax.models.positions import AttentionBias, States

Weights = Float[Array, "batch queries positions"]


class DecoderLayer(nn.Module):
    """Self-attention, attention to each memory in turn, and the feed-forward block."""

    settings: Architecture

    def setup(self) -> None:
        s = self.settings
        memories = s.encoders
        self.self_norm, self.self_attention = s.norm(), Attention(s)
        self.cross_norm = [s.norm() for _ in memories]
        self.cross_attention = [Attention(s) for _ in memories]
        self.feed_forward = FeedForward(s)

    def __call__(
        self, states: States, memories: tuple[Memory, ...], bias: AttentionBias
    ) -> tuple[States, Weights]:
        normed, causal = self.self_norm(states), jnp.tri(states.shape[1], dtype=bool)[None]
        keys_values = self.self_attention.project_keys_values(normed)
        attended, _ = self.self_attention(normed, keys_values, causal, bias=bias)
        return self._after_self_attention(
            states, attended, memories, self.project_memories(memories)
        )

    def project_memories(self, memories: tuple[Memory, ...]) -> list[KeysValues]:
        """Returns the keys and values of each encoder's output."""
        return [
            a.project_keys_values(m.states)
            for a, m in zip(self.cross_attention, memories, strict=True)
        ]

    def step(
        self,
        states: States,
        memories: tuple[Memory, ...],
        cross: list[KeysValues],
        past: KeysValues,
        visible: Bool[Array, "batch queries slots"],
        slot: Int[Array, ""],
        bias: AttentionBias,
    ) -> tuple[States, Weights, KeysValues]:
        """Runs one position of every hypothesis, writing their keys and values from `slot` on."""
        normed = self.self_norm(states)
        keys, values = self.self_attention.project_keys_values(normed)
        past = KeysValues(
            jax.lax.dynamic_update_slice_in_dim(past.keys, keys, slot, 3),
            jax.lax.dynamic_update_slice_in_dim(past.values, values, slot, 2),
        )
        attended, _ = self.self_attention(normed, past, visible, bias=bias)
        return *self._after_self_attention(states, attended, memories, cross), past

    def _after_self_attention(
        self,
        states: States,
        attended: States,
        memories: tuple[Memory, ...],
        cross: list[KeysValues],
    ) -> tuple[States, Weights]:
        states += dropout(self, attended, self.settings.dropout)
        for index, memory in enumerate(memories):
            normed, mask = self.cross_norm[index](states), memory.mask[:, None]
            attended, weights = self.cross_attention[index](normed, cross[index], mask)
            states += dropout(self, attended, self.settings.dropout)
        return self.feed_forward(states), weights.mean(1)


class _Shared(NamedTuple):
    """The part of the cache that hypotheses share.

    They share `past` too. Position t of hypothesis k writes its keys and values to slot
    t * beam + k, where they stay however the beam is reordered.
    """

    memories: tuple[Memory, ...]
    weights: list[Any]
    cross: list[list[KeysValues]]
    past: list[KeysValues]


class _Beams(NamedTuple):
    """Each hypothesis's own part of the cache. `visible` marks the slots that its prefix wrote."""

    visible: Bool[Array, "batch beam slots"]
    words: Int[Array, "batch beam target"]
    parse: Parse
    arc_keys: ArcKeys | None


class TransformerDecoder(nn.Module):
    """A decoder whose state at position t predicts word t, its node and its arcs."""

    settings: Architecture
    sizes: Sizes
    pieces: Embedding
    relations: Embedding | None = None

    def setup(self) -> None:
        s, sizes = self.settings, self.sizes
        self.positions = s.positions(True)
        self.layers, self.norm = stack(DecoderLayer, s, "layers", s.decoder_layers), s.norm()
        self.edges, self.feedback = EdgeHead(s, sizes.labels), Feedback(s)
        self.labels = Embedding(sizes.labels + 1, s.relation_width)
        self.output = s.dense(sizes.pieces)

    def __call__(self, memories: tuple[Memory, ...], batch: Batch) -> Predictions:
        """Predicts all positions at once, with the gold parse as feedback."""
        s, target = self.settings, jnp.asarray(batch.target)
        length, arcs = target.shape[1], None if batch.arcs is None else jnp.asarray(batch.arcs)
        alignment = None if batch.alignment is None else jnp.asarray(batch.alignment)
        parse = gold_parse(alignment, arcs, length, self.sizes.labels)
        words = self.pieces(target, s.word_dropout)
        inputs = words + self._feedback(parse, memories[-1], words[:, None])
        start = self.pieces(jnp.full_like(target[:, :1], START))
        inputs, positions = jnp.concatenate([start, inputs[:, :-1]], 1), jnp.arange(length)
        inputs, bias = self.positions(inputs, positions, positions)
        states, attention = self.layers(dropout(self, inputs, s.dropout), memories, bias)
        logits, states = self._read_out(states)
        predictions = Predictions(logits, attention[-1], states=states)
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
        slots = jnp.zeros((rows, s.heads, length * beam, s.head_width), s.dtype)
        arc_keys = jnp.zeros((rows, beam, length, s.biaffine_width))
        # Zero feedback at the start, as in the paper.
        parse = Parse(*(jnp.zeros((rows, beam, n)) for n in (nodes, length, self.sizes.labels + 1)))
        return Cache(
            _Shared(memories, weights, cross, [KeysValues(slots.mT, slots)] * s.decoder_layers),  # type: ignore[arg-type]
            _Beams(
                jnp.zeros((rows, beam, length * beam), bool),
                jnp.zeros((rows, beam, length), jnp.int32),
                parse,
                ArcKeys(arc_keys, arc_keys) if s.edge_prediction else None,
            ),
        )

    def step(
        self, cache: Cache, previous: Int[Array, "batch beam"], position: Int[Array, ""]
    ) -> tuple[Step, Cache]:
        """Predicts one position, with the parse predicted at the previous one as feedback."""
        s, (shared, (visible, words, parse, arc_keys)) = self.settings, cache
        beam = previous.shape[1]
        # Eq. 15 includes the parsed word's own embedding, and search has only now chosen that word.
        words = words.at[:, :, jnp.maximum(position - 1, 0)].set(previous)
        feedback = self._feedback(parse, shared.memories[-1], self.pieces(words))
        slots, slot = jnp.arange(visible.shape[2]), position * beam
        states, bias = self.positions(
            self.pieces(previous) + feedback, position[None], slots // beam
        )
        visible |= slots == slot + jnp.arange(beam)[:, None]
        layer, past = DecoderLayer(s, parent=None), []
        for weights, cross, old in zip(shared.weights, shared.cross, shared.past, strict=True):
            states, attention, new = layer.apply(  # type: ignore[misc]
                weights, states, shared.memories, cross, old, visible, slot, bias, method="step"
            )
            past.append(new)
        logits, states = self._read_out(states)
        step = Step(logits, attention, states=states)
        parse = parse._replace(nodes=attention)
        if s.edge_prediction:
            arcs, labels, arc_keys = self.edges.step(states, arc_keys, position)
            step = step._replace(arcs=arcs, labels=labels)
            parse = Parse(attention, arcs, expected_labels(arcs, labels, position))
        return step, Cache(shared._replace(past=past), _Beams(visible, words, parse, arc_keys))

    def _feedback(
        self, parse: Parse, graph: Memory, words: Float[Array, "batch #queries target width"]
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

    def _read_out(self, states: States) -> tuple[Float[Array, "batch queries pieces"], States]:
        """Returns the logits, and the states that the back-parsing heads read."""
        s, states = self.settings, self.norm(states)
        scaled = dropout(self, states, s.final_dropout) * s.output_scale
        logits = self.pieces.logits(scaled) if s.tied_output else self.output(scaled)
        return logits, s.states_for_heads(states)
