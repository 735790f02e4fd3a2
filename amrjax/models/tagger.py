"""The grammar tagger's network: a small head on the first layers of a frozen pretrained encoder."""

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.graphs.grammar import GROUPS
from amrjax.models.architecture import Architecture
from amrjax.models.interface import EncoderInput, Sizes
from amrjax.models.layers import MASKED
from amrjax.models.lstm import BiLstmEncoder
from amrjax.models.network import Params
from amrjax.models.ops.dropout import dropout
from amrjax.models.ops.matmul import Linear
from amrjax.models.transformer_encoder import TransformerEncoder
from amrjax.runtime.precision import matmul_precision


class TaggerHead(nn.Module):
    """Scores the classes of each group of features at each subword. Class 0 is "none".

    A bidirectional LSTM carries what an auxiliary or an article says to the word that it is about.

    Attributes:
        width: The width of the LSTM in each direction.
        group_sizes: The number of features in each group.
        dropout: The dropout rate in training.
    """

    width: int
    group_sizes: tuple[int, ...] = tuple(map(len, GROUPS.values()))
    dropout: float = 0.15

    @nn.compact
    def __call__(
        self, states: Float[Array, "batch positions width"], mask: Bool[Array, "batch positions"]
    ) -> Float[Array, "batch positions groups classes"]:
        s = Architecture(width=self.width, dropout=self.dropout, dtype="float32")
        inputs = Linear(s.width, s.dtype, name="input")(dropout(self, states, s.dropout))
        inputs = nn.LayerNorm(name="norm")(inputs)
        context = BiLstmEncoder(s, Sizes(0), name="lstm")(EncoderInput(inputs, mask)).states
        hidden = Linear(s.width, s.dtype, name="hidden")(jnp.concatenate([inputs, context], -1))
        sizes = self.group_sizes
        exists = jnp.arange(max(sizes) + 1) <= jnp.array(sizes)[:, None]
        logits = Linear(exists.size, s.dtype, name="output")(nn.relu(hidden))
        return jnp.where(exists, logits.reshape(*mask.shape, *exists.shape), MASKED)


def encode_subwords(
    encoder: TransformerEncoder,
    frozen: Params,
    embedded: Float[Array, "batch positions width"],
    mask: Bool[Array, "batch positions"],
) -> tuple[Float[Array, "batch positions width"]]:
    """Returns the states that the head reads."""
    with matmul_precision(encoder.settings.dtype):
        memory = encoder.bind({"params": frozen})(EncoderInput(embedded, mask))
    return (jax.nn.standardize(memory.states),)


def tag_subwords(
    encoder: TransformerEncoder,
    head: TaggerHead,
    frozen: Params,
    params: Params,
    embedded: Float[Array, "batch positions width"],
    mask: Bool[Array, "batch positions"],
) -> tuple[Int[Array, "batch positions groups"]]:
    """Returns the likeliest class of each group at each subword."""
    (states,) = encode_subwords(encoder, frozen, embedded, mask)
    with matmul_precision("float32"):
        return (head.bind({"params": params})(states, mask).argmax(-1),)
