"""Finds the name that an adjective or a plural stands for, as `Turkey` for `Turkish`."""

import re
from collections import defaultdict
from collections.abc import Iterable

from amrjax.english.matching import fold, has_initials_or_adjective
from amrjax.english.word_lists import DEMONYMS

_ADJECTIVE = re.compile(r".{3,}(an|ish|ese|i|ic|ine)s?")
_SHARED_LETTERS = 4


class ImpliedNames:
    """An index of the names that a model's training graphs have."""

    def __init__(self, labels: Iterable[str]) -> None:
        self._by_start = defaultdict[str, list[str]](list)
        self._irregular = defaultdict[str, list[str]](list)
        for label in (x for x in labels if x.istitle() and x.isalpha()):
            self._by_start[fold(label)[:_SHARED_LETTERS]].append(label)
        for name, adjectives in DEMONYMS.items():
            for adjective in adjectives - {"us", "uk", "usa", "u.s.", "britain"}:
                self._irregular[adjective] += [name.capitalize()] * (name != "states")

    def __call__(self, word: str) -> list[str]:
        """Returns the names that a word may imply, other than itself."""
        names = [*self._irregular.get(folded := fold(word), ())] if word[:1].isupper() else []
        if word[:1].isupper() and _ADJECTIVE.fullmatch(folded):
            similar = self._by_start.get(folded[:_SHARED_LETTERS], ())
            names += [x for x in similar if has_initials_or_adjective(x, [word])]
        if word.endswith("s") and word[-2:-1].isupper():  # The plural of an acronym.
            names.append(word[:-1])
        return [name for name in dict.fromkeys(names) if name != word]
