"""Puts a negation into a draft, or mends a draft whose negation has gone."""

from amrjax.english import wording
from amrjax.english.word_lists import (
    IRREGULAR,
    IRREGULAR_PASTS,
    NEGATIONS,
    PREPOSITIONS,
    SUBJECT_PRONOUNS,
    TIMES,
    UNCHANGING_PASTS,
)
from amrjax.graphs.edits import NotApplicable
from amrjax.pipelines.rewriting.draft import GAP, NOTHING, Draft, Word
from amrjax.pipelines.rewriting.phrases import DETERMINERS, PARTICLES, Phrases

_PRECEDES_A_NOUN = (PREPOSITIONS - {"to"}) | frozenset("a an the whose my your".split())
_FOLLOWS_NOT = frozenset(
    "already still always often usually really just accidentally finally suddenly".split()
)
_PRECEDES_NOT = frozenset("probably definitely certainly also apparently rather".split())
_ALMOST_NEGATIONS = frozenset("rarely seldom hardly barely scarcely none neither few".split())
# `Somebody did not come` does not deny that somebody came, and `everybody` is ambiguous there.
_OUTSCOPE_NOT = frozenset(
    some + one for some in ("some", "every") for one in ("body", "one", "thing")
)
_EXTEND_A_PRONOUN = frozenset("two three both all guys".split())
_LINKING_VERBS = frozenset("be get gets got feel feels felt seem seems seemed stay".split())
_FORMULAS = (["thanks"], ["thank", "you"], ["what", "a"], ["what", "an"])
_BASE_FORMS = {
    form: base
    for base, forms in IRREGULAR.items()
    for form in IRREGULAR_PASTS.union(["has", "had"]).intersection(forms)
}
_SHORTENED = {"can": "ca", "will": "wo"}  # As in `can't` and `won't`.
_CONTRACTS = frozenset(
    "is are was were do does did have has had can could will would should must".split()
)
# What stays of a word that holds a negation, or of the auxiliary that carried one.
_AFFIRMED = {short: Word(full) for full, short in _SHORTENED.items()} | {
    "cannot": Word("can"),
    "neither": GAP,
    "nobody": Word("somebody"),
    "nothing": Word("something"),
    **dict.fromkeys(["do", "does", "did"], NOTHING),
}


def negated(words: Draft, phrases: Phrases, predicate: int) -> Draft:
    """Puts `not` after the predicate's auxiliary, or else a form of `do not` before its verb.

    It raises `NotApplicable` if a `not` there would not negate the sentence.
    """
    verb, auxiliary = phrases.first_word(predicate), phrases.auxiliary(predicate)
    if verb and phrases.words[verb] in PARTICLES:
        verb -= 1
    _check_negatable(phrases, verb or 0, auxiliary)
    if verb and phrases.words[verb - 2 : verb] == ["let", "'s"]:
        auxiliary = verb - 1
    elif phrases.words[:2] == ["let", "'s"]:
        auxiliary = 1
    elif auxiliary is not None and _is_main_verb(phrases, auxiliary):
        verb, auxiliary = auxiliary, None
    if auxiliary is not None and phrases.is_question:
        return _negated_question(words, auxiliary)
    if auxiliary is not None:
        pair = phrases.words[auxiliary : auxiliary + 2]
        is_had_better = pair in (["'d", "better"], ["had", "better"])
        start = auxiliary + 1 + (is_had_better or pair[-1] in _PRECEDES_NOT)
        return [*words[:start], Word("not"), *_under_negation(words, phrases, start, verb)]
    if verb is None or not _may_be_verb(phrases, verb):
        return [x.loosened() for x in words]
    if verb and words[verb - 1].text == "to":
        return [*words[: verb - 1], Word("not"), *words[verb - 1 :]]
    return _with_do_not(words, phrases, predicate, verb)


def _check_negatable(phrases: Phrases, verb: int, auxiliary: int | None) -> None:
    """Raises `NotApplicable` if a `not` before a verb would not simply deny its clause."""
    words, before = phrases.words, phrases.words[:verb]
    for word in _ALMOST_NEGATIONS.intersection(before) - ({"few"} if "a" in before else set()):
        raise NotApplicable(f"a 'not' would double the negation of {word!r}")
    if verb == phrases.end - 1 and before[-2:-1] == [","]:
        raise NotApplicable("the parser took a tag such as 'you know' for the main clause")
    if any(words[n : n + len(x)] == x for x in _FORMULAS for n in (0, verb)):
        raise NotApplicable("thanks and exclamations have no negation")
    if words[0] == "how" and phrases.is_question and words[1] != "many":
        raise NotApplicable("a question with 'how' has no negation")
    group = verb if auxiliary is None else min(verb, auxiliary)
    for word in words[max(group - 1, 0) : verb]:
        if word in NEGATIONS:
            raise NotApplicable(f"a 'not' would double the negation of {word!r}")
        if word in _OUTSCOPE_NOT and not phrases.is_question:
            raise NotApplicable(f"a 'not' after {word!r} would not deny the sentence")


def _may_be_verb(phrases: Phrases, index: int) -> bool:
    """Returns whether a word may be a verb that needs no auxiliary, judged by the words around."""
    before, word = ["", "", *phrases.words[:index]][-2:], phrases.words[index]
    is_gerund = word.endswith("ing") and not phrases.starts_command(index)
    is_fixed = before in (["about", "to"], ["going", "to"]) or word == "sure"
    is_noun = word in SUBJECT_PRONOUNS or before[-1] in _PRECEDES_A_NOUN
    is_complement = before[-2 if wording.is_manner_adverb(before[-1]) else -1] in _LINKING_VERBS
    return not (is_gerund or is_fixed or is_noun or is_complement)


def _with_do_not(words: Draft, phrases: Phrases, predicate: int, verb: int) -> Draft:
    """Turns `sold` into `did not sell`. If the concept is not the verb's own, that leaves a gap."""
    before, form = phrases.words[:verb], phrases.words[verb]
    base = _BASE_FORMS.get(form) or phrases.graph.word(predicate).partition("-")[0]
    is_base = wording.lemma(base) == wording.lemma(form)
    is_third_person = form.endswith("s") and not form.endswith("ss")
    is_command = form in UNCHANGING_PASTS and {*before[-1:]} <= {",", "please"}
    present = "does" if is_third_person else "do"
    do = "did" if wording.may_be_past(form) and not is_command else present
    start = verb - (verb > 1 and words[verb - 1].text in _FOLLOWS_NOT)
    rest = _under_negation(words, phrases, verb + 1, verb)
    infinitive = Word(base) if is_base else GAP
    return [*words[:start], Word(do), Word("not"), *words[start:verb], infinitive, *rest]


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
    following = rest[0].text if rest else ""
    if subject.text.lower() in SUBJECT_PRONOUNS and following not in _EXTEND_A_PRONOUN:
        please = following == "please"
        return [*before, verb, subject, *rest[:please], Word("not"), *rest[please:]]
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
    is_period = unit.endswith("s") and unit[:-1] in TIMES
    if is_period and not {"has", "have", "'ve", "had"}.isdisjoint(before):
        for start, new in ((len(before), ["recent"]), (len(before) - 1, ["the", "last"])):
            if before[start - 1] == "in" and DETERMINERS.isdisjoint(before[start:]):
                return [*words[:start], *map(Word, new), *words[start:]]
    return words
