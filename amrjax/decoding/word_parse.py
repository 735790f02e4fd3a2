"""Maps the nodes and edges that a model predicts for a sentence from subwords to whole words."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from jaxtyping import Float

from amrjax.features.featuriser import Featuriser
from amrjax.features.relations import FIRST_LABEL, OTHER_LABEL, Relations
from amrjax.graphs.example import Example, Link
from amrjax.graphs.paths import down, up

if TYPE_CHECKING:
    from amrjax.decoding.forced import ForcedOutput

Arc = tuple[int, str, int]
"""An arc between words, as (parent's word, role, child's word)."""


@dataclass(frozen=True)
class WordParse:
    """What the back-parsing heads predict for one sentence, in terms of its words and nodes.

    Attributes:
        forced: The result of force-decoding the sentence.
        positions: The target positions of each word's subwords.
        attention: Each target position's attention to each node. The last column is its attention
            to all the encoder positions that belong to no node.
        relations: The vocabulary of relations, which names the arc labels.
    """

    forced: "ForcedOutput"
    positions: list[range]
    attention: Float[np.ndarray, "target nodes+1"]
    relations: Relations

    @classmethod
    def of(cls, example: Example, forced: "ForcedOutput", featuriser: Featuriser) -> Self:
        """Returns the predictions from force-decoding an example's target."""
        assert example.graph is not None
        nodes = featuriser.node_at_each_position(example.graph)
        columns = np.eye(len(example.graph.nodes) + 1)[nodes]  # `NO_NODE` is -1: the last column.
        attention = np.asarray(forced.attention)[:, : len(nodes)] @ columns
        positions = featuriser.token_positions(example)
        return cls(forced, positions, attention, featuriser.vocabulary.relations)

    def by_word(self) -> Float[np.ndarray, "words nodes+1"]:
        """Returns each word's attention over the nodes, taken at the word's first subword."""
        return self.attention[[pieces.start for pieces in self.positions]]

    def alignment(self) -> list[Link]:
        """Returns a link from each word to the node that it attends to most.

        A word whose largest attention is in the last column, for no node, has no link.
        """
        best, no_node = self.by_word().argmax(1).tolist(), self.attention.shape[1] - 1
        return [(word, node) for word, node in enumerate(best) if node != no_node]

    def support(self) -> Float[np.ndarray, "words nodes"]:
        """Returns how strongly each word expresses each node.

        Attention is computed before its subword is chosen, so it shows what the model meant to
        write. It is weighted by the square root of the probability of the subword that is really
        there, and a word takes the maximum over its subwords.
        """
        weighted = self.attention[:, :-1] * np.exp(self.forced.log_probs / 2)[:, None]
        rows = [weighted[pieces].max(0, initial=0) for pieces in self.positions]
        return np.array(rows).reshape(len(rows), weighted.shape[1])

    def arcs(self) -> list[Arc]:
        """Returns the predicted arcs between words.

        An arc from a word to an earlier one is kept if it is more than half as likely as the word's
        likeliest arc, which may be a self-loop.
        """
        arcs, labels, predicted = self.forced.arcs, self.forced.labels, []
        assert arcs is not None and labels is not None
        starts = [pieces.start for pieces in self.positions]
        for later, start in enumerate(starts):
            for earlier in np.flatnonzero(arcs[start, starts[:later]] > arcs[start].max() / 2):
                label = int(labels[start, starts[earlier]].argmax()) + 1
                predicted.append(self._arc(later, int(earlier), label))
        return predicted

    def role_log_prob(self, parent: int, role: str, child: int) -> float | None:
        """Returns the log-probability of a role on the arc between two words.

        The result is None if the model has no label for the role.
        """
        assert self.forced.labels is not None
        label = self.relations.label(down(role) if parent > child else up(role))
        earlier, later = sorted(self.positions[word].start for word in (parent, child))
        probability = self.forced.labels[later, earlier, label - 1]
        return None if label == OTHER_LABEL else float(np.log(probability + 1e-9))

    def _arc(self, later: int, earlier: int, label: int) -> Arc:
        """Turns a predicted arc label between two words into a (parent, role, child) triple.

        The label gives both the role and the direction of the arc.
        """
        if not FIRST_LABEL <= label < FIRST_LABEL + self.relations.labels:
            return earlier, ":other", later
        (step,) = self.relations.paths[label - FIRST_LABEL]
        role = step[1:]
        return (later, role, earlier) if step == down(role) else (earlier, role, later)
