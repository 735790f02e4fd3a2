"""Finds the phrase that expresses a node, together with all that is written under that node."""

from collections.abc import Iterator, Sequence

from amrjax.english.attachment import NodeTokens
from amrjax.english.matching import fold
from amrjax.english.word_lists import (
    CLOSED_CLASS,
    FORMS_OF_ADDRESS,
    IRREGULAR,
    MODALS,
    PREPOSITIONS,
    SUBORDINATORS,
)
from amrjax.graphs.graph import Graph

DETERMINERS = frozenset("a an the some this that these those my your his her its our their".split())
OPENS_AN_ADVERBIAL = PREPOSITIONS | SUBORDINATORS | {"order", "so"}
PARTICLES = frozenset("up down out off back away".split())
OBJECT_PRONOUNS = frozenset("me you him her it us them".split())
_ALSO_MAIN_VERBS = frozenset("do does did have has had".split())
AUXILIARIES = (
    _ALSO_MAIN_VERBS | MODALS | frozenset("am is are was were 'm 's 're 've ought".split())
)
_ENDS_A_CLAUSE = frozenset(", ; : and but or if because when that to".split())


class Phrases:
    """The phrases of a sentence, as ranges of tokens, found from its graph and their alignment.

    Attributes:
        graph: The sentence's graph.
        branches: The (role, node) pairs that are written under each node.
        node_words: The indices of each node's words.
        words: The sentence's tokens, in lower case.
    """

    def __init__(self, graph: Graph, tokens: Sequence[str], node_words: NodeTokens) -> None:
        self.graph, self.branches, self.node_words = graph, graph.branches(), node_words
        self._tokens, self.words = tokens, [fold(x) for x in tokens]
        self._aligned = {word for words in node_words.values() for word in words}

    @property
    def starts_with_name(self) -> bool:
        """Whether the first word would have its capital anywhere in a sentence."""
        first = self._tokens[0]
        is_name = first in self.graph.nodes or self.words[0] in FORMS_OF_ADDRESS
        return first == "I" or is_name or first[1:] != first[1:].lower()

    @property
    def is_question(self) -> bool:
        """Whether the sentence ends with a question mark."""
        return self.words[-1] == "?"

    @property
    def end(self) -> int:
        """Where the sentence's closing punctuation starts."""
        return max((n + 1 for n, x in enumerate(self.words) if x not in ".!?"), default=0)

    def is_name(self, index: int) -> bool:
        """Returns whether a token other than the first has a capital."""
        return index > 0 and self._tokens[index][0].isupper()

    def first_word(self, node: int) -> int | None:
        """Returns the index of a node's first word, if it has any."""
        return min(self.node_words.get(node, ()), default=None)

    def starts_command(self, index: int) -> bool:
        """Returns whether a clause that starts at this token has no subject, as `Drive slowly`."""
        frames = (x for x in self.node_words if not self.graph.is_thing(x))
        is_bare_verb = any(
            self.first_word(x) == index
            and self.graph.word(x).partition("-")[0] == self.words[index]
            for x in frames
        )
        return is_bare_verb or self.words[index] in ("please", "do", "let")

    def is_infinitive(self, index: int) -> bool:
        """Returns whether a token is the `to` of an infinitive."""
        has_verb = index + 1 < len(self.words) and self.starts_command(index + 1)
        return self.words[index] == "to" and has_verb

    def starts_before(self, places: Sequence[range], predicate: int) -> bool:
        """Returns whether the earliest of some phrases stands where a predicate's subject does."""
        return min(x.start for x in places) < (self.first_word(predicate) or 1)

    def auxiliary(self, predicate: int) -> int | None:
        """Returns the index of the auxiliary or copula that carries a predicate's tense, if any."""
        if (verb := self.first_word(predicate)) is None:  # `be` itself has no concept.
            copulas = (n for n, x in enumerate(self.words) if x in IRREGULAR["be"])
            return next(copulas, None) if predicate == 0 else None
        if self.words[verb] in AUXILIARIES - _ALSO_MAIN_VERBS:
            return verb
        start = max((n + 1 for n in range(verb) if self.words[n] in _ENDS_A_CLAUSE), default=0)
        found = {n for n in range(start, verb) if self.is_auxiliary(n)}
        return max(found - {n + 1 for n in found}, default=None)

    def is_auxiliary(self, index: int) -> bool:
        """Returns whether a token is an auxiliary. An `'s` is one only after a pronoun."""
        is_possessive = self.words[index] == "'s" and self.words[index - 1] not in CLOSED_CLASS
        return self.words[index] in AUXILIARIES and not is_possessive

    def of_arguments(self, predicate: int, first: int, second: int) -> tuple[range, range] | None:
        """Returns the phrases of two nodes, if they are clear of each other and the predicate."""
        own = {node for _, node in self.branches[predicate] if node > predicate}
        a, b = (self.of_node(x) if x in own else range(0) for x in (first, second))
        words = [*a, *b, *self.node_words.get(predicate, ())]
        return (a, b) if a and b and len(words) == len({*words}) else None

    def of_conjuncts(self) -> Iterator[tuple[range, range]]:
        """Yields the last two phrases of each coordination of things."""
        for node, label in enumerate(self.graph.nodes):
            operands = [x for role, x in self.branches[node] if role.startswith(":op")][-2:]
            if (
                label in ("and", "or")
                and len(operands) == 2
                and all(map(self.graph.is_thing, operands))
            ):
                yield from filter(None, [self.of_arguments(node, *operands)])

    def of_node(self, node: int) -> range:
        """Returns the span of a node's words, with the determiner and unaligned words beside it."""
        if not (words := self.words_under(node)):
            return range(0)
        start, stop = min(words), max(words) + 1
        while start and self.words[start] not in DETERMINERS:
            if self.words[start - 1] not in DETERMINERS and not self._is_stray(start - 1):
                break
            start -= 1
        while stop < len(self.words) and self._is_stray(stop):
            stop += 1
        return range(start, stop)

    def words_under(self, node: int) -> set[int]:
        """Returns the words of a node, and of all the nodes that are written under it."""
        below, unvisited = set(), [node]
        while unvisited:
            below.add(above := unvisited.pop())
            # An earlier node is a re-entrancy, whose words are in another phrase.
            unvisited += (x for _, x in self.branches[above] if x > above and x not in below)
        return {word for x in below for word in self.node_words.get(x, ())}

    def _is_stray(self, index: int) -> bool:
        """Returns whether a token is a content word that no node is aligned with."""
        word = self.words[index]
        is_content = word[0].isalpha() and word not in CLOSED_CLASS | OPENS_AN_ADVERBIAL
        return is_content and index not in self._aligned
