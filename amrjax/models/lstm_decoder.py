"""The LSTM decoder of Song et al., with an additive attention for each memory."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from amrjax.features.batch import Batch
from amrjax.features.pieces import START
from amrjax.models.dropout import dropout
from amrjax.models.embedding import Embedding
from amrjax.models.interface import Cache, Memory, Predictions, Sizes, Step
from amrjax.models.layers import dense, masked_softmax
from amrjax.models.lstm import LstmState, lstm_update, matrix
from amrjax.settings import ModelSettings


class _Attention(NamedTuple):
    """v · tanh(W_m memory + W_s state + b), with `keys` = W_m memory + b made once."""

    memory: Memory
    keys: Float[Array, "batch positions width"]
    query: Float[Array, "width width"]
    score: Float[Array, "width 1"]

    def read(
        self, hidden: Float[Array, "batch beam width"]
    ) -> tuple[Float[Array, "batch beam context"], Float[Array, "batch beam positions"]]:
        energies = jnp.tanh(self.keys[:, None] + (hidden @ self.query)[:, :, None])
        weights = masked_softmax((energies * self.score[:, 0]).sum(-1), self.memory.mask[:, None])
        return weights @ self.memory.states, weights


class _State(NamedTuple):
    lstm: LstmState
    contexts: Float[Array, "batch beam contexts"]


class _Recurrence(NamedTuple):
    """All that one position needs of the weights and the memories."""

    attentions: list[_Attention]
    context_input: Float[Array, "contexts width"]
    kernel: Float[Array, "input_and_hidden gates"]
    bias: Float[Array, " gates"]

    def advance(
        self, state: _State, word: Float[Array, "batch beam width"]
    ) -> tuple[_State, Float[Array, "batch beam positions"]]:
        """`word` is the previous word's share of the LSTM's input."""
        dtype = self.kernel.dtype
        inputs = word + state.contexts.astype(dtype) @ self.context_input
        gates = jnp.concatenate([inputs, state.lstm.hidden.astype(dtype)], -1) @ self.kernel
        lstm = lstm_update(gates + self.bias, state.lstm.cell)
        reads = [attention.read(lstm.hidden.astype(dtype)) for attention in self.attentions]
        return _State(lstm, jnp.concatenate([context for context, _ in reads], -1)), reads[-1][1]


class LstmDecoder(nn.Module):
    settings: ModelSettings
    sizes: Sizes
    pieces: Embedding

    def setup(self) -> None:
        s = self.settings
        self.word_input = dense(s.width, s.dtype)
        self.output = dense(s.width if s.tied_output else self.sizes.pieces, s.dtype)

    def __call__(self, memories: tuple[Memory, ...], batch: Batch) -> Predictions:
        s, target = self.settings, jnp.asarray(batch.target)
        recurrence, start = self.init_cache(memories, 1, target.shape[1])
        previous = jnp.roll(target, 1, 1).at[:, 0].set(START)
        words = self.word_input(dropout(self, self.pieces(previous.T, s.word_dropout), s.dropout))

        def advance(state: _State, word: Array) -> tuple[_State, tuple[Array, Array, Array]]:
            state, attention = recurrence.advance(state, word[:, None])
            return state, (state.lstm.hidden, state.contexts, attention)

        _, outputs = jax.lax.scan(advance, start, words)
        hidden, contexts, attention = (x[:, :, 0].swapaxes(0, 1) for x in outputs)
        return Predictions(self._logits(hidden, contexts), attention)

    @nn.compact
    def init_cache(self, memories: tuple[Memory, ...], beam: int, length: int) -> Cache:
        """The state has a fixed size, so `length` does not matter."""
        width, dtype = self.settings.width, self.settings.dtype
        contexts = sum(memory.states.shape[-1] for memory in memories)
        attentions = [
            _Attention(
                memory,
                dense(width, dtype, name=f"key_{index}")(memory.states),
                matrix(self, f"query_{index}", width, width, dtype),
                matrix(self, f"score_{index}", width, 1, dtype),
            )
            for index, memory in enumerate(memories)
        ]
        recurrence = _Recurrence(
            attentions,
            matrix(self, "context_input", contexts, width, dtype),
            matrix(self, "kernel", 2 * width, 4 * width, dtype),
            self.param("bias", nn.initializers.zeros, (4 * width,)),
        )
        start = jnp.tanh(dense(2 * width, dtype, name="start")(memories[0].summary))
        start = jnp.repeat(start[:, None], beam, 1).astype(jnp.float32)
        lstm = LstmState(*jnp.split(start, 2, -1))
        return Cache(recurrence, _State(lstm, jnp.zeros((len(start), beam, contexts))))

    def step(
        self, cache: Cache, previous: Int[Array, "batch beam"], position: Int[Array, ""]
    ) -> tuple[Step, Cache]:
        state, attention = cache.shared.advance(cache.beams, self.word_input(self.pieces(previous)))
        logits = self._logits(state.lstm.hidden, state.contexts)
        return Step(nn.log_softmax(logits), attention), Cache(cache.shared, state)

    def _logits(
        self, hidden: Float[Array, "*shape width"], contexts: Float[Array, "*shape contexts"]
    ) -> Float[Array, "*shape pieces"]:
        s = self.settings
        output = self.output(dropout(self, jnp.concatenate([hidden, contexts], -1), s.dropout))
        return self.pieces.logits(output) if s.tied_output else output.astype(jnp.float32)
