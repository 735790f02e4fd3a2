"""Makes drafts that say what a sentence says, in another order or in other words."""

from collections.abc import Iterator

from amrjax.english.word_lists import NEGATIONS, OPENS_A_TIME, SUBJECT_PRONOUNS, SUBORDINATORS
from amrjax.pipelines.rewriting import adverbials
from amrjax.pipelines.rewriting.clauses import noun_phrase
from amrjax.pipelines.rewriting.draft import Draft, Word, exchanged
from amrjax.pipelines.rewriting.passive import in_the_passive
from amrjax.pipelines.rewriting.phrases import DETERMINERS, OBJECT_PRONOUNS, PARTICLES, Phrases
from amrjax.pipelines.rewriting.synonyms import with_synonyms

_COMMA = Word(",", joined=True)
_SENTENCE_ADVERBS = frozenset(
    """actually apparently fortunately hopefully luckily obviously sadly unfortunately
    honestly frankly thankfully please""".split()
)
_MOVABLE_ADVERBS = frozenset("usually sometimes recently suddenly eventually finally".split())
_OPENS_A_SUBJECT = SUBJECT_PRONOUNS | frozenset("there the my your his our their".split())
_SUBORDINATOR_FOR = {"so": "because", "but": "although"}
_REPORTS = frozenset(
    "said say says told announced explained reported complained warned think thinks believe".split()
)
_TRANSFERS = frozenset("give send lend show offer sell hand teach bring pass owe".split())


def drafts_for_paraphrase(source: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields drafts of paraphrases, with the kinds that most often read well first."""
    yield from _with_introduction_last(source, phrases)
    yield from _with_first_clause_subordinated(source, phrases)
    yield from _with_adverbial_first(source, phrases, adverbials.final_circumstances(phrases))
    yield from _with_speaker_last(source, phrases)
    yield from _with_recipient_moved(source, phrases)
    yield from _with_particle_moved(source, phrases)
    yield from _with_adverb_first(source, phrases)
    yield from _with_yet_after_not(source, phrases)
    passives = in_the_passive(source, phrases)
    if phrases.words[0] not in SUBJECT_PRONOUNS:  # A passive with `by me` reads worst.
        yield from passives
    yield from with_synonyms(source)
    yield from _with_conjuncts_exchanged(source, phrases)
    yield from _with_adverbial_first(source, phrases, adverbials.final_places(phrases))
    yield from passives


def _with_introduction_last(words: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields `Tom left after dinner` for `After dinner, Tom left`."""
    first, end = words[0].text, phrases.end
    if first in _SENTENCE_ADVERBS and end > 2:
        yield [*words[1 + (words[1].text == ",") : end], _COMMA, words[0], *words[end:]]
    elif end > 3 and words[end - 2].text == "," and words[end - 1].text in _SENTENCE_ADVERBS:
        if "," not in phrases.words[: end - 2]:
            yield [words[end - 1], _COMMA.loosened(), *words[: end - 2], *words[end:]]
    elif start := adverbials.introduction(phrases):
        opening = [x for x in words[:start] if x.text != ","]
        # In `When Tom came, he left`, the pronoun must not come before its noun.
        pronouns = {"he", "she", "they", "it"} - {x.text for x in opening}
        has_noun = not DETERMINERS.isdisjoint(x.text for x in opening)
        objects = {"him", "it", "them"}.intersection(phrases.words[start + 1 :]) if has_noun else ()
        refers_back = first in SUBORDINATORS and (words[start].text in pronouns or objects)
        has_any_scope = first in ("although", "though", "even", "if", "unless")
        if not refers_back and (
            has_any_scope or adverbials.is_one_clause(phrases, range(start, end))
        ):
            comma = [_COMMA.loosened()] * (first in SUBORDINATORS | {"even"})
            yield [*words[start:end], *comma, *opening, *words[end:]]


def _with_first_clause_subordinated(words: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields `Because it rained, Tom left` for `It rained, so Tom left`, and likewise for `but`."""
    commas = [n for n, x in enumerate(words[:-2]) if x.text == ","]
    if len(commas) == 1 and not phrases.is_question:
        first, (conjunction, *second) = words[: commas[0] + 1], words[commas[0] + 1 :]
        has_subject = second[0].text in _OPENS_A_SUBJECT or second[0].text[0].isupper()
        commands = [phrases.starts_command(n) for n in (0, commas[0] + 2)]
        has_subject |= commands[1] and conjunction.text == "so"
        has_subject &= not (commands[0] or phrases.words[0].endswith("ing"))
        if conjunction.text in _SUBORDINATOR_FOR and has_subject:
            yield [Word(_SUBORDINATOR_FOR[conjunction.text]), *first, *second]


def _with_adverbial_first(words: Draft, phrases: Phrases, starts: Iterator[int]) -> Iterator[Draft]:
    """Yields `After dinner, Tom left` for `Tom left after dinner`."""
    for start in starts:
        main = words[: start - (words[start - 1].text == ",")]
        yield [*words[start : phrases.end], _COMMA, *main, *words[phrases.end :]]


def _with_adverb_first(words: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields `Usually, Tom walks` for `Tom usually walks`."""
    for n, word in enumerate(phrases.words[: phrases.end]):
        is_plain = NEGATIONS.isdisjoint(phrases.words[:n]) and not phrases.is_question
        follows_subject = n and phrases.words[n - 1] not in DETERMINERS | {",", "and"}
        is_main = adverbials.is_one_clause(phrases, range(n + 1)) and n < (
            phrases.first_word(0) or 0
        )
        if word in _MOVABLE_ADVERBS and is_plain and follows_subject and is_main:
            yield [words[n], _COMMA, *words[:n], *words[n + 1 :]]


def _with_yet_after_not(words: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields `Tom has not yet left` for `Tom has not left yet`."""
    last, nots = phrases.end - 1, [n for n, x in enumerate(phrases.words) if x in ("not", "n't")]
    is_movable = last > 1 and phrases.words[last - 1] not in ("just", "not", "n't", "as")
    if len(nots) == 1 and phrases.words[last] == "yet" and is_movable and not phrases.is_question:
        after = nots[0] + 1
        yield [*words[:after], words[last], *words[after:last], *words[last + 1 :]]


def _with_speaker_last(words: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields `It rained, Tom said` for `Tom said that it rained`."""
    verb, end = phrases.first_word(0), phrases.end
    if not verb or phrases.words[verb] not in _REPORTS or noun_phrase(phrases, 0).stop < verb:
        return
    # A hearer or a time may stand before `that`, as in `told us that`.
    that = next((n for n in range(verb + 1, min(verb + 4, end)) if words[n].text == "that"), 0)
    speaker, report = words[: that or verb + 1], words[(that or verb) + 1 : end]
    is_clause = len(report) > 1 and (report[0].text in _OPENS_A_SUBJECT or report[0].text.istitle())
    lacks_hearer = phrases.words[verb] == "told" and len(speaker) == verb + 1
    is_denied = not NEGATIONS.isdisjoint(phrases.words[: len(speaker)])
    is_plain = "," not in phrases.words and not phrases.is_question
    if is_clause and is_plain and not (lacks_hearer or is_denied):
        yield [*report, _COMMA, *speaker, *words[end:]]


def _with_recipient_moved(words: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields `gave a book to Tom` for `gave Tom a book`, and the reverse."""
    for node, branches in enumerate(map(dict, phrases.branches)):
        verb = phrases.first_word(node)
        if phrases.graph.word(node) not in _TRANSFERS or not {":ARG1", ":ARG2"} <= branches.keys():
            continue
        if verb is None or not (first := noun_phrase(phrases, verb + 1)):
            continue
        has_to = phrases.words[first.stop : first.stop + 1] == ["to"]
        second = noun_phrase(phrases, first.stop + has_to)
        one, other = (words[x.start : x.stop] for x in (first, second))
        is_whole = {*phrases.words[second.stop :][:1]} <= OPENS_A_TIME | {*".!?,", "yesterday"}
        recipient = phrases.first_word(branches[":ARG2"])
        if not (second and is_whole):
            continue
        if not has_to and other[0].text in DETERMINERS:
            yield [*words[: first.start], *other, Word("to"), *one, *words[second.stop :]]
        elif (
            has_to
            and recipient in second
            and phrases.graph.word(node) != "bring"  # One brings things to places too.
            and not (len(one) == 1 and one[0].text in OBJECT_PRONOUNS | DETERMINERS)
        ):
            yield [*words[: first.start], *other, *one, *words[second.stop :]]


def _with_particle_moved(words: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields `picked the milk up` for `picked up the milk`, and the reverse."""
    for node, branches in enumerate(map(dict, phrases.branches)):
        particle, verb = phrases.graph.word(node).partition("-")[2], phrases.first_word(node)
        if particle not in PARTICLES or verb is None or ":ARG1" not in branches:
            continue
        is_first = phrases.words[verb + 1 : verb + 2] == [particle]
        phrase = noun_phrase(phrases, verb + 1 + is_first)
        thing, rest = words[phrase.start : phrase.stop], words[phrase.stop :]
        is_subject = bool(rest) and phrases.is_auxiliary(phrase.stop)
        if is_subject or not 1 < len(thing) <= 3 or thing[0].text not in DETERMINERS:
            continue
        if is_first and {x.text for x in rest[:1]}.isdisjoint(
            ["and", "that", "of", "who", "which"]
        ):
            yield [*words[: verb + 1], *thing, Word(particle), *rest]
        elif not is_first and [x.text for x in rest[:1]] == [particle]:
            yield [*words[: verb + 1], Word(particle), *thing, *rest[1:]]


def _with_conjuncts_exchanged(words: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields `pepper and salt` for `salt and pepper`. A shared determiner stays where it is."""
    for first, second in phrases.of_conjuncts():
        conjuncts = {phrases.words[x.start] for x in (first, second)} - DETERMINERS
        if second.start != first.stop + 1 or conjuncts & (
            SUBJECT_PRONOUNS | OBJECT_PRONOUNS | {"so"}
        ):
            continue
        if words[first.start].text in DETERMINERS and words[second.start].text not in DETERMINERS:
            first = first[1:]
        has_modifier = {*phrases.words[second.stop :][:1]} & {"of", "that", "who", "which"}
        if first and not has_modifier:
            yield exchanged(words, (first, second), phrases.starts_before([first], 0))
