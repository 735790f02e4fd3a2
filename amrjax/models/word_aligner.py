"""Aligns each word with a node of the graph after the word has been chosen.

Bai et al. feed the decoder's attention into its next step. That attention is computed before the
word is chosen, so it is diffuse, whereas their training feeds in the sharp gold alignment. This
aligner needs only the words already written. So training can run it at all positions at once, and
the decoder gets the same kind of input in training as in search.
"""

import flax.linen as nn
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from amrjax.features.pieces import START
from amrjax.models.architecture import Architecture
from amrjax.models.interface import Memory
from amrjax.models.layers import masked_softmax
from amrjax.models.ops.dropout import dropout
from amrjax.models.ops.matmul import Linear, matmul

_INPUT_DROPOUT = 0.1
_NODE_EMBEDDING_WEIGHT = 0.5  # With this much of it in the key, a word starts out near its node.
_EXACT_MATCH_SCALE = 4.0
_MAX_HIDDEN_WIDTH = 128  # At T5's own width, the aligner would be a quarter of an adapter's size.


class WordAligner(nn.Module):
    """Predicts which graph node a target subword expresses, from it and the previous subword."""

    settings: Architecture

    def setup(self) -> None:
        s = self.settings
        hidden = min(s.width, _MAX_HIDDEN_WIDTH)
        self.word, self.previous_word = Linear(hidden, s.dtype), Linear(hidden, s.dtype)
        self.query, self.key = Linear(s.width, s.dtype), Linear(s.width, s.dtype)
        self.exact_match = self.param("exact_match", nn.initializers.ones, ())

    def keys(self, graph: Memory) -> Float[Array, "batch nodes width"]:
        """Returns each node's attention key, from its encoder state and its input embedding."""
        assert graph.structure is not None
        s, embedded = self.settings, self.settings.to_unit_scale(graph.structure.embedded)
        return self.key(s.states_for_heads(graph.states)) + _NODE_EMBEDDING_WEIGHT * embedded

    def __call__(
        self,
        ids: Int[Array, "batch queries"],
        embedded: Float[Array, "2 batch queries width"],
        keys: Float[Array, "batch nodes width"],
        graph: Memory,
    ) -> Float[Array, "batch queries nodes"]:
        """Returns each subword's distribution over nodes. The start token gets the NULL node.

        `embedded[0]` holds each subword's embedding, and `embedded[1]` holds the embedding of the
        subword before it.
        """
        assert graph.structure is not None
        s, structure = self.settings, graph.structure
        words, before = dropout(self, s.to_unit_scale(embedded), min(s.dropout, _INPUT_DROPOUT))
        queries = words + self.query(nn.relu(self.word(words) + self.previous_word(before)))
        scores = matmul(queries, keys, s.dtype, True) * s.width**-0.5
        scores += _EXACT_MATCH_SCALE * self.exact_match * (ids[..., None] == structure.ids[:, None])
        allowed = jnp.where(
            ids[..., None] == START, structure.is_null[:, None], graph.mask[:, None]
        )
        return masked_softmax(scores, allowed)
