"""Every system of both papers, put together from its settings."""

import dataclasses
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, PRNGKeyArray

from amrjax.devices.precision import best_dtype
from amrjax.features.batch import Batch
from amrjax.features.pieces import PAD
from amrjax.features.relations import NO_RELATION
from amrjax.features.vocabulary import Vocabulary
from amrjax.models.copying import Pointer
from amrjax.models.embedding import Embedding
from amrjax.models.grn import GraphRecurrentNetwork
from amrjax.models.interface import Cache, Memory, Predictions, Sizes, Step, StepFunction
from amrjax.models.layers import rematerialised
from amrjax.models.lstm import BiLstmEncoder
from amrjax.models.lstm_decoder import LstmDecoder
from amrjax.models.spelling import Spellings
from amrjax.models.t5 import T5Settings
from amrjax.models.transformer_decoder import TransformerDecoder
from amrjax.models.transformer_encoder import TransformerEncoder
from amrjax.settings import ModelSettings

Params = dict[str, Any]


class Network(nn.Module):
    """Flax makes weights only for the parts that the settings put to use."""

    settings: ModelSettings
    sizes: Sizes

    @classmethod
    def of(cls, settings: ModelSettings, vocabulary: Vocabulary) -> "Network":
        v = vocabulary
        labels = v.relations.labels + 1
        settings = T5Settings.of(settings, v.t5) if v.t5 else settings
        return cls(
            settings, Sizes(len(v.pieces), len(v.relations), labels, len(v.nodes), len(v.roles))
        )

    def setup(self) -> None:
        s, sizes = self.settings, self.sizes
        if s.dtype == "auto":
            s = dataclasses.replace(s, dtype=best_dtype())
        self.pieces = Embedding(sizes.pieces, s.width, s.dtype, scaled=not s.pretrained)
        self.nodes = Embedding(sizes.nodes, s.width)
        self.relations = Embedding(sizes.relations, s.relation_width)
        self.source_encoder = self._encoder(s.source_encoder, s)
        self.graph_encoder = self._encoder(s.graph_encoder, s)
        self.decoder = (
            LstmDecoder(s, sizes, self.pieces)
            if s.decoder == "lstm"
            else TransformerDecoder(s, sizes, self.pieces, self.relations)
        )
        self.pointer = Pointer(s)

    def __call__(self, batch: Batch) -> Predictions:
        memories = self.encode(batch)
        found = self.decoder(memories, batch)
        if not self.settings.copies:
            return found
        keys, spellings = self._copyable(memories, batch)
        _, before = spellings.along(jnp.asarray(batch.target)[:, None])
        progress = jax.tree.map(lambda x: x[:, :, 0].swapaxes(0, 1), before)
        assert found.states is not None
        logits = self.pointer(found.logits, found.states, keys, spellings, progress)
        return found._replace(logits=logits)

    def encode(self, batch: Batch) -> tuple[Memory, ...]:
        """The sentence's memory, if the model has one, and then the graph's."""
        s, memories = self.settings, []
        if s.translates:
            source = jnp.asarray(batch.source)
            memories.append(self.source_encoder(self.pieces(source, s.word_dropout), source != PAD))
        if s.graph_encoder != "none":
            nodes, structure = jnp.asarray(batch.nodes), []
            table = self.pieces if s.graph_encoder == "transformer" else self.nodes
            if s.graph_encoder == "transformer" and s.graph_relations:
                parts = jnp.unstack(jnp.asarray(batch.relations, jnp.int32), axis=-1)
                structure = [sum(self.relations(x) * (x != NO_RELATION)[..., None] for x in parts)]
            elif s.graph_encoder == "grn":
                structure = [jnp.asarray(batch.edges)]
            embedded = table(nodes, s.word_dropout)
            memories.append(self.graph_encoder(embedded, nodes != PAD, *structure))
        return tuple(memories)

    def init_cache(self, batch: Batch, beam: int, length: int) -> Cache:
        """Encodes the inputs, and makes room for `beam` hypotheses of `length` pieces."""
        memories = self.encode(batch)
        cache = self.decoder.init_cache(memories, beam, length)
        if not self.settings.copies:
            return cache
        keys, spellings = self._copyable(memories, batch)
        return Cache((cache.shared, keys, spellings), (cache.beams, spellings.start(beam)))

    def step(
        self, cache: Cache, previous: Int[Array, "batch beam"], position: Int[Array, ""]
    ) -> tuple[Step, Cache]:
        if not self.settings.copies:
            return self.decoder.step(cache, previous, position)
        (shared, keys, spellings), (beams, progress) = cache
        step, (shared, beams) = self.decoder.step(Cache(shared, beams), previous, position)
        assert step.states is not None
        progress = spellings.advance(progress, previous)
        step = step._replace(
            logits=self.pointer(step.logits, step.states, keys, spellings, progress)
        )
        return step, Cache((shared, keys, spellings), (beams, progress))

    def _copyable(
        self, memories: tuple[Memory, ...], batch: Batch
    ) -> tuple[Float[Array, "batch letters width"], Spellings]:
        assert batch.spellings is not None
        spellings = Spellings.of(batch.spellings)
        return self.pointer.keys(memories[-1], spellings), spellings

    @nn.nowrap
    def predict(self, params: Params, batch: Batch, key: PRNGKeyArray | None = None) -> Predictions:
        """The whole-sequence pass. With a key, dropout is on."""
        return self.bind({"params": params}, rngs={} if key is None else {"dropout": key})(batch)

    @nn.nowrap
    def decoding(
        self, params: Params, batch: Batch, beam: int, length: int
    ) -> tuple[StepFunction, Cache]:
        """`step` as a pure function, and its first cache."""

        def step(cache: Cache, previous: Array, position: Array) -> tuple[Step, Cache]:
            return self.bind({"params": params}).step(cache, previous, position)

        return step, self.bind({"params": params}).init_cache(batch, beam, length)

    @nn.nowrap
    def initial_params(self, key: PRNGKeyArray) -> Params:
        one = np.ones((1, 1), np.int32)
        edges, arcs = np.zeros((1, 1, 5), np.int32), np.zeros((1, 1, 3), np.int32)
        alignment, spellings = np.ones((1, 1, 1), np.float32), np.zeros((1, 1, 4), np.int32)
        batch = Batch(one, one, one[None, None], edges, one, arcs, alignment, spellings)
        return jax.jit(self.init)(key, batch)["params"]

    @nn.nowrap
    def _encoder(self, kind: str, settings: ModelSettings) -> nn.Module:
        if kind == "grn":
            return rematerialised(GraphRecurrentNetwork, settings)(settings, self.sizes.roles)
        if kind == "lstm":
            return rematerialised(BiLstmEncoder, settings)(settings)
        return TransformerEncoder(settings)
