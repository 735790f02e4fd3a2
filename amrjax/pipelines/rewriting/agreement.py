"""Makes a verb agree with a new subject."""

import re

from amrjax.english.word_lists import NUMBERS, PREPOSITIONS
from amrjax.pipelines.rewriting.draft import Draft

_PLURALS = frozenset("we they you these those and people children men women police".split())
# These are the forms for `I`, for any other singular, and for a plural.
_PARADIGMS = [
    ("am", "is", "are"),
    ("was", "was", "were"),
    ("have", "has", "have"),
    ("do", "does", "do"),
]
_CONTRACTIONS = {"'m": "am", "'re": "are", "'ve": "have", "'ll": "will"}


def agreeing(form: str, subject: Draft, base: str = "") -> str:
    """Returns the form of an auxiliary, or of the verb `base`, that a subject calls for.

    Any other form, such as a past tense, is returned as it is.
    """
    form, person = _CONTRACTIONS.get(form, form), 2 if is_plural(subject) else 1
    person = 0 if [x.text for x in subject] == ["I"] else person
    paradigms = [*_PARADIGMS, (base, _third_person(base), base)]
    return next((forms[person] for forms in paradigms if form in forms), form)


def _third_person(verb: str) -> str:
    if re.search("[^aeiou]y$", verb):
        return f"{verb[:-1]}ies"
    return verb + ("es" if verb.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")


def is_plural(phrase: Draft) -> bool:
    """Guesses a noun phrase's number from its last word before any preposition or clause."""
    texts = [x.text for x in phrase]
    bounds = PREPOSITIONS | {"that", "who", "which"}
    stop = next((n for n, x in enumerate(texts) if n and x in bounds), len(texts))
    head = texts[stop - 1]
    ends_in_s = head.islower() and head.endswith("s") and not head.endswith(("ss", "us", "is"))
    count = int(texts[0]) if texts[0].isdecimal() else NUMBERS.get(texts[0], 1)
    is_one = texts[0] in ("a", "an") and texts[1:2] not in (["few"], ["lot"], ["couple"])
    is_many = count > 1 or ends_in_s or not _PLURALS.isdisjoint([texts[0], head])
    return "and" in texts[:stop] or (is_many and not is_one)
