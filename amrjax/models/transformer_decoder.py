"""The Transformer decoder over one or two encoders, with optional back-parsing heads."""

import operator
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from flax.traverse_util import flatten_dict, unflatten_dict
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
from amrjax.models.candidates import OwnSubwords, ShortlistIds
from amrjax.models.decoder_layer import DecoderLayer, NodeRelations, written
from amrjax.models.embedding import Embedding, embed_with_symbols
from amrjax.models.interface import Cache, Memory, Predictions, Sizes, Step
from amrjax.models.layers import KeysValues, Past, stack
from amrjax.models.ops.dropout import dropout
from amrjax.models.ops.step_kernel import COLLECTION as STEP_KERNELS
from amrjax.models.ops.step_kernel import StepKernel, step_kernels
from amrjax.models.positions import States
from amrjax.models.quantising import dtype_of
from amrjax.models.word_aware_feedback import AlignmentState, GraphConstants, WordAwareFeedback


class _Shared(NamedTuple):
    """The part of the decoder's cache that all hypotheses of an input share.

    This includes `past`, the self-attention keys and values, and `words`, the embeddings of the
    decoder's inputs. Each step writes these to slots that no hypothesis needs any more, where they
    stay however the beam is reordered. `positions` has the position of what each slot holds.
    """

    memories: tuple[Memory, ...]
    cross: list[list[KeysValues]]
    past: list[Past]
    positions: Int[Array, "batch slots"]
    words: Float[Array, "batch slots width"] | None
    graph: GraphConstants | None
    own: OwnSubwords | None = None


class _Beams(NamedTuple):
    """Each hypothesis's own part of the cache.

    Attributes:
        visible: Which slots of the shared self-attention cache belong to the hypothesis's prefix.
        last_input: The subword that the decoder read at the last step.
        parse: The node and arcs predicted at the last step, which Bai et al. feed into this step.
        arc_keys: The edge head's keys.
        alignments: The state of word-aware feedback.
    """

    visible: Bool[Array, "batch beam slots"]
    last_input: Int[Array, "batch beam"]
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
            inputs = words + self._feedback(prefix.parse, graph, words)
            relations, aligned = prefix.relations, prefix.parse.nodes
        else:
            alignment = None if batch.alignment is None else jnp.asarray(batch.alignment)
            parse = gold_parse(alignment, arcs, length, self.sizes.labels)
            inputs = words + self._feedback(parse, graph, words)
            inputs = jnp.concatenate([self.pieces(start_ids), inputs[:, :-1]], 1)
        inputs, bias = self.positions(inputs, jnp.arange(length), jnp.arange(length))
        inputs = dropout(self, inputs, s.dropout).astype(s.dtype)
        states, attention = self.layers(inputs, memories, bias, relations)
        logits, states = self._read_out(states)
        predictions = Predictions(logits, attention[-1], states=states, input_alignment=aligned)
        if s.edge_prediction and arcs is not None:
            of_arcs, of_labels = self.edges(states, arcs)
            predictions = predictions._replace(arcs=of_arcs, labels=of_labels)
        return predictions

    def init_cache(self, memories: tuple[Memory, ...], beam: int, length: int, slots: int) -> Cache:
        """Returns an empty cache for `beam` hypotheses of `length` subwords.

        They share `slots` keys and values. With fewer than `beam * length`, it may overflow.
        """
        s, (rows, nodes) = self.settings, memories[-1].mask.shape
        layer = DecoderLayer(s, parent=None)
        cross = [layer.apply(x, memories, method="project_memories") for x in self._by_layer()]
        vectors = jnp.zeros((rows, s.heads, slots, s.head_width), s.dtype)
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
        past, positions = [Past(vectors, vectors)] * s.decoder_layers, jnp.zeros((rows, slots), int)
        words = jnp.zeros((rows, slots, s.width)) if s.edge_feedback else None
        return Cache(
            _Shared(memories, cross, past, positions, words, graph),  # type: ignore[arg-type]
            _Beams(
                jnp.zeros((rows, beam, slots), bool),
                jnp.full((rows, beam), START),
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
        is_free, slots = jax.lax.top_k(1.0 * ~cache.beams.visible.any(1), beam)
        is_new = jnp.arange(shared.positions.shape[1]) == slots[..., None]
        visible = cache.beams.visible | is_new
        inputs = embed_with_symbols(self.pieces, self.symbols, previous)
        shared = shared._replace(
            positions=jnp.where(is_new.any(1), position, shared.positions),
            words=None if shared.words is None else written(shared.words, slots, inputs),
        )
        beams = cache.beams._replace(visible=visible)
        feedback, relations, beams = self._step_feedback(shared, beams, previous, inputs, position)
        states, bias = self.positions(inputs + feedback, position[None], shared.positions)
        states = states.astype(s.dtype)
        layer, past, kernels = DecoderLayer(s, parent=None), [], self.variables[STEP_KERNELS]
        for index, variables in enumerate(self._by_layer()):
            context = (shared.memories, shared.cross[index], shared.past[index], visible)
            arguments = (states, *context, slots, bias, relations)
            states, attention, new = layer.apply(variables, *arguments, method="step")  # type: ignore[misc]
            past.append(new)
        logits, states = self._read_out(states, kernels.get("table"), shared.own)
        candidates, overflows = shared.own and shared.own.candidates, is_free[:, -1] == 0
        step = Step(logits, attention, states=states, candidates=candidates, overflows=overflows)
        parse = beams.parse and beams.parse._replace(nodes=attention)
        if beams.arc_keys is not None:  # The model has an edge head.
            arcs, labels, arc_keys = self.edges.step(states, beams.arc_keys, position)
            step, beams = step._replace(arcs=arcs, labels=labels), beams._replace(arc_keys=arc_keys)
            parse = parse and Parse(attention, arcs, expected_labels(arcs, labels, position))
        return step, Cache(shared._replace(past=past), beams._replace(parse=parse))

    def _by_layer(self) -> list[dict[str, Any]]:
        """Returns each layer's variables: its weights, and its matrices as `StepKernel`s."""
        s, stacked = self.settings, self.variables["params"]["layers"]
        return [
            {
                "params": stacked
                if s.share_layers
                else jax.tree.map(operator.itemgetter(n), stacked),
                STEP_KERNELS: kernels,
            }
            for n, kernels in enumerate(self.variables[STEP_KERNELS]["by_layer"])
        ]

    def _step_feedback(
        self,
        shared: _Shared,
        beams: _Beams,
        previous: Int[Array, "batch beam"],
        embedded: States,
        position: Int[Array, ""],
    ) -> tuple[States | int, NodeRelations, _Beams]:
        """Finds what back-parsing adds to one step of search, given the previous subword.

        It returns the feedback to add to that subword's embedding, the relation vectors for
        attention over the graph, and the hypotheses' updated cache.
        """
        parse, relations = beams.parse, None
        if parse is None:
            assert shared.graph and beams.alignments
            before = self.pieces(beams.last_input)
            (parse, relations), alignments = self.word_aware.step(
                shared.graph, beams.alignments, previous, embedded, before, position
            )
            beams = beams._replace(last_input=previous, alignments=alignments)
        elif parse.arcs is not None:  # These point to outputs, which are read one step later.
            parse = parse._replace(arcs=jnp.roll(parse.arcs, 1, -1))
        if parse.arcs is not None:
            by_slot = jnp.take_along_axis(parse.arcs, shared.positions[:, None], -1)
            parse = parse._replace(arcs=by_slot * beams.visible)
        return self._feedback(parse, shared.memories[-1], shared.words), relations, beams

    def _feedback(
        self, parse: Parse, graph: Memory, words: Float[Array, "batch target width"] | None
    ) -> States | int:
        s, terms = self.settings, []
        if s.node_feedback:
            assert parse.nodes is not None
            terms.append(self.feedback.node_term(parse.nodes, graph.states))
        if s.edge_feedback:
            assert self.relations is not None and words is not None
            ids, is_shared = jnp.arange(self.sizes.labels + 1), s.label_embeddings == "shared"
            table = self.relations(ids + SELF) if is_shared else self.labels(ids)
            terms.append(self.feedback.edge_term(parse, table, words))
        return sum(dropout(self, term, s.feedback_dropout) for term in terms)

    def _read_out(
        self, states: States, table: StepKernel | None = None, own: OwnSubwords | None = None
    ) -> tuple[Float[Array, "batch queries pieces"], States]:
        """Returns the logits, and the states that the back-parsing heads read."""
        s, states = self.settings, self.norm(states)
        scaled = dropout(self, states, s.final_dropout) * s.output_scale
        if not s.tied_output:
            logits = self.output(scaled)
        else:
            logits = self.pieces.logits(scaled) if table is None else table.project(scaled)
        if own is not None:
            logits = jnp.concatenate([logits, own.logits(scaled)], -1)
        if self.symbols is not None:
            of_symbols = self.symbols.logits(scaled) * s.symbol_output_scale
            logits = jnp.concatenate([logits, of_symbols], -1)
        return logits, s.states_for_heads(states)


def decoder_step_kernels(
    settings: Architecture, params: dict[str, Any], table: Float[Array, "pieces width"], dtype: str
) -> dict[str, Any]:
    """Returns a decoder's collection of `StepKernel`s, for its layers and its output layer."""
    stacked = {
        name: step_kernels(x, dtype_of(name, dtype))
        for name, x in flatten_dict(params["layers"]).items()
        if name[-1] == "kernel"
    }
    indices = [0 if settings.share_layers else n for n in range(settings.decoder_layers)]
    layers = [unflatten_dict({name: x[n] for name, x in stacked.items()}) for n in indices]
    rows = table if settings.tied_output else params["output"]["kernel"].T
    gains = params["norm"]["scale"]
    output = StepKernel.smoothed(rows, gains) if dtype == "int8" else StepKernel.of(rows, dtype)
    if settings.tied_output:
        return {"by_layer": layers, "table": output}
    return {"by_layer": layers, "output": {"kernel": output}}


def with_shortlist(
    kernels: dict[str, Any], cache: Cache, shortlist: ShortlistIds, symbols: int
) -> tuple[dict[str, Any], Cache]:
    """Returns a decoder's `StepKernel`s and initial cache for scoring only a batch's shortlist."""
    output = kernels.get("table") or kernels["output"]["kernel"]
    common, own = output.take(shortlist.common), OwnSubwords.of(shortlist, output, symbols)
    narrowed = {"table": common} if "table" in kernels else {"output": {"kernel": common}}
    return kernels | narrowed, cache._replace(shared=cache.shared._replace(own=own))
