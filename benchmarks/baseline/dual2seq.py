"""Dual2seq, with `nn.LSTM` as its sentence encoder and `nn.LSTMCell` in its decoder."""

from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from amrjax.config.model import ModelSettings
from amrjax.config.settings import Settings
from amrjax.features.pieces import PAD, START
from benchmarks.baseline.parts import Embedding, Tensors, Weights, linear, shifted, word_loss


class Memory(NamedTuple):
    """An encoder's states, with their attention keys and their padding mask."""

    states: Float[Tensor, "batch positions width"]
    keys: Float[Tensor, "batch positions key"]
    padding: Tensor


def _lstm_weights(inputs: Any, recurrent: Any, bias: Any, suffix: str = "") -> Tensors:
    """Converts LSTM weights to PyTorch's gate order (i, f, u, o) from amrjax's (i, o, f, u)."""
    named = {"weight_ih": inputs.T, "weight_hh": recurrent.T, "bias_ih": bias, "bias_hh": 0 * bias}
    return {
        name + suffix: torch.tensor(np.concatenate([np.split(x, 4)[n] for n in (0, 2, 3, 1)]))
        for name, x in named.items()
    }


class Grn(nn.Module):
    """The graph recurrent network that encodes the graph."""

    def __init__(self, weights: Weights, settings: ModelSettings) -> None:
        super().__init__()
        self.transitions, self.roles = settings.transitions, Embedding(**weights["roles"])
        self.edge, self.input = linear(**weights["edge"]), linear(**weights["input"])
        self.recurrent = linear(weights["recurrent"])

    def forward(
        self, x: Float[Tensor, "batch nodes width"], edges: Int[Tensor, "batch edges 5"]
    ) -> Float[Tensor, "batch nodes width"]:
        """Returns each node's hidden state after all the state transitions."""
        size = x.shape[1]
        parents, children = (functional.one_hot(edges[..., n], size).float() for n in (0, 1))
        receivers = torch.stack([children * edges[..., 3:4], parents * edges[..., 4:5]], -1)
        neighbours = torch.einsum(
            "bejd,bekd->bjdk", receivers, torch.stack([parents, children], -1)
        )
        neighbours = (neighbours + torch.eye(size, device=x.device)[:, None]).flatten(1, 2)
        labels = torch.einsum("bejd,ber->bjdr", receivers, self.roles(edges[..., 2])).flatten(1, 2)
        sums = torch.cat([neighbours @ x, labels + self.roles(edges.new_zeros(()))], -1)
        gates = constant = self.input(self.edge(sums).tanh().reshape(len(x), size, -1))
        cell = torch.zeros_like(x)
        for remaining in reversed(range(self.transitions)):
            i, o, f, u = gates.chunk(4, -1)
            cell = f.sigmoid() * cell + i.sigmoid() * u.tanh()
            hidden = o.sigmoid() * cell.tanh()
            if remaining:
                gates = constant + self.recurrent((neighbours @ hidden).reshape(len(x), size, -1))
        return hidden


class Dual2seq(nn.Module):
    """An LSTM decoder that attends to both a BiLSTM sentence encoder and a graph encoder."""

    def __init__(self, weights: Weights, settings: Settings) -> None:
        super().__init__()
        self.settings, width, d = settings, settings.model.width, weights["decoder"]
        self.pieces, self.nodes = Embedding(**weights["pieces"]), Embedding(**weights["nodes"])
        self.lstm = nn.LSTM(width, width, batch_first=True, bidirectional=True)
        state: Tensors = {}
        for name, suffix in [("forward", "_l0"), ("backward", "_l0_reverse")]:
            direction = weights["source_encoder"][name]
            state |= _lstm_weights(
                direction["input"]["kernel"],
                direction["recurrent"],
                direction["input"]["bias"],
                suffix,
            )
        self.lstm.load_state_dict(state)
        self.grn, self.cell = (
            Grn(weights["graph_encoder"], settings.model),
            nn.LSTMCell(width, width),
        )
        self.cell.load_state_dict(
            _lstm_weights(d["kernel"][:width], d["kernel"][width:], d["bias"])
        )
        self.start, self.output = linear(**d["start"]), linear(**d["output"])
        self.word_input, self.context_input = linear(**d["word_input"]), linear(d["context_input"])
        self.keys = nn.ModuleList(linear(**d[f"key_{n}"]) for n in (0, 1))
        self.queries = nn.ModuleList(linear(d[f"query_{n}"]) for n in (0, 1))
        self.scores = nn.ModuleList(linear(d[f"score_{n}"]) for n in (0, 1))
        self.dropout = nn.Dropout(settings.model.dropout)

    def encode(self, batch: Tensors, beam: int) -> tuple[list[Memory], tuple[Tensor, ...]]:
        """Returns the memories, and the decoder's first hidden state, cell and contexts."""
        source, nodes, rate = batch["source"], batch["nodes"], self.settings.model.word_dropout
        lengths = (source != PAD).sum(1).cpu()
        x = self.dropout(self.pieces(source, rate))
        packed, (last, _) = self.lstm(pack_padded_sequence(x, lengths, True, enforce_sorted=False))
        sentence = pad_packed_sequence(packed, True, total_length=source.shape[1])[0]
        graph = self.grn(self.dropout(self.nodes(nodes, rate)), batch["edges"])
        memories = [
            Memory(states, key(states), (ids == PAD)[:, None])
            for states, key, ids in zip(
                map(self.dropout, (sentence, graph)), self.keys, (source, nodes), strict=True
            )
        ]
        start = self.start(torch.cat(list(last), -1)).tanh().repeat_interleave(beam, 0)
        return memories, (*start.chunk(2, -1), start.new_zeros(len(start), 3 * x.shape[-1]))

    def advance(
        self, memories: list[Memory], state: tuple[Tensor, ...], word: Tensor
    ) -> tuple[Tensor, ...]:
        """Runs one decoder step, and returns the new hidden state, cell and context."""
        hidden, cell = self.cell(word + self.context_input(state[2]), state[:2])
        contexts = []
        for memory, query, score in zip(memories, self.queries, self.scores, strict=True):
            queries = query(hidden).reshape(len(memory.keys), -1, 1, hidden.shape[-1])
            energies = score((memory.keys[:, None] + queries).tanh())[..., 0]
            contexts.append(energies.masked_fill(memory.padding, -1e9).softmax(-1) @ memory.states)
        return hidden, cell, torch.cat(contexts, -1).flatten(0, 1)

    def logits(self, x: Float[Tensor, "*shape features"]) -> Float[Tensor, "*shape pieces"]:
        x = self.output(self.dropout(x))
        return functional.linear(x, self.pieces.table) if self.settings.model.tied_output else x

    def forward(self, batch: Tensors) -> Float[Tensor, ""]:
        """Returns the training loss per target token."""
        s, target, (memories, state), outputs = (
            self.settings,
            batch["target"],
            self.encode(batch, 1),
            [],
        )
        words = self.word_input(self.dropout(self.pieces(shifted(target), s.model.word_dropout)))
        for word in words.unbind(1):
            state = self.advance(memories, state, word)
            outputs.append(torch.cat([state[0], state[2]], -1))
        logits = self.logits(torch.stack(outputs, 1))
        return word_loss(logits, target, s.loss.label_smoothing) / (target != PAD).sum()

    def steps(
        self, batch: Tensors, beam: int, length: int
    ) -> Generator[
        Float[Tensor, "hypotheses pieces"], tuple[Int[Tensor, " hypotheses"], ...], None
    ]:
        """Decodes step by step: yields logits, and is sent each hypothesis's parent and subword."""
        memories, state = self.encode(batch, beam)
        chosen = torch.full((len(state[0]),), START, device=state[0].device)
        for _ in range(length):
            state = self.advance(memories, state, self.word_input(self.pieces(chosen)))
            parents, chosen = yield self.logits(torch.cat([state[0], state[2]], -1))
            state = tuple(x[parents] for x in state)
