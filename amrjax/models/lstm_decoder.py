"""The LSTM decoder of Song et al., with additive attention over each encoder's output."""

import functools
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.features.batch import Batch
from amrjax.features.pieces import START
from amrjax.models.architecture import Architecture
from amrjax.models.embedding import Embedding
from amrjax.models.interface import Cache, Memory, Predictions, Sizes, Step
from amrjax.models.layers import masked_softmax
from amrjax.models.lstm import LstmState, lstm_update, matrix
from amrjax.models.ops.dropout import dropout
from amrjax.models.ops.matmul import Linear
from amrjax.models.ops.recurrence import Multiply, multiplier, recurrent_scan


class _Attention(NamedTuple):
    """The parts of one additive attention that stay the same at every decoder step.

    Attention scores are v · tanh(W_m h + W_s state + b), where h is the encoder's output. `keys` is
    W_m h + b, and `score` is v.
    """

    keys: Float[Array, "batch positions width"]
    score: Float[Array, " width"]
    mask: Bool[Array, "batch positions"]


@functools.partial(jax.checkpoint, prevent_cse=False)  # The energies are too large to store.
def _attend(
    attention: _Attention, query: Float[Array, "batch beam width"]
) -> Float[Array, "batch beam positions"]:
    energies = jnp.tanh(attention.keys[:, None] + query[:, :, None])
    return masked_softmax(energies @ attention.score, attention.mask[:, None])


class _State(NamedTuple):
    lstm: LstmState
    contexts: Float[Array, "batch beam contexts"]


class _Constants(NamedTuple):
    attentions: list[_Attention]
    bias: Float[Array, " gates"]


def _advance(
    multiply: Multiply, constants: _Constants, state: _State, word: Float[Array, "batch beam width"]
) -> tuple[_State, tuple[Float[Array, "batch beam state"], Float[Array, "batch beam positions"]]]:
    """Runs the decoder's LSTM and its attention for one target position.

    `word` is the projected embedding of the previous word. The function returns the new state and
    two outputs: the hidden state concatenated with the context vectors, and the attention over the
    last encoder.
    """
    inputs = word + multiply("context_input", state.contexts)
    gates = multiply("kernel", jnp.concatenate([inputs, state.lstm.hidden], -1))
    lstm, parts = lstm_update(gates + constants.bias, state.lstm.cell), []
    for index, attention in enumerate(constants.attentions):
        weights = _attend(attention, multiply(f"query_{index}", lstm.hidden))
        parts.append(multiply(f"memory_{index}", weights))
    contexts = jnp.concatenate(parts, -1)
    return _State(lstm, contexts), (jnp.concatenate([lstm.hidden, contexts], -1), weights)


class LstmDecoder(nn.Module):
    """An LSTM whose input is the previous word and the previous context from each encoder."""

    settings: Architecture
    sizes: Sizes
    pieces: Embedding

    def setup(self) -> None:
        s = self.settings
        self.word_input = Linear(s.width, s.dtype)
        self.output = Linear(s.width if s.tied_output else self.sizes.pieces, s.dtype)

    def __call__(self, memories: tuple[Memory, ...], batch: Batch) -> Predictions:
        """Predicts every position of the target."""
        s, target = self.settings, jnp.asarray(batch.target)
        (matrices, constants), start = self.init_cache(memories, 1)
        previous = jnp.roll(target, 1, 1).at[:, 0].set(START)
        words = self.word_input(dropout(self, self.pieces(previous.T, s.word_dropout), s.dropout))
        _, outputs = recurrent_scan(
            _advance, s.dtype, matrices, constants, start, words[:, :, None]
        )
        states, attention = (x[:, :, 0].swapaxes(0, 1) for x in outputs)
        return Predictions(self._logits(states), attention, states=states)

    @nn.compact
    def init_cache(self, memories: tuple[Memory, ...], beam: int, *_sizes: int) -> Cache:
        """Returns the decoder's initial cache. An LSTM's does not grow with its output."""
        width, dtype = self.settings.width, self.settings.dtype
        contexts = sum(memory.states.shape[-1] for memory in memories)
        attentions, matrices = (
            [],
            {
                "context_input": matrix(self, "context_input", contexts, width),
                "kernel": matrix(self, "kernel", 2 * width, 4 * width),
            },
        )
        for index, memory in enumerate(memories):
            matrices[f"query_{index}"] = matrix(self, f"query_{index}", width, width)
            matrices[f"memory_{index}"] = memory.states
            keys = Linear(width, dtype, name=f"key_{index}")(memory.states)
            score = matrix(self, f"score_{index}", width, 1)[:, 0]
            attentions.append(_Attention(keys, score, memory.mask))
        constants = _Constants(attentions, self.param("bias", nn.initializers.zeros, (4 * width,)))
        start = jnp.tanh(Linear(2 * width, dtype, name="start")(memories[0].summary))
        lstm = LstmState(*jnp.split(jnp.repeat(start[:, None], beam, 1), 2, -1))
        return Cache((matrices, constants), _State(lstm, jnp.zeros((len(start), beam, contexts))))

    def step(
        self, cache: Cache, previous: Int[Array, "batch beam"], position: Int[Array, ""]
    ) -> tuple[Step, Cache]:
        """Predicts one position of every hypothesis."""
        (matrices, constants), word = cache.shared, self.word_input(self.pieces(previous))
        multiply = multiplier(matrices, self.settings.dtype)
        state, (states, attention) = _advance(multiply, constants, cache.beams, word)
        return Step(self._logits(states), attention, states=states), Cache(cache.shared, state)

    def _logits(self, states: Float[Array, "*shape state"]) -> Float[Array, "*shape pieces"]:
        output = self.output(dropout(self, states, self.settings.dropout))
        return self.pieces.logits(output) if self.settings.tied_output else output
