"""Finds whether a graph asserts a predicate, or has it negated, wanted, asked and so on."""

from collections import defaultdict

from amrjax.graphs.editable import Branch, EditableGraph
from amrjax.graphs.graph import ARGUMENT, SENSE

# These frames assert the clauses that they join, unless they are negated themselves.
_CONNECTIVES = ("contrast-01", "cause-01", "have-concession-91")
# These frames also govern a predicate under which they are written.
MODALS = frozenset(
    """possible-01 obligate-01 permit-01 recommend-01 likely-01 prefer-01 allege-01 report-01
    seem-01 have-condition-91""".split()
)
_HEDGES = frozenset("almost nearly probable perhaps maybe apparent".split())
_ADVERBIAL = (":mod", ":time", ":degree", ":frequency", ":quant")
NEGATIVE_CONCEPTS = frozenset("nobody no-one nothing none neither no never".split())


class Modalities:
    """Answers both questions for any variable of one graph."""

    def __init__(self, graph: EditableGraph) -> None:
        self._graph, self._incoming = graph, defaultdict[str, list[Branch]](list)
        self._outgoing = defaultdict[str, list[tuple[str, str]]](list)
        for branch in graph.all_branches():
            parent, role, child = branch.triple
            self._incoming[child].append(branch)
            self._outgoing[parent].append((role, child))

    def is_negated(self, variable: str) -> bool:
        """Returns whether a node has a negation, or an argument such as `nobody` or `no farmer`."""
        concepts = self._graph.concepts
        arguments = (x for role, x in self._outgoing[variable] if ARGUMENT.fullmatch(role))
        things = (x for x in arguments if x in concepts and not self._is_predicate(x))
        is_never = not NEGATIVE_CONCEPTS.isdisjoint(self._modifiers(variable))
        return self._has_polarity(variable) or is_never or any(map(self._is_nothing, things))

    def governors(self, variable: str) -> list[str]:
        """Returns what keeps a predicate from being asserted, from the outside in.

        Each is a word such as `possible`, `not want`, `say`, `condition` or `question`.
        """
        found: list[str] = []
        pending = [variable] * self._is_predicate(variable)
        for node in pending:
            found += self._own_marks(node)
            for branch in self._incoming[node]:
                if (words := self._imposed_by(branch)) is not None:
                    found += words
                    pending += [branch.triple[0]] * (branch.triple[0] not in pending)
        return [*dict.fromkeys(reversed(found))]

    def _own_marks(self, node: str) -> list[str]:
        roles, concepts = dict(self._outgoing[node]), self._graph.concepts
        asks = any(concepts.get(x) == "amr-unknown" for _, x in self._outgoing[node])
        marks = {
            "conditional": ":condition" in roles,
            "question": asks or roles.get(":mode") == "interrogative",
            "imperative": roles.get(":mode") == "imperative",
        }
        hedges = [x for x in self._modifiers(node) if x in _HEDGES]
        return [mark for mark, applies in marks.items() if applies] + hedges

    def _modifiers(self, variable: str) -> list[str]:
        """Returns the concepts under a node that may negate or hedge it."""
        concepts, own = self._graph.concepts, self._outgoing[variable]
        return [concepts[x] for role, x in own if role in _ADVERBIAL and x in concepts]

    def _imposed_by(self, branch: Branch) -> list[str] | None:
        """Returns the words that an edge's parent puts over its child. None means no scope."""
        parent, role, _ = branch.triple
        concept, is_negated = self._graph.concepts[parent], self.is_negated(parent)
        if branch.is_inverted and concept not in MODALS:
            return None  # It is a relative clause, or an adverb.
        if role in (":condition", ":purpose"):
            return [role[1:]]
        if concept in ("and", *_CONNECTIVES) and not is_negated:
            return []
        is_operand = role.startswith(":op") and concept in ("and", "or", "even-if", "as-if")
        if ARGUMENT.fullmatch(role) or role == ":domain" or is_operand:
            return ["not " * is_negated + SENSE.sub("", concept)]
        return None

    def _is_predicate(self, variable: str) -> bool:
        return self._graph.is_frame(variable) or ":domain" in dict(self._outgoing[variable])

    def _has_polarity(self, variable: str) -> bool:
        return (":polarity", "-") in self._outgoing[variable]

    def _is_nothing(self, thing: str) -> bool:
        words = {self._graph.concepts[thing], *self._modifiers(thing)}
        operands = [x for role, x in self._outgoing[thing] if role.startswith(":op")]
        is_neither = bool(operands) and all(map(self._has_polarity, operands))
        return self._has_polarity(thing) or is_neither or not words.isdisjoint(NEGATIVE_CONCEPTS)
