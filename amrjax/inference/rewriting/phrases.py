"""Finds the phrase that expresses a node, together with all that is written under that node."""

from collections.abc import Iterator, Sequence

from amrjax.alignment import english
from amrjax.alignment.attachment import NodeTokens
from amrjax.alignment.matching import fold
from amrjax.graphs.graph import ARGUMENT, Graph

_ADVERBIALS = frozenset(
    """:time :location :purpose :condition :concession :manner :duration :frequency :cause :path
    :accompanier :instrument""".split()
)
_REIFIED_ADVERBIALS = {("cause-01", ":ARG0"), ("be-located-at-91", ":ARG2")}
_DETERMINERS = frozenset(
    "a an the some this that these those my your his her its our their".split()
)
_OPENS_AN_ADVERBIAL = english.PREPOSITIONS | english.SUBORDINATORS | {"order", "so"}
_STANDS_ALONE = frozenset(
    "today tonight tomorrow yesterday now soon then this last next every each all".split()
)
_PRONOUNS = english.SUBJECT_PRONOUNS | {"there"}
_ALSO_MAIN_VERBS = frozenset("do does did have has had".split())
_AUXILIARIES = (
    _ALSO_MAIN_VERBS | english.MODALS | frozenset("am is are was were 'm 's 're 've ought".split())
)
_OPENS_A_CLAUSE = (
    english.SUBORDINATORS | english.CUES["amr-unknown"] | frozenset(", but so that whether".split())
) | frozenset("i he she we they am is are was were has had will would can could".split())
_ENDS_A_CLAUSE = frozenset(", ; : and but or if because when that to".split())


class Phrases:
    """The phrases of a sentence, as ranges of tokens, found from its graph and their alignment."""

    def __init__(self, graph: Graph, tokens: Sequence[str], node_words: NodeTokens) -> None:
        self.graph, self.node_words = graph, node_words
        self._tokens, self._words = tokens, [fold(x) for x in tokens]
        self._aligned = {word for words in node_words.values() for word in words}
        self._branches = graph.branches()

    @property
    def starts_with_name(self) -> bool:
        """Whether the first word would have its capital anywhere in a sentence."""
        first = self._tokens[0]
        return first == "I" or first in self.graph.nodes or first[1:] != first[1:].lower()

    @property
    def is_question(self) -> bool:
        """Whether the sentence ends with a question mark."""
        return self._words[-1] == "?"

    def first_word(self, node: int) -> int | None:
        """Returns the index of a node's first word, if it has any."""
        return min(self.node_words.get(node, ()), default=None)

    def auxiliary(self, predicate: int) -> int | None:
        """Returns the index of the auxiliary or copula that carries a predicate's tense, if any."""
        if (verb := self.first_word(predicate)) is None:  # `be` itself has no concept.
            copulas = (n for n, x in enumerate(self._words) if x in english.IRREGULAR["be"])
            return next(copulas, None) if predicate == 0 else None
        if self._words[verb] in _AUXILIARIES - _ALSO_MAIN_VERBS:
            return verb
        start = max((n + 1 for n in range(verb) if self._words[n] in _ENDS_A_CLAUSE), default=0)
        # An `'s` may be a possessive, unless a pronoun stands before it.
        possessives = {
            n
            for n in range(1, verb)
            if self._words[n] == "'s" and self._words[n - 1] not in english.CLOSED_CLASS
        }
        found = {n for n in range(start, verb) if self._words[n] in _AUXILIARIES} - possessives
        return max(found - {n + 1 for n in found}, default=None)

    def of_arguments(self, predicate: int, first: int, second: int) -> tuple[range, range] | None:
        """Returns the phrases of two nodes, if they are clear of each other and the predicate."""
        own = {node for _, node in self._branches[predicate] if node > predicate}
        a, b = (self._phrase(x) if x in own else range(0) for x in (first, second))
        words = [*a, *b, *self.node_words.get(predicate, ())]
        return (a, b) if a and b and len(words) == len({*words}) else None

    def of_adverbials(self) -> Iterator[range]:
        """Yields the main clause's adverbials, each with its preposition or conjunction.

        Those of an infinitive under the main verb count too, as in `I want to go tomorrow`.
        """
        labels, verbs = self.graph.nodes, [0]
        for verb in verbs:
            below = (x for role, x in self._branches[verb] if ARGUMENT.fullmatch(role) and x > verb)
            verbs += [x for x in below if not self._are_things(x)]
        for role, node in (x for verb in verbs for x in self._branches[verb]):
            is_reified = labels[node] == "cause-01" or (labels[0], role) in _REIFIED_ADVERBIALS
            if (role in _ADVERBIALS or is_reified) and (phrase := self._phrase(node)):
                start = self._start_of_adverbial(phrase.start)
                if self._is_adverbial_of_main_clause(start):
                    yield range(start, phrase.stop)

    def of_conjuncts(self) -> Iterator[tuple[range, range]]:
        """Yields the last two phrases of each coordination of things."""
        for node, label in enumerate(self.graph.nodes):
            operands = [x for role, x in self._branches[node] if role.startswith(":op")][-2:]
            if label in ("and", "or") and len(operands) == 2 and self._are_things(*operands):
                yield from filter(None, [self.of_arguments(node, *operands)])

    def of_roles(self, first: str, second: str) -> Iterator[tuple[int, range, range]]:
        """Yields the word of each predicate with two things in these roles, and their phrases."""
        for node, branches in enumerate(self._branches):
            a, b, verb = (
                dict(branches).get(first),
                dict(branches).get(second),
                self.first_word(node),
            )
            if a and b and verb is not None and self._are_things(a, b):
                yield from ((verb, *places) for places in [self.of_arguments(node, a, b)] if places)

    def is_plain_clause(self, subject: range, verb: int, patient: range) -> bool:
        """Returns whether a subject, its verb and its object follow one another in a statement."""
        if self.is_question or subject.stop > verb or verb + 1 != patient.start:
            return False
        before, after = self._words[: subject.start][-1:], self._words[patient.stop :][:1]
        between = (x for x in self._words[subject.stop : verb] if not x.endswith("ly"))
        return (
            {*before} <= english.SUBORDINATORS | {","}
            and {*between} <= _AUXILIARIES | english.NEGATIONS | {"been"}
            and {*after} <= _OPENS_AN_ADVERBIAL | _STANDS_ALONE | {*".!", "again"}
            and english.CUES["amr-unknown"].isdisjoint(self._words[patient.start : patient.stop])
        )

    def _start_of_adverbial(self, start: int) -> int:
        """Moves back over a clause's pronoun and auxiliaries, and over the words that open it."""
        clause = start
        while clause and self._words[clause - 1] in _PRONOUNS | _AUXILIARIES | english.NEGATIONS:
            clause -= 1
        start = clause if clause and self._words[clause - 1] in english.SUBORDINATORS else start
        while start and self._words[start - 1] in _OPENS_AN_ADVERBIAL:
            start -= 1
        return start

    def _is_adverbial_of_main_clause(self, start: int) -> bool:
        """Returns whether a phrase starts as an adverbial does, in the clause of the main verb."""
        first, verb = self._words[start], self.first_word(0) or 0
        is_manner = first.endswith("ly") and first not in ("early", "only", "really")
        can_move = first in (_OPENS_AN_ADVERBIAL | _STANDS_ALONE) - {"so", "to", "of"} or is_manner
        stop = start - (self._words[start - 1] == ",")
        return can_move and _OPENS_A_CLAUSE.isdisjoint(self._words[verb + 1 : max(stop, 0)])

    def _are_things(self, *nodes: int) -> bool:
        return all(self.graph.word(x) == self.graph.nodes[x] for x in nodes)

    def _phrase(self, node: int) -> range:
        """Returns the span of a node's words, with the determiner and unaligned words beside it."""
        below, unvisited = set(), [node]
        while unvisited:
            below.add(above := unvisited.pop())
            # An earlier node is a re-entrancy, whose words are in another phrase.
            unvisited += (x for _, x in self._branches[above] if x > above and x not in below)
        words = [word for x in below for word in self.node_words.get(x, ())]
        if not words:
            return range(0)
        start, stop = min(words), max(words) + 1
        while start and self._words[start] not in _DETERMINERS:
            if self._words[start - 1] not in _DETERMINERS and not self._is_stray(start - 1):
                break
            start -= 1
        while stop < len(self._words) and self._is_stray(stop):
            stop += 1
        return range(start, stop)

    def _is_stray(self, index: int) -> bool:
        """Returns whether a token is a content word that no node is aligned with."""
        word = self._words[index]
        is_content = word[0].isalpha() and word not in english.CLOSED_CLASS | _OPENS_AN_ADVERBIAL
        return is_content and index not in self._aligned
