"""Makes drafts that say what a sentence says, in another order."""

from collections.abc import Iterator

from amrjax.alignment import english
from amrjax.faithfulness import wording
from amrjax.inference.rewriting.draft import GAP, Draft, Word, as_object, as_subject, exchanged
from amrjax.inference.rewriting.phrases import Phrases

_PLURALS = frozenset("we they you these those and people children men women police".split())
_OPENS_AN_INTRODUCTION = english.PREPOSITIONS | english.SUBORDINATORS | {"once", "even"}
_SENTENCE_ADVERBS = frozenset(
    "actually apparently fortunately hopefully luckily obviously sadly unfortunately".split()
)
_OPENS_A_SUBJECT = english.SUBJECT_PRONOUNS | frozenset("there the my your his our their".split())
_SUBORDINATOR_FOR = {"so": "because", "but": "although"}
_HAVE_NO_PASSIVE = frozenset("have want wish hope lack resemble mean cost get".split())


def drafts_for_paraphrase(source: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields drafts of paraphrases, with the kinds that most often read well first."""
    yield from _with_introduction_moved(source)
    yield from _with_first_clause_subordinated(source, phrases)
    yield from _with_adverbial_moved(source, phrases)
    yield from _with_recipient_moved(source, phrases)
    for places in phrases.of_conjuncts():
        start = min(x.start for x in places)
        yield exchanged(source, places, start < (phrases.first_word(0) or 1))
    yield from _in_the_passive(source, phrases)


def _with_introduction_moved(words: Draft) -> Iterator[Draft]:
    """Exchanges the main clause and a phrase that a comma divides from it."""
    first, end = words[0].text, _end_of_words(words)
    commas = [n for n, x in enumerate(words[:end]) if x.text == ","]
    if first in _SENTENCE_ADVERBS:
        yield [*words[1 + (1 in commas) : end], Word(",", joined=True), words[0], *words[end:]]
    elif first in _OPENS_AN_INTRODUCTION and len(commas) == 1:
        main, introduction = words[commas[0] + 1 : end], words[: commas[0]]
        yield [*main, words[commas[0]].loosened(), *introduction, *words[end:]]
    elif len(commas) == 1 and words[commas[0] + 1].text in ("although", "because", "if", "unless"):
        yield [*words[commas[0] + 1 : end], words[commas[0]], *words[: commas[0]], *words[end:]]


def _with_first_clause_subordinated(words: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields `Because it rained, Tom left` for `It rained, so Tom left`, and likewise for `but`."""
    commas = [n for n, x in enumerate(words[:-2]) if x.text == ","]
    if len(commas) == 1 and not phrases.is_question:
        first, (conjunction, *second) = words[: commas[0] + 1], words[commas[0] + 1 :]
        has_subject = second[0].text in _OPENS_A_SUBJECT or second[0].text[0].isupper()
        if conjunction.text in _SUBORDINATOR_FOR and has_subject:
            yield [Word(_SUBORDINATOR_FOR[conjunction.text]), *first, *second]


def _with_adverbial_moved(words: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields `After dinner, Tom left` for `Tom left after dinner`, and the reverse."""
    end = _end_of_words(words)

    def clause(start: int, stop: int) -> Draft:
        return [
            words[n] for n in range(start, stop) if words[n].text != "," or start < n < stop - 1
        ]

    for place in phrases.of_adverbials():
        adverbial = words[place.start : place.stop]
        if place.start > 0 and place.stop == end:
            comma = Word(",", joined=True).loosened()
            yield [*adverbial, comma, *clause(0, place.start), *words[end:]]
        elif place.start == 0 and place.stop < end and all(x.text != "," for x in words):
            yield [*clause(place.stop, end), *adverbial, *words[end:]]


def _with_recipient_moved(words: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields `gave a book to Tom` for `gave Tom a book`."""
    for verb, recipient, gift in phrases.of_roles(":ARG2", ":ARG1"):
        if verb + 1 == recipient.start and recipient.stop == gift.start:
            moved = [Word("to").loosened(), *words[recipient.start : recipient.stop]]
            yield [*words[: verb + 1], *words[gift.start : gift.stop], *moved, *words[gift.stop :]]


def _in_the_passive(words: Draft, phrases: Phrases) -> Iterator[Draft]:
    """Yields `The cat was chased by the dog` for `The dog chased the cat`."""
    for verb, agent, patient in phrases.of_roles(":ARG0", ":ARG1"):
        form = words[verb].text
        has_passive = wording.lemma(form) not in map(wording.lemma, _HAVE_NO_PASSIVE)
        if not (has_passive and phrases.is_plain_clause(agent, verb, patient)):
            continue
        subject = as_subject(words[patient.start : patient.stop])
        auxiliaries = _passive_auxiliaries(words[agent.stop : verb], form, subject)
        participle = words[verb] if form.endswith("ed") else GAP
        by_agent = [Word("by"), *as_object(words[agent.start : agent.stop])]
        yield [
            *words[: agent.start],
            *(*subject, *auxiliaries, participle, *by_agent),
            *words[patient.stop :],
        ]


def _passive_auxiliaries(active: Draft, verb: str, subject: Draft) -> Draft:
    """Returns what stands between a passive's subject and its participle, such as `has been`."""
    first, *rest = active or [Word("")]
    is_plural, lemma = _is_plural(subject), wording.lemma(first.text)
    is_past = wording.tense([first.text]) == "past"
    if lemma not in map(wording.lemma, ("be", "have", "do")) and first.text not in english.MODALS:
        rest, lemma, is_past = active, "do", wording.may_be_past(verb)
    be = [["is", "are"], ["was", "were"]][is_past][is_plural]
    be = "am" if be == "is" and subject[0].text == "I" else be
    if lemma == "do":
        return [Word(be), *rest]
    if lemma == "be":
        return [Word(be), *rest, Word("being")]
    if lemma == wording.lemma("have"):
        have = "had" if is_past else "has" if be == "is" else "have"
        return [Word(have), *rest, Word("been")]
    return [*active, Word("been" if active[-1].text in ("have", "'ve") else "be")]


def _is_plural(phrase: Draft) -> bool:
    """Guesses a noun phrase's number from its last word before any preposition."""
    texts = [x.text for x in phrase]
    stop = next((n for n, x in enumerate(texts) if n and x in english.PREPOSITIONS), len(texts))
    head = texts[stop - 1]
    ends_in_s = head.islower() and head.endswith("s") and not head.endswith(("ss", "us", "is"))
    count = int(texts[0]) if texts[0].isdecimal() else english.NUMBERS.get(texts[0], 1)
    return (
        count > 1 or ends_in_s or not _PLURALS.isdisjoint([texts[0], head]) or "and" in texts[:stop]
    )


def _end_of_words(words: Draft) -> int:
    """Returns where a sentence's closing punctuation starts."""
    return max((n + 1 for n, x in enumerate(words) if x.text[0].isalnum()), default=0)
