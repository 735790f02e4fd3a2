"""Assembles the whole encoder-decoder network, for any model of Bai et al. or Song et al."""

import dataclasses
import functools
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, Integer, PRNGKeyArray

from amrjax.features.batch import Batch
from amrjax.features.pieces import PAD
from amrjax.models import pair_relations
from amrjax.models.architecture import Architecture
from amrjax.models.candidates import ShortlistIds
from amrjax.models.copying import Pointer
from amrjax.models.embedding import Embedding, embed_with_symbols
from amrjax.models.encoders import UserEncoder, build_encoder
from amrjax.models.interface import (
    Cache,
    EncoderInput,
    GraphStructure,
    Memory,
    Predictions,
    Sizes,
    Step,
    StepFunction,
)
from amrjax.models.label_pieces import LabelPieces
from amrjax.models.lstm_decoder import LstmDecoder
from amrjax.models.ops.step_kernel import COLLECTION as STEP_KERNELS
from amrjax.models.pair_relations import PairRelations, normalise
from amrjax.models.quantising import stacked_kernels, without_kernels
from amrjax.models.transformer_decoder import (
    TransformerDecoder,
    decoder_step_kernels,
    with_shortlist,
)
from amrjax.runtime.precision import compute_dtype

Params = dict[str, Any]


class Network(nn.Module):
    """One or two encoders, a decoder that attends to them, and optionally a copy mechanism.

    Flax creates weights only for the parts that the settings put to use. The names of attributes
    are the keys of stored weights, here and in every other module.
    """

    settings: Architecture
    sizes: Sizes
    user_encoder: UserEncoder | None = None

    def setup(self) -> None:
        s, sizes = self.settings, self.sizes
        s = dataclasses.replace(s, dtype=compute_dtype(s.dtype))
        self.pieces = Embedding(sizes.pieces, s.width, s.dtype, s.embedding_scale)
        self.symbols = Embedding(sizes.symbols, s.width, s.dtype, s.symbol_scale)
        self.nodes = Embedding(sizes.nodes, s.width)
        self.relations = Embedding(sizes.relations, s.relation_width)
        if "source" in s.encoders:
            self.source_encoder = build_encoder(s.source_encoder, s, sizes)
        if "graph" in s.encoders:
            self.graph_encoder = build_encoder(s.graph_encoder, s, sizes, self.user_encoder)
        written = self.symbols if s.writes_graphs else None
        self.decoder = (
            LstmDecoder(s, sizes, self.pieces)
            if s.decoder == "lstm"
            else TransformerDecoder(s, sizes, self.pieces, self.relations, written)
        )
        self.pointer = Pointer(s)

    def __call__(self, batch: Batch) -> Predictions:
        """Predicts every position of the target at once, as training does."""
        memories = self.encode(batch)
        predictions = self.decoder(memories, batch)
        if not self.settings.copy:
            return predictions
        keys, labels = self._copyable(memories, batch)
        written = labels.states_before(jnp.asarray(batch.target))
        assert predictions.states is not None
        logits = self.pointer(predictions.logits, predictions.states, keys, labels, written)
        return predictions._replace(logits=logits)

    def encode(self, batch: Batch) -> tuple[Memory, ...]:
        """Returns each encoder's output: the source sentence's first, then the graph's."""
        s, memories = self.settings, []
        if "source" in s.encoders:
            source = jnp.asarray(batch.source)
            inputs = EncoderInput(self.pieces(source, s.word_dropout), source != PAD)
            memories.append(self.source_encoder(inputs))
        if "graph" in s.encoders:
            memories.append(self._encode_graph(batch))
        return tuple(memories)

    def init_cache(self, batch: Batch, beam: int, length: int, slots: int) -> Cache:
        """Encodes the inputs, and returns the decoder's initial cache.

        The cache has room for `beam` hypotheses of `length` subwords for each input. A
        Transformer's holds `slots` positions for all of them together.
        """
        memories = self.encode(batch)
        cache = self.decoder.init_cache(memories, beam, length, slots)
        if not self.settings.copy:
            return cache
        keys, labels = self._copyable(memories, batch)
        return Cache((cache.shared, keys, labels), (cache.beams, labels.initial_state(beam)))

    def step(
        self, cache: Cache, previous: Int[Array, "batch beam"], position: Int[Array, ""]
    ) -> tuple[Step, Cache]:
        """Predicts one position of every hypothesis, given the subword before it."""
        if not self.settings.copy:
            return self.decoder.step(cache, previous, position)
        (shared, keys, labels), (beams, written) = cache
        step, (shared, beams) = self.decoder.step(Cache(shared, beams), previous, position)
        assert step.states is not None
        written = labels.advance(written, previous)
        step = step._replace(logits=self.pointer(step.logits, step.states, keys, labels, written))
        return step, Cache((shared, keys, labels), (beams, written))

    def _encode_graph(self, batch: Batch) -> Memory:
        s, nodes, relations = self.settings, jnp.asarray(batch.nodes), None
        reads_subwords = s.reads_subword_graph
        if reads_subwords and (s.graph_relations or s.decoder_relations):
            relations = self._embed_relations(jnp.asarray(batch.relations))
        embed = functools.partial(embed_with_symbols, self.pieces, self.symbols)
        embedded = (embed if reads_subwords else self.nodes)(nodes, s.word_dropout)
        edges = None if batch.edges is None else jnp.asarray(batch.edges)
        memory = self.graph_encoder(
            EncoderInput(embedded, nodes != PAD, relations if s.graph_relations else None, edges)
        )
        if not s.aligns_words:
            return memory
        paths = normalise(relations) if isinstance(relations, jax.Array) else None
        rows = jnp.asarray(batch.relations, jnp.int32)[..., 0]
        return memory._replace(structure=GraphStructure(nodes, embed(nodes), rows, paths))

    def _embed_relations(
        self, rows: Integer[Array, "batch nodes nodes parts"]
    ) -> Float[Array, "batch nodes nodes relation"] | PairRelations:
        """Returns each pair's relation embedding or, for a large graph, the means to look it up."""
        s = self.settings
        needs_all = self.has_rng("dropout") or self.user_encoder or s.decoder_relations
        is_large = rows.shape[1] > pair_relations.MOST_POSITIONS_AT_ONCE
        relations = PairRelations(rows, self.relations(jnp.arange(self.sizes.relations)))
        return relations if is_large and not needs_all else relations.embedded()

    def _copyable(
        self, memories: tuple[Memory, ...], batch: Batch
    ) -> tuple[Float[Array, "batch label_pieces width"], LabelPieces]:
        assert batch.labels is not None
        labels = LabelPieces.of(batch.labels)
        return self.pointer.keys(memories[-1], labels), labels

    @nn.nowrap
    def for_steps(self, params: Params, int8: bool = False) -> Params:
        """Returns the weights, with a Transformer decoder's matrices also as `StepKernel`s.

        Search is faster if this is done once, and not in each call of `start_decoding`. Weights
        that have such kernels already are returned as they are, whatever `int8` says. With `int8`,
        Transformer encoders have them too, and the result serves for search alone.
        """
        s = self.settings
        if s.decoder == "lstm" or STEP_KERNELS in params:
            return params
        dtype = "int8" if int8 else compute_dtype(s.dtype)
        kernels = decoder_step_kernels(s, params["decoder"], params["pieces"]["table"], dtype)
        by_part = {"decoder": kernels}
        if not int8:
            return params | {STEP_KERNELS: by_part}
        for name in (
            f"{side}_encoder" for side, kind in s.encoders.items() if kind == "transformer"
        ):
            by_part[name] = {"layers": stacked_kernels(params[name]["layers"], s.share_layers)}
        return params | {x: without_kernels(params[x]) for x in by_part} | {STEP_KERNELS: by_part}

    @nn.nowrap
    def predict(self, params: Params, batch: Batch, key: PRNGKeyArray | None = None) -> Predictions:
        """Runs the network with these weights. Dropout is applied only if a PRNG key is given."""
        return self.bind({"params": params}, rngs={} if key is None else {"dropout": key})(batch)

    @nn.nowrap
    def start_decoding(
        self,
        params: Params,
        batch: Batch,
        beam: int,
        length: int,
        shortlist: ShortlistIds | None = None,
        slots: int | None = None,
    ) -> tuple[StepFunction, Cache]:
        """Encodes a batch, and returns the decoder's pure step function and its initial cache.

        A `shortlist` needs a decoder like T5's, with no copy mechanism and no bias in its output.
        By default the cache has so many `slots` that it cannot overflow.
        """
        kernels = dict(self.for_steps(params).get(STEP_KERNELS, {}))
        variables = {"params": params, STEP_KERNELS: kernels}
        cache = self.bind(variables).init_cache(batch, beam, length, slots or beam * length)
        if shortlist is not None:
            symbols = self.sizes.symbols * self.settings.writes_graphs
            kernels["decoder"], cache = with_shortlist(
                kernels["decoder"], cache, shortlist, symbols
            )

        def step(cache: Cache, previous: Array, position: Array) -> tuple[Step, Cache]:
            return self.bind(variables).step(cache, previous, position)

        return step, cache

    @nn.nowrap
    def initial_params(self, key: PRNGKeyArray) -> Params:
        """Returns random weights."""
        one = np.ones((1, 1), np.int32)
        edges, arcs = np.zeros((1, 1, 5), np.int32), np.zeros((1, 1, 3), np.int32)
        alignment, labels = np.ones((1, 1, 1), np.float32), np.zeros((1, 1, 4), np.int32)
        batch = Batch(one, one, one[None, None], edges, one, arcs, alignment, labels)
        return jax.jit(self.init)(key, batch)["params"]
