"""Puts a negation into a draft, or mends a draft whose negation has gone."""

from amrjax.alignment import english
from amrjax.alignment.matching import fold
from amrjax.faithfulness import wording
from amrjax.graphs.edits import NotApplicable
from amrjax.inference.rewriting.draft import GAP, NOTHING, Draft, Word
from amrjax.inference.rewriting.phrases import DETERMINERS, Phrases

_PRECEDES_A_NOUN = (english.PREPOSITIONS - {"to"}) | {"a", "an", "the"}
_FOLLOWS_NOT = frozenset(
    "already always often usually really just accidentally finally suddenly".split()
)
_PRECEDES_NOT = frozenset("probably definitely certainly still also".split())
_ALMOST_NEGATIONS = frozenset("rarely seldom hardly barely scarcely none neither few".split())
_SHORTENED = {"can": "ca", "will": "wo"}  # As in `can't` and `won't`.
_CONTRACTS = frozenset(
    "is are was were do does did have has had can could will would should must".split()
)
# What stays of a word that holds a negation, or of the auxiliary that carried one.
_AFFIRMED = {short: Word(full) for full, short in _SHORTENED.items()} | {
    "cannot": Word("can"),
    "neither": GAP,
    **dict.fromkeys(["do", "does", "did"], NOTHING),
}


def negated(words: Draft, phrases: Phrases, predicate: int) -> Draft:
    """Puts `not` after the predicate's auxiliary, or else a form of `do not` before its verb.

    It raises `NotApplicable` if a `not` there would not negate the sentence.
    """
    verb, auxiliary = phrases.first_word(predicate), phrases.auxiliary(predicate)
    before = phrases.words[: verb or 0]
    for word in _ALMOST_NEGATIONS.intersection(before) - ({"few"} if "a" in before else set()):
        raise NotApplicable(f"a 'not' would double the negation of {word!r}")
    if verb == phrases.end - 1 and before[-2:-1] == [","]:
        raise NotApplicable("the parser took a tag such as 'you know' for the main clause")
    if [x.text for x in words[:2]] == ["let", "'s"]:
        auxiliary = 1
    elif auxiliary is not None and _is_main_verb(phrases, auxiliary):
        verb, auxiliary = auxiliary, None
    if auxiliary is not None and phrases.is_question:
        return _negated_question(words, auxiliary)
    if auxiliary is not None:
        start = auxiliary + 1 + bool(_PRECEDES_NOT.intersection(phrases.words[auxiliary + 1 :][:1]))
        return [*words[:start], Word("not"), *_under_negation(words, phrases, start, verb)]
    if verb is None or (verb and words[verb - 1].text in _PRECEDES_A_NOUN):
        return [x.loosened() for x in words]
    if verb and words[verb - 1].text == "to":
        return [*words[: verb - 1], Word("not"), *words[verb - 1 :]]
    form = fold(words[verb].text)
    is_third_person = form.endswith("s") and not form.endswith("ss")
    is_command = form in english.UNCHANGING_PASTS and {*before[-1:]} <= {",", "please"}
    do = (
        "did"
        if wording.may_be_past(form) and not is_command
        else "does"
        if is_third_person
        else "do"
    )
    start = verb - (verb > 1 and words[verb - 1].text in _FOLLOWS_NOT)
    rest = _under_negation(words, phrases, verb + 1, verb)
    return [*words[:start], Word(do), Word("not"), *words[start:verb], GAP, *rest]


def _under_negation(words: Draft, phrases: Phrases, start: int, verb: int | None) -> Draft:
    """Returns the words from `start`, with `any` for an object's `some` and `either` for `too`."""
    some = start if phrases.words[0] == "there" or verb is None else verb + 1
    new = {(some, "some"): Word("any"), (phrases.end - 1, "too"): Word("either")}
    return [new.get((n, x.text), x) for n, x in enumerate(words) if n >= start]


def _is_main_verb(phrases: Phrases, index: int) -> bool:
    """Returns whether a form of `have` or `do` has an object, as in `has an appointment`."""
    has_object = not phrases.is_question and not DETERMINERS.isdisjoint(
        phrases.words[index + 1 :][:1]
    )
    return has_object and phrases.words[index] in ("have", "has", "had", "do", "does", "did")


def _negated_question(words: Draft, auxiliary: int) -> Draft:
    """Puts `not` after a personal pronoun, as in `Did you not go`, or else contracts it."""
    before, (verb, subject, *rest) = words[:auxiliary], words[auxiliary:]
    if subject.text.lower() in english.SUBJECT_PRONOUNS:
        return [*before, verb, subject, Word("not"), *rest]
    if verb.text not in _CONTRACTS:  # There is no `amn't` or `shalln't`.
        return [x.loosened() for x in words]
    host = verb._replace(text=_SHORTENED.get(verb.text, verb.text))
    return [*before, host, Word("n't", joined=True), subject, *rest]


def affirmed(words: Draft, source: Draft, phrases: Phrases, predicate: int) -> Draft:
    """Mends the auxiliary and the verb, once the negation's own word has gone."""
    auxiliary, verb = phrases.auxiliary(predicate), phrases.first_word(predicate)
    pairs = zip(source, words, strict=True)
    words = [_AFFIRMED.get(old.text, new) if new == NOTHING else new for old, new in pairs]
    if verb is not None and phrases.words[verb : verb + 2] in (["need", "not"], ["need", "n't"]):
        words[verb : verb + 2] = GAP, Word("to")
    if verb is not None and words[verb] == NOTHING:  # It held the negation, as `unhappy` does.
        words[verb] = GAP
    if auxiliary is not None and verb is not None and not phrases.is_question:
        old = source[auxiliary]
        words[auxiliary] = _AFFIRMED.get(old.text, old)
        if old.text in ("does", "did"):
            words[verb] = GAP
    words = [x.loosened() if x.text in ("any", "still", "whether") else x for x in words]
    return _with_recent_period(words, phrases)


def _with_recent_period(words: Draft, phrases: Phrases) -> Draft:
    """Turns the `in five years` of `has not smoked in five years` into `in the last five years`."""
    *before, unit = phrases.words[: phrases.end or 1]
    is_period = unit.endswith("s") and unit[:-1] in english.TIMES
    if is_period and not {"has", "have", "'ve", "had"}.isdisjoint(before):
        for start, new in ((len(before), ["recent"]), (len(before) - 1, ["the", "last"])):
            if before[start - 1] == "in" and DETERMINERS.isdisjoint(before[start:]):
                return [*words[:start], *map(Word, new), *words[start:]]
    return words
