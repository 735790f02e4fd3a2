"""Word-aware feedback, which tells the decoder which nodes and edges its words have expressed.

Each word is aligned with a node after the word has been chosen. The word's arcs then follow from
the graph's own edges. The alignments also show which nodes have been expressed (coverage), and
which node was expressed last.
"""

import functools
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from amrjax.features.relations import FIRST_LABEL, LOOP_LABEL, SELF
from amrjax.models.architecture import Architecture
from amrjax.models.backparsing import Parse
from amrjax.models.interface import Memory
from amrjax.models.layers import MASKED
from amrjax.models.ops.matmul import matmul
from amrjax.models.word_aligner import WordAligner

_COVERAGE_SLOPE = 2.0  # A name's word is spread over several nodes, each of which it has said.
_TINY = 1e-6  # This keeps the logarithm of a probability finite.


class GraphConstants(NamedTuple):
    """Arrays that are computed once for each graph, and then read at every decoder position."""

    graph: Memory
    keys: Float[Array, "batch nodes width"]
    edge_labels: Float[Array, "batch nodes nodes labels"] | None


class AlignmentState(NamedTuple):
    """The soft alignments between a hypothesis's subwords so far and the graph's nodes.

    Both arrays leave out the probability of the NULL node, which stands for no alignment.

    Attributes:
        history: The alignment of each of its subwords.
        current: The alignment of its latest subword that has a node.
    """

    history: Float[Array, "batch beam target nodes"]
    current: Float[Array, "batch beam nodes"]


class AlignedPrefix(NamedTuple):
    """The decoder's extra inputs at each position, derived from aligning the earlier words.

    Attributes:
        parse: The last word's node, arcs and labels.
        relations: For each node, whether it has been said and its path from the current node.
            The decoder's attention over the graph uses these as in Eqs. 1 and 2.
    """

    parse: Parse
    relations: Float[Array, "batch queries nodes relation"] | None


class WordAwareFeedback(nn.Module):
    """Aligns the words written so far with graph nodes, and derives extra decoder inputs.

    It runs over whole sentences in training, and one step at a time in search.
    """

    settings: Architecture
    labels: int

    def setup(self) -> None:
        s = self.settings
        self.aligner = WordAligner(s)
        if s.coverage:
            self.coverage = self.param("coverage", nn.initializers.normal(1), (2, s.relation_width))

    def constants(self, graph: Memory) -> GraphConstants:
        """Precomputes the arrays that depend only on the graphs, such as the aligner's keys."""
        assert graph.structure is not None
        edge_labels = None
        if self.settings.edge_feedback:
            # A pair whose path is one labelled step is an edge, and its row gives its arc label.
            # An edge whose role is too rare to be an arc label gives no arc.
            labels = graph.structure.path_rows - SELF
            edge_labels = jax.nn.one_hot(
                jnp.where(labels >= FIRST_LABEL, labels, -1), self.labels + 1
            )
        return GraphConstants(graph, self.aligner.keys(graph), edge_labels)

    def __call__(
        self,
        constants: GraphConstants,
        ids: Int[Array, "batch target"],
        embedded: Float[Array, "batch target width"],
    ) -> AlignedPrefix:
        """Aligns every decoder input subword with the graph's nodes at once, for training.

        No position sees a later one.
        """
        before = jnp.concatenate([embedded[:, :1], embedded[:, :-1]], 1)
        nodes, real, null = self._align(constants, ids, embedded, before)
        so_far = jnp.tri(ids.shape[1])
        # An earlier word's node is still the current one if every word since then has had none.
        log_null = jnp.cumsum(jnp.log(null + _TINY), 1)
        current = jnp.exp(jnp.where(so_far, log_null - log_null.mT, MASKED)) @ real
        return self._describe(
            constants, nodes, real, real[:, None], so_far @ real, current, jnp.arange(ids.shape[1])
        )

    def step(
        self,
        constants: GraphConstants,
        state: AlignmentState,
        ids: Int[Array, "batch beam"],
        embedded: Float[Array, "batch beam width"],
        before: Float[Array, "batch beam width"],
        position: Int[Array, ""],
    ) -> tuple[AlignedPrefix, AlignmentState]:
        """Aligns the newest subword of each hypothesis with the graph's nodes, for search.

        `embedded` is that subword's embedding, and `before` is the previous subword's embedding.
        """
        nodes, real, null = self._align(constants, ids, embedded, before)
        history, current = (
            state.history.at[:, :, position].set(real),
            real + (null + _TINY) * state.current,
        )
        prefix = self._describe(
            constants, nodes, real, history, history.sum(2), current, position[None]
        )
        return prefix, AlignmentState(history, current)

    def _align(
        self, constants: GraphConstants, ids: Array, embedded: Array, before: Array
    ) -> tuple[Array, Array, Array]:
        """Returns each subword's distribution over nodes, in three forms.

        They are the full distribution, the distribution with the NULL node's probability set to
        zero, and the NULL node's probability alone.
        """
        assert constants.graph.structure is not None
        nodes = self.aligner(ids, jnp.stack([embedded, before]), constants.keys, constants.graph)
        is_null = constants.graph.structure.is_null[:, None]
        return nodes, nodes * ~is_null, jnp.sum(nodes * is_null, -1, keepdims=True)

    def _describe(
        self,
        constants: GraphConstants,
        nodes: Float[Array, "batch queries nodes"],
        real: Float[Array, "batch queries nodes"],
        history: Float[Array, "batch #queries target nodes"],
        total: Float[Array, "batch queries nodes"],
        current: Float[Array, "batch queries nodes"],
        positions: Int[Array, " #queries"],
    ) -> AlignedPrefix:
        s, structure, terms = self.settings, constants.graph.structure, []
        assert structure is not None
        parse = Parse(nodes)
        if constants.edge_labels is not None:
            parse = Parse(
                nodes, *self._arcs(constants.edge_labels, real, history, total, positions)
            )
        if s.coverage:
            said = jnp.tanh(_COVERAGE_SLOPE * total)
            terms.append(said[..., None] * self.coverage[0] + real[..., None] * self.coverage[1])
        if s.decoder_relations:
            assert structure.relations is not None
            current += structure.is_null[:, None] * (1 - current.sum(-1, keepdims=True))
            terms.append(self._expected_rows(current, structure.relations))
        return AlignedPrefix(parse, functools.reduce(jnp.add, terms) if terms else None)

    def _arcs(
        self,
        edge_labels: Float[Array, "batch nodes nodes labels"],
        real: Float[Array, "batch queries nodes"],
        history: Float[Array, "batch #queries target nodes"],
        total: Float[Array, "batch queries nodes"],
        positions: Int[Array, " #queries"],
    ) -> tuple[Float[Array, "batch queries target"], Float[Array, "batch queries labels"]]:
        """Returns each word's distributions over arcs to earlier words, and over arc labels.

        Two words have an arc to the extent that they are aligned with the two ends of a graph edge.
        """
        neighbours, ends = self._expected_rows(real, edge_labels), jnp.arange(history.shape[2])
        arcs = jnp.einsum("...n,...tn->...t", neighbours.sum(-1), history) * (
            ends < positions[:, None]
        )
        labels = jnp.einsum("bqn,bqnl->bql", total - real, neighbours)
        count = arcs.sum(-1, keepdims=True)
        loop = jnp.maximum(1 - count, 0)
        arcs += loop * (ends == positions[:, None])
        labels += loop * jax.nn.one_hot(LOOP_LABEL, self.labels + 1)
        return arcs / (count + loop), labels / (count + loop)

    def _expected_rows(
        self,
        weights: Float[Array, "batch queries nodes"],
        pairs: Float[Array, "batch nodes nodes size"],
    ) -> Float[Array, "batch queries nodes size"]:
        """Returns the weighted sum of `pairs[i]` over the nodes i, for each query.

        `pairs[i, j]` is a vector for the pair of nodes i and j. The result is the expected vector
        for each node j, when node i is drawn from `weights`.
        """
        rows = matmul(weights, jax.lax.collapse(pairs, 2), self.settings.dtype)
        return rows.reshape(*weights.shape, -1)
