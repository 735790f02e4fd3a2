"""The Transformer decoder over one or two memories, with the back-parsing heads as switches."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.features.batch import Batch
from amrjax.features.pieces import START
from amrjax.features.relations import SELF
from amrjax.models import backparsing
from amrjax.models.backparsing import EdgeHead, Feedback, Offers, Parse
from amrjax.models.dropout import dropout
from amrjax.models.embedding import Embedding, sinusoids
from amrjax.models.interface import Cache, Memory, Predictions, Sizes, Step
from amrjax.models.layers import Attention, FeedForward, KeysValues, dense, head_width, norm, stack
from amrjax.models.t5 import PositionBias, T5Settings
from amrjax.settings import ModelSettings

States = Float[Array, "batch queries width"]
Weights = Float[Array, "batch queries positions"]
Bias = Float[Array, "heads #queries keys"] | None


class DecoderLayer(nn.Module):
    """Self-attention, attention to each memory in turn, and the feed-forward block."""

    settings: ModelSettings

    def setup(self) -> None:
        s = self.settings
        memories = range(s.translates + (s.graph_encoder != "none"))
        self.self_norm, self.self_attention = norm(s), Attention(s)
        self.cross_norm = [norm(s) for _ in memories]
        self.cross_attention = [Attention(s) for _ in memories]
        self.feed_forward = FeedForward(s)

    def __call__(
        self, states: States, memories: tuple[Memory, ...], bias: Bias
    ) -> tuple[States, Weights]:
        normed, causal = self.self_norm(states), jnp.tri(states.shape[1], dtype=bool)[None]
        offered = self.self_attention.offer(normed)
        attended, _ = self.self_attention(normed, offered, causal, bias=bias)
        return self._finish(states, attended, memories, self.offer(memories))

    def offer(self, memories: tuple[Memory, ...]) -> list[KeysValues]:
        return [a.offer(m.states) for a, m in zip(self.cross_attention, memories, strict=True)]

    def step(
        self,
        states: States,
        memories: tuple[Memory, ...],
        offered: list[KeysValues],
        past: KeysValues,
        visible: Bool[Array, "batch queries slots"],
        slot: Int[Array, ""],
        bias: Bias,
    ) -> tuple[States, Weights, KeysValues]:
        """One position of every hypothesis, whose keys and values go to the slots from `slot`."""
        normed = self.self_norm(states)
        keys, values = self.self_attention.offer(normed)
        past = KeysValues(
            jax.lax.dynamic_update_slice_in_dim(past.keys, keys, slot, 3),
            jax.lax.dynamic_update_slice_in_dim(past.values, values, slot, 2),
        )
        attended, _ = self.self_attention(normed, past, visible, bias=bias)
        return *self._finish(states, attended, memories, offered), past

    def _finish(
        self,
        states: States,
        attended: States,
        memories: tuple[Memory, ...],
        offered: list[KeysValues],
    ) -> tuple[States, Weights]:
        states += dropout(self, attended, self.settings.dropout)
        for index, memory in enumerate(memories):
            normed, mask = self.cross_norm[index](states), memory.mask[:, None]
            attended, weights = self.cross_attention[index](normed, offered[index], mask)
            states += dropout(self, attended, self.settings.dropout)
        return self.feed_forward(states), weights.mean(1)


class _Shared(NamedTuple):
    """Hypotheses share their past: position t of beam k writes slot t * beam + k, for good."""

    memories: tuple[Memory, ...]
    weights: list[Any]
    offered: list[list[KeysValues]]
    past: list[KeysValues]


class _Beams(NamedTuple):
    """`visible` marks the slots of a hypothesis's own ancestors."""

    visible: Bool[Array, "batch beam slots"]
    words: Int[Array, "batch beam target"]
    parse: Parse
    offers: Offers | None


class TransformerDecoder(nn.Module):
    """The state at position t predicts word t, its node and its arcs."""

    settings: ModelSettings
    sizes: Sizes
    pieces: Embedding
    relations: Embedding | None = None

    def setup(self) -> None:
        s, sizes = self.settings, self.sizes
        self.depth = s.layers
        if isinstance(s, T5Settings):
            self.depth, self.positions = s.shape.decoder_layers, PositionBias(s.shape, True)
        self.layers, self.norm = stack(DecoderLayer, s, "layers", self.depth), norm(s)
        self.edges, self.feedback = EdgeHead(s, sizes.labels), Feedback(s)
        self.labels = Embedding(sizes.labels + 1, s.relation_width)
        self.output = dense(s, sizes.pieces)

    def __call__(self, memories: tuple[Memory, ...], batch: Batch) -> Predictions:
        """All positions at once, with the gold parse as feedback."""
        s, target = self.settings, jnp.asarray(batch.target)
        length, arcs = target.shape[1], None if batch.arcs is None else jnp.asarray(batch.arcs)
        alignment = None if batch.alignment is None else jnp.asarray(batch.alignment)
        parse = backparsing.gold_parse(alignment, arcs, length, self.sizes.labels)
        words = self.pieces(target, s.word_dropout)
        inputs = words + self._feedback(parse, memories[-1], words[:, None])
        start = self.pieces(jnp.full_like(target[:, :1], START))
        inputs, positions = jnp.concatenate([start, inputs[:, :-1]], 1), jnp.arange(length)
        inputs, bias = self._placed(inputs, positions, positions)
        states, attention = self.layers(dropout(self, inputs, s.dropout), memories, bias)
        logits, states = self._read_out(states)
        found = Predictions(logits, attention[-1], states=states)
        if s.edge_prediction and arcs is not None:
            of_arcs, of_labels = self.edges(states, arcs)
            found = found._replace(arcs=of_arcs, labels=of_labels)
        return found

    def init_cache(self, memories: tuple[Memory, ...], beam: int, length: int) -> Cache:
        s, (rows, nodes) = self.settings, memories[-1].mask.shape
        stacked = self.variables["params"]["layers"]
        # Sliced here, because slicing inside the search would copy every weight at every step.
        weights = [
            {"params": stacked if s.share_layers else jax.tree.map(lambda w, i=i: w[i], stacked)}
            for i in range(self.depth)
        ]
        layer = DecoderLayer(s, parent=None)
        offered = [layer.apply(w, memories, method="offer") for w in weights]
        slots = jnp.zeros((rows, s.heads, length * beam, head_width(s)), s.dtype)
        offers = jnp.zeros((rows, beam, length, s.biaffine_width))
        # Zero feedback at the start, as in the paper.
        parse = Parse(*(jnp.zeros((rows, beam, n)) for n in (nodes, length, self.sizes.labels + 1)))
        return Cache(
            _Shared(memories, weights, offered, [KeysValues(slots.mT, slots)] * self.depth),  # type: ignore[arg-type]
            _Beams(
                jnp.zeros((rows, beam, length * beam), bool),
                jnp.zeros((rows, beam, length), jnp.int32),
                parse,
                Offers(offers, offers) if s.edge_prediction else None,
            ),
        )

    def step(
        self, cache: Cache, previous: Int[Array, "batch beam"], position: Int[Array, ""]
    ) -> tuple[Step, Cache]:
        """One position, with the parse predicted at the one before as feedback."""
        s, (shared, (visible, words, parse, offers)) = self.settings, cache
        beam = previous.shape[1]
        # Eq. 15 can be finished only now that search has chosen the word which the parse was of.
        words = words.at[:, :, jnp.maximum(position - 1, 0)].set(previous)
        feedback = self._feedback(parse, shared.memories[-1], self.pieces(words))
        slots, slot = jnp.arange(visible.shape[2]), position * beam
        states, bias = self._placed(self.pieces(previous) + feedback, position[None], slots // beam)
        visible |= slots == slot + jnp.arange(beam)[:, None]
        layer, past = DecoderLayer(s, parent=None), []
        for weights, offered, old in zip(shared.weights, shared.offered, shared.past, strict=True):
            states, attention, new = layer.apply(  # type: ignore[misc]
                weights, states, shared.memories, offered, old, visible, slot, bias, method="step"
            )
            past.append(new)
        logits, states = self._read_out(states)
        step = Step(logits, attention, states=states)
        parse = parse._replace(nodes=attention)
        if s.edge_prediction:
            arcs, labels, offers = self.edges.step(states, offers, position)
            step = step._replace(arcs=arcs, labels=labels)
            parse = Parse(attention, arcs, backparsing.expected_labels(arcs, labels, position))
        return step, Cache(shared._replace(past=past), _Beams(visible, words, parse, offers))

    def _feedback(
        self, parse: Parse, graph: Memory, words: Float[Array, "batch #queries target width"]
    ) -> States | int:
        s, terms = self.settings, []
        if s.node_feedback:
            assert parse.nodes is not None
            terms.append(self.feedback.of_nodes(parse.nodes, graph.states))
        if s.edge_feedback:
            assert self.relations is not None
            ids, is_shared = jnp.arange(self.sizes.labels + 1), s.label_embeddings == "shared"
            table = self.relations(ids + SELF) if is_shared else self.labels(ids)
            terms.append(self.feedback.of_edges(parse, table, words))
        return sum(dropout(self, term, s.feedback_dropout) for term in terms)

    def _placed(
        self, inputs: States, queries: Int[Array, " #queries"], keys: Int[Array, " keys"]
    ) -> tuple[States, Bias]:
        """Positions enter with the inputs or, in T5, as a bias of self-attention."""
        if self.settings.pretrained:
            return inputs, self.positions(queries, keys)
        return inputs + sinusoids(queries, self.settings.width), None

    def _read_out(self, states: States) -> tuple[Float[Array, "batch queries pieces"], States]:
        """The logits, and the states for the heads."""
        s = self.settings
        read = states = self.norm(states)
        if isinstance(s, T5Settings):
            read = dropout(self, read, s.dropout) * (s.width**-0.5 if s.shape.scaled_output else 1)
            states = jax.nn.standardize(states)  # Their scale differs from one T5 to the next.
        return self.pieces.logits(read) if s.tied_output else self.output(read), states
