"""The layers of online back-parsing (Bai et al.), in which the decoder also predicts the graph.

Edge prediction is Eqs. 10 to 12. Feeding the predictions into the next decoder step is Eqs. 14 to
16. Node prediction needs no layer of its own: it is the decoder's attention over the graph.
"""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from amrjax.features.relations import LOOP_LABEL
from amrjax.models.architecture import Architecture
from amrjax.models.layers import MASKED
from amrjax.models.ops.matmul import Linear, matmul, project, project_leading_rows


class Biaffine(nn.Module):
    """Scores pairs of states for each of `outputs` classes, as x U y + W [x ; y] + b (Eq. 11)."""

    settings: Architecture
    outputs: int

    def setup(self) -> None:
        size, dtype = self.settings.biaffine_width, self.settings.dtype
        self.later, self.earlier = Linear(size, dtype), Linear(size, dtype)
        self.bilinear = self.param("bilinear", nn.initializers.zeros, (size, self.outputs * size))
        self.of_later = Linear(self.outputs, dtype, kernel_init=nn.initializers.zeros)
        self.of_earlier = Linear(self.outputs, dtype, False, nn.initializers.zeros)

    def keys(self, states: Float[Array, "*shape width"]) -> Float[Array, "*shape size"]:
        """Projects decoder states into keys, the y of Eq. 11, for later positions to score."""
        return self.earlier(states)

    def __call__(
        self, states: Float[Array, "*shape queries width"], y: Float[Array, "*shape earlier size"]
    ) -> Float[Array, "*shape queries earlier outputs"]:
        """Returns the biaffine scores of every decoder state against every key in `y`."""
        x, dtype, size = self.later(states), self.settings.dtype, y.shape[-1]
        projected = project(x, self.bilinear, dtype).reshape(*x.shape[:-1], -1, size)
        scores = jnp.einsum("...es,...qos->...qeo", y, projected)
        return scores + self.of_later(x)[..., None, :] + self.of_earlier(y)[..., None, :, :]

    def pairs(
        self,
        later: Float[Array, "pairs width"],
        earlier: Float[Array, "pairs width"],
        is_real: Bool[Array, " pairs"],
    ) -> Float[Array, "pairs outputs"]:
        """Returns the biaffine scores of only the given pairs of decoder states.

        `is_real` is false for a pair that is padding, whose scores are meaningless.
        """
        x, y, order = self.later(later), self.earlier(earlier), jnp.argsort(~is_real)
        projected = project_leading_rows(
            x[order], self.bilinear, self.settings.dtype, is_real.sum()
        )
        scores = jnp.einsum("pos,ps->po", projected.reshape(len(x), self.outputs, -1), y[order])
        return scores[jnp.argsort(order)] + self.of_later(x) + self.of_earlier(y)


class ArcKeys(NamedTuple):
    """The cached biaffine keys of the words decoded so far, for arcs and for arc labels."""

    arc: Float[Array, "*shape size"]
    label: Float[Array, "*shape size"]


class EdgeHead(nn.Module):
    """Predicts which earlier word each word is joined to, and by what label."""

    settings: Architecture
    labels: int

    def setup(self) -> None:
        self.arc, self.label = Biaffine(self.settings, 1), Biaffine(self.settings, self.labels)

    def __call__(
        self, states: Float[Array, "batch target width"], arcs: Int[Array, "batch arcs 3"]
    ) -> tuple[Float[Array, "batch target target"], Float[Array, "batch arcs labels"]]:
        """Returns the log-probabilities of every arc, and of the labels on the given arcs."""
        causal, rows = jnp.tri(states.shape[1], dtype=bool), jnp.arange(len(arcs))[:, None]
        later, earlier = (jax.lax.collapse(states[rows, arcs[..., end]], 0, 2) for end in (0, 1))
        labels = self.label.pairs(later, earlier, arcs[..., 2].ravel() != LOOP_LABEL)
        labels = nn.log_softmax(labels).reshape(*arcs.shape[:2], -1)
        return self._arcs(states, self.arc.keys(states), causal), labels

    def step(
        self, states: Float[Array, "batch beam width"], keys: ArcKeys, position: Int[Array, ""]
    ) -> tuple[
        Float[Array, "batch beam target"], Float[Array, "batch beam target labels"], ArcKeys
    ]:
        """Predicts the arcs from one position to earlier words, during step-by-step decoding.

        It returns the probabilities of the arcs and of their labels, and the cached keys with this
        position's keys added.
        """
        keys = ArcKeys(
            keys.arc.at[:, :, position].set(self.arc.keys(states)),
            keys.label.at[:, :, position].set(self.label.keys(states)),
        )
        states, visible = states[:, :, None], jnp.arange(keys.arc.shape[2]) <= position
        arcs, labels = self._arcs(states, keys.arc, visible), self.label(states, keys.label)
        return jnp.exp(arcs[:, :, 0]), nn.softmax(labels[:, :, 0]), keys

    def _arcs(
        self,
        states: Float[Array, "*shape queries width"],
        keys: Float[Array, "*shape target size"],
        visible: Bool[Array, "... target"],
    ) -> Float[Array, "*shape queries target"]:
        return nn.log_softmax(jnp.where(visible, self.arc(states, keys)[..., 0], MASKED))


class Parse(NamedTuple):
    """Each word's distributions over nodes, over arcs to earlier words and over arc labels.

    The decoder gets these as part of its input at the next step.
    """

    nodes: Float[Array, "batch queries nodes"] | None = None
    arcs: Float[Array, "batch queries target"] | None = None
    labels: Float[Array, "batch queries labels"] | None = None


def gold_arcs(
    arcs: Int[Array, "batch arcs 3"], length: int, labels: int
) -> tuple[Float[Array, "batch target target"], Float[Array, "batch target all_labels"]]:
    """Counts the gold arcs from each target position to earlier positions.

    It returns two arrays: the counts for each earlier position, and the counts for each arc label.

    A position with no arc gets a self-loop.
    """
    later = jax.nn.one_hot(arcs[..., 0], length) * (arcs[..., 2:] != LOOP_LABEL)
    loops = (later.sum(1) == 0)[..., None]
    by_position = jnp.einsum("bat,bae->bte", later, jax.nn.one_hot(arcs[..., 1], length))
    by_label = jnp.einsum("bat,bal->btl", later, jax.nn.one_hot(arcs[..., 2], labels + 1))
    return by_position + loops * jnp.eye(length), by_label + loops * jax.nn.one_hot(
        LOOP_LABEL, labels + 1
    )


def gold_parse(
    alignment: Float[Array, "batch target nodes"] | None,
    arcs: Int[Array, "batch arcs 3"] | None,
    length: int,
    labels: int,
) -> Parse:
    """Returns each word's gold distributions over nodes, arcs and arc labels.

    Training feeds these into the decoder's next step in place of its predictions. A word with
    several gold arcs gives them equal weight.
    """
    if arcs is None:
        return Parse(alignment)
    by_position, by_label = gold_arcs(arcs, length, labels)
    count = by_position.sum(-1, keepdims=True)
    return Parse(alignment, by_position / count, by_label / count)


def expected_labels(
    arcs: Float[Array, "batch beam target"],
    labels: Float[Array, "batch beam target labels"],
    position: Int[Array, ""],
) -> Float[Array, "batch beam all_labels"]:
    """Returns the label distribution, averaged over the predicted arcs (Eq. 12).

    The arc from a position to itself has the self-loop's label.
    """
    to_earlier = arcs.at[:, :, position].set(0)
    of_earlier = jnp.einsum("bkt,bktl->bkl", to_earlier, labels)
    return jnp.concatenate([arcs[:, :, position, None], of_earlier], -1)


class Feedback(nn.Module):
    """Turns a word's predicted node and edge into vectors to add to its embedding (Eq. 16)."""

    settings: Architecture

    def setup(self) -> None:
        s = self.settings
        self.node, self.edge = s.graph_projection(s.width), s.graph_projection(s.width)

    def node_term(
        self, nodes: Float[Array, "batch queries nodes"], states: Float[Array, "batch nodes width"]
    ) -> Float[Array, "batch queries width"]:
        """Returns the projection of the expected node state (Eq. 14)."""
        return self.node(matmul(nodes, states, self.settings.dtype))

    def edge_term(
        self,
        parse: Parse,
        label_table: Float[Array, "labels relation"],
        words: Float[Array, "batch target width"],
    ) -> Float[Array, "batch queries width"]:
        """Returns the projection of the expected label and head word (Eq. 15).

        It sums word embeddings where the paper sums decoder states, so training stays parallel.
        """
        assert parse.arcs is not None and parse.labels is not None
        head_words = self.settings.to_unit_scale(parse.arcs @ words)
        return self.edge(jnp.concatenate([parse.labels @ label_table, head_words], -1))
