"""Finds the clauses in which a subject, a verb and an object follow one another.

The graph says which words are verbs with two arguments. The words around each verb then give the
bounds of its phrases, because an alignment has gaps, and AMR writes many nouns as frames.
"""

from collections.abc import Iterator
from typing import NamedTuple

from amrjax.english import wording
from amrjax.english.word_lists import (
    CUES,
    DAYS,
    NEGATIONS,
    NUMBERS,
    OPENS_A_TIME,
    PREPOSITIONS,
    SUBJECT_PRONOUNS,
    SUBORDINATORS,
    TIMES,
)
from amrjax.graphs.graph import ARGUMENT
from amrjax.pipelines.rewriting.phrases import (
    AUXILIARIES,
    DETERMINERS,
    OBJECT_PRONOUNS,
    OPENS_AN_ADVERBIAL,
    PARTICLES,
    Phrases,
)

_MAY_PRECEDE_A_VERB = NEGATIONS - {"no", "nothing", "nobody", "none", "neither"} | {
    *"always often sometimes also just still already ever even again soon once now then".split(),
    "almost",
}
_ADVERBS = (
    DAYS
    | _MAY_PRECEDE_A_VERB
    | frozenset(
        """yet anymore anywhere twice here there early late well overnight instead asleep apart ago
    together outside inside indoors outdoors home downtown abroad upstairs downstairs""".split()
    )
)
# These are adverbs only where no noun follows them, as in `reads the ending first`.
_ALSO_MODIFIERS = frozenset("first right each too earlier later".split())
_IN_A_VERB_GROUP = AUXILIARIES | {"been", "be"}
_JOINS_CLAUSES = CUES["amr-unknown"] | frozenset("and or but so whether than".split())
_BOUNDS = OPENS_AN_ADVERBIAL - {"of", "order", "next"} | _JOINS_CLAUSES | {"like", "above"}
_PRONOUNS = SUBJECT_PRONOUNS | OBJECT_PRONOUNS - DETERMINERS
_ARTICLES = frozenset("a an the my your his our their".split())
# After these verbs, a frame is a clause of its own, as in `saw the boats leave`.
_TAKE_A_CLAUSE = frozenset(
    "see watch hear feel help let make say think know hope wish believe keep want expect".split()
)


class Clause(NamedTuple):
    """A clause with a subject and an object.

    Attributes:
        nodes: The nodes of the predicate, the subject and the object.
        roles: The roles of the subject and the object.
        subject: The subject's tokens.
        verb: The verb's token, and that of a particle if one follows it.
        object: The object's tokens.
    """

    nodes: tuple[int, int, int]
    roles: tuple[str, str]
    subject: range
    verb: range
    object: range


def transitive_clauses(phrases: Phrases) -> Iterator[Clause]:
    """Yields each clause of a sentence that has a subject and an object, in the graph's order."""
    for predicate, branches in enumerate(phrases.branches):
        arguments = sorted(x for x in branches if ARGUMENT.fullmatch(x[0]))
        verb = _verb(phrases, predicate)
        if len(arguments) < 2 or not verb:
            continue
        (role, agent), *others = arguments
        subject = _subject(phrases, agent, verb.start)
        for other_role, patient in others:
            if subject and (found := _object(phrases, predicate, patient, verb.stop)):
                yield Clause((predicate, agent, patient), (role, other_role), subject, verb, found)
                break


def two_nouns(phrases: Phrases, predicate: int, *nodes: int) -> tuple[range, range] | None:
    """Returns the phrases of two of a verb's arguments, if both are whole noun phrases."""
    places, verb = phrases.of_arguments(predicate, *nodes), phrases.first_word(predicate)
    if not places or verb is None or phrases.words[verb - 1] in DETERMINERS | {"to"}:
        return None
    if phrases.words[0] == "there":  # What `there is` introduces cannot be a definite phrase.
        return None

    def is_whole(place: range, node: int) -> bool:
        starts = place.start in (0, verb + 1) or _is_bound(phrases, place.start - 1)
        ends = place.stop == verb or not noun_phrase(phrases, place.stop)
        is_verb = phrases.starts_command(place.start)
        is_near = "," not in phrases.words[place.stop : verb]  # Else a pronoun may stand for it.
        has_result = _ends_with_result(phrases, node, place)
        is_noun = not (is_verb or has_result) and bool(noun_phrase(phrases, place.start))
        return starts and ends and is_near and is_noun

    return places if all(map(is_whole, places, nodes)) else None


def second_verb(phrases: Phrases, start: int) -> int | None:
    """Returns where a verb starts that shares the subject, as `ran` does in `ate it and ran`."""
    words = phrases.words
    frames = {phrases.first_word(x) for x in phrases.node_words if not phrases.graph.is_thing(x)}
    for conjunction in range(start, phrases.end - 1):
        word, has_comma = words[conjunction], words[conjunction - 1] == ","
        opens_clause = word in SUBORDINATORS | SUBJECT_PRONOUNS - {"it", "you"}
        is_conjunction = word in ("and", "but", "or")
        if opens_clause or phrases.is_infinitive(conjunction) or (has_comma and not is_conjunction):
            break
        if is_conjunction:
            verb = conjunction + 1 + (words[conjunction + 1] in _MAY_PRECEDE_A_VERB)
            if verb in frames or (verb < phrases.end and phrases.is_auxiliary(verb)):
                return conjunction + 1
    return None


def noun_phrase(phrases: Phrases, start: int) -> range:
    """Returns the words from `start` that seem to be one noun phrase, judged by word lists."""
    words, stop = phrases.words, start
    while stop < phrases.end and not _is_bound(phrases, stop) and words[stop] not in PARTICLES:
        opens_another = words[stop] in DETERMINERS | _PRONOUNS or _opens_a_time(phrases, stop)
        if stop > start and opens_another and words[stop - 1] not in ("of", "all", "half"):
            break
        stop += 1
        if words[stop - 1] in _PRONOUNS:
            break
    is_no_noun = _opens_a_time(phrases, start) or words[start : start + 1] == ["of"]
    return range(0) if is_no_noun else range(start, stop)


def _verb(phrases: Phrases, predicate: int) -> range:
    label, verb = phrases.graph.nodes[predicate], phrases.first_word(predicate)
    if verb is None or phrases.graph.is_thing(predicate) or label.endswith("-91"):
        return range(0)
    particle = phrases.graph.word(predicate).partition("-")[2]
    has_particle = particle in PARTICLES and phrases.words[verb + 1 : verb + 2] == [particle]
    return range(verb, verb + 1 + has_particle)


def _subject(phrases: Phrases, node: int, verb: int) -> range:
    """Returns the phrase before a verb's auxiliaries and adverbs, if it expresses the node."""
    words, stop = phrases.words, verb
    while stop and (
        words[stop - 1] in _IN_A_VERB_GROUP | _MAY_PRECEDE_A_VERB
        or wording.is_manner_adverb(words[stop - 1])
    ):
        stop -= 1
    if stop and words[stop - 1] == "let":
        return range(0)
    own = {n for n in phrases.words_under(node) if n < stop}
    if stop and words[stop - 1] in SUBJECT_PRONOUNS and phrases.graph.nodes[node] != "and":
        is_own = stop - 1 in own or phrases.graph.nodes[node] == words[stop - 1]
        return range(stop - 1, stop) if is_own else range(0)
    start = stop
    if stop and words[stop - 1] in _ADVERBS - {"there"} and own:  # `the man who lives here`
        start = min(own)
    elif stop and not _is_bound(phrases, stop - 1) and words[stop - 1] != "please":
        start = min(own) if stop - 1 in own else stop - 1
    while 0 < start < stop and words[start] not in DETERMINERS:
        if _is_bound(phrases, start - 1) or _is_verb_or_time(phrases, start - 1, node):
            break
        start -= 1
    starts_clause = not start or _is_bound(phrases, start - 1) or words[start - 1] == "that"
    follows_preposition = start and words[start - 1] in PREPOSITIONS - SUBORDINATORS
    is_own = min(own, default=start) >= start
    return range(start, stop) if starts_clause and is_own and not follows_preposition else range(0)


def _object(phrases: Phrases, predicate: int, node: int, start: int) -> range:
    """Returns the noun phrase at `start` and its modifiers, if it expresses the node."""
    own, found = {n for n in phrases.words_under(node) if n >= start}, noun_phrase(phrases, start)
    head = phrases.first_word(node)
    if not found or own.isdisjoint(found) or (head is not None and head >= found.stop):
        return range(0)
    if _ends_with_result(phrases, node, found):
        return range(0)
    if not phrases.graph.is_thing(node):
        takes_clause = phrases.graph.word(predicate) in _TAKE_A_CLAUSE
        is_gerund = head == start and phrases.words[start].endswith("ing")
        if (
            is_gerund
            or phrases.starts_command(start)
            or (takes_clause and phrases.words[(head or 1) - 1] not in _ARTICLES)
        ):
            return range(0)
    times = {n + x for n in range(start, phrases.end) if _opens_a_time(phrases, n) for x in (0, 1)}
    stop = max([found.stop, *(n + 1 for n in own - times if not _is_adverb(phrases, n))])
    if stop > found.stop and phrases.words[stop - 1] not in _PRONOUNS:
        stop = max(stop, noun_phrase(phrases, stop - 1).stop)
    is_subject = stop < len(phrases.words) and phrases.is_auxiliary(stop)
    return range(0) if is_subject else range(start, stop)


def _ends_with_result(phrases: Phrases, node: int, phrase: range) -> bool:
    """Returns whether one word follows a phrase's head, as in `painted the room green`."""
    last = phrase.stop - 1
    follows_head = max(phrases.node_words.get(node, ()), default=last) == last - 1
    is_word = phrases.words[last].isalpha() and not phrases.is_name(last)
    return follows_head and is_word and phrases.graph.nodes[node] not in ("and", "or")


def _is_bound(phrases: Phrases, index: int) -> bool:
    word = phrases.words[index]
    is_mark = not any(map(str.isalnum, word)) and word not in "$£€%-&"
    return is_mark or word in _BOUNDS or phrases.is_auxiliary(index) or _is_adverb(phrases, index)


def _is_adverb(phrases: Phrases, index: int) -> bool:
    word = phrases.words[index]
    if word in _ALSO_MODIFIERS and index and phrases.words[index - 1] not in DETERMINERS:
        return index + 1 >= phrases.end or _is_bound(phrases, index + 1)
    return word in _ADVERBS or wording.is_manner_adverb(word)


def _is_verb_or_time(phrases: Phrases, index: int, subject: int) -> bool:
    """Returns whether a word belongs to a frame outside a subject, or ends a phrase of time."""
    frames = (x for x in phrases.node_words if x < subject and not phrases.graph.is_thing(x))
    is_verb = any(index in phrases.node_words[x] for x in frames)
    return is_verb or (index > 0 and _opens_a_time(phrases, index - 1))


def _opens_a_time(phrases: Phrases, index: int) -> bool:
    first, second = [*phrases.words[index : index + 2], "", ""][:2]
    is_unit = second == "times" or second.removesuffix("s") in TIMES
    counts = first in OPENS_A_TIME | {"that"} or first in NUMBERS or first.isdecimal()
    return is_unit and counts and phrases.words[index - 1] not in _ARTICLES
