"""Derives each word's grammatical features from an English treebank of Universal Dependencies.

AMR has no node for an auxiliary, a copula or an article, so their features move to their head:
`sell` in "did not sell" is past, and `sheep` in "the sheep" is definite.

The features say how a sentence is worded, so that a generator can word it in the same way. Only
an article makes a noun definite or indefinite, because a possessive or a demonstrative is in the
graph already. Infinitives and imperatives have no tense, and nor has a verb under a modal other
than `will` or `shall`.
"""

import itertools
from typing import NamedTuple

import conllu
from conllu import Token, TokenList

from amrjax.english.tokens import locate
from amrjax.graphs.example import Span
from amrjax.graphs.grammar import FEATURES, Tags

_NOUNS = ("NOUN", "PROPN")
_AUXILIARY_RELATIONS = ("aux", "aux:pass", "cop")
_FUTURE_AUXILIARIES = ("will", "shall")
_TENSES = {"Past": "past", "Pres": "present"}
_NUMBERS = {"Sing": "singular", "Plur": "plural", "Ptan": "plural"}
_ARTICLES = {"Def": "definite", "Ind": "indefinite"}
_PARTICIPLES = ("VBG", "VBN")


class TaggedSentence(NamedTuple):
    """A sentence as it was written, with the span and the features of each of its words.

    A token such as "didn't" is two words. `is_noun_or_verb` marks the words that are scored.
    """

    text: str
    words: tuple[Span, ...]
    tags: tuple[Tags, ...]
    is_noun_or_verb: tuple[bool, ...]


def parse_treebank(text: str) -> list[TaggedSentence]:
    """Returns the sentences of a CoNLL-U document, each of which must have a `# text`."""
    return [_tagged(sentence) for sentence in conllu.parse(text)]


def _tagged(sentence: TokenList) -> TaggedSentence:
    text, tree = sentence.metadata["text"], _Tree(sentence)
    words = tree.words.values()
    return TaggedSentence(
        text,
        locate([word["form"] for word in words], text),
        tuple(tree.tags(word) for word in words),
        tuple(word["upos"] in (*_NOUNS, "VERB") for word in words),
    )


class _Tree:
    """The dependency tree of one sentence."""

    def __init__(self, sentence: TokenList) -> None:
        # The ids of multi-word tokens and of empty nodes are tuples.
        self.words = {word["id"]: word for word in sentence if isinstance(word["id"], int)}

    def tags(self, word: Token) -> Tags:
        """Returns a word's own features, and those of its auxiliaries, copula and article."""
        found = self._of_clause(word) | self._of_noun(word)
        return tuple(feature for feature in FEATURES if feature in found)

    def _of_noun(self, word: Token) -> set[str | None]:
        if word["upos"] not in _NOUNS:
            return set()
        articles = (_ARTICLES.get(_feature(x, "Definite")) for x in self._dependents(word, "det"))
        return {_NUMBERS.get(_feature(word, "Number")), next(filter(None, articles), None)}

    def _of_clause(self, word: Token) -> set[str | None]:
        if not (group := self._verb_group(word)):
            return set()
        found: set[str | None] = set()
        if group[0]["upos"] == "AUX" and group[0]["lemma"] in _FUTURE_AUXILIARIES:
            found.add("future")
        elif _feature(group[0], "VerbForm") == "Fin":
            found.add(_TENSES.get(_feature(group[0], "Tense")))
        for auxiliary, verb in itertools.pairwise(group):
            if auxiliary["lemma"] == "have":
                found.add("perfect")
            if auxiliary["lemma"] == "be" and verb["xpos"] == "VBG":
                found.add("progressive")
        if _feature(word, "Voice") == "Pass" or self._dependents(word, "aux:pass"):
            found.add("passive")
        return found

    def _verb_group(self, word: Token) -> list[Token]:
        """Returns the verbs of the clause that a word heads, such as "will have been sold"."""
        if word["deprel"] in _AUXILIARY_RELATIONS:
            return []
        group = self._dependents(word, *_AUXILIARY_RELATIONS)
        relations = [x["deprel"] for x in group]
        if "cop" in relations and self._dependents(word, "nsubj:outer", "csubj:outer"):
            # In "the trouble is that he left", `is` depends on `left` but is outside its clause.
            group = group[relations.index("cop") + 1 :]
        if word["upos"] in ("VERB", "AUX"):  # An auxiliary is the head in "so did she".
            group.append(word)
        return self._shared_auxiliaries(word, group) + group

    def _shared_auxiliaries(self, word: Token, own: list[Token]) -> list[Token]:
        """Returns the verbs that a conjunct shares with the first, as in "will buy and sell"."""
        is_finite = own and _feature(own[0], "VerbForm") == "Fin"
        has_to = any(x["xpos"] == "TO" for x in self._dependents(word, "mark"))
        if word["deprel"] != "conj" or is_finite or has_to:
            return []
        first = self.words[word["head"]]
        group = self._verb_group(first)
        # The conjunct's verbs replace the last verb of the same form, and all that follow it.
        if same := [n for n, x in enumerate(group) if own and x["xpos"] == own[0]["xpos"]]:
            return group[: same[-1]]
        can_follow_copula = not own or own[0]["xpos"] in _PARTICIPLES
        return group if can_follow_copula and group and group[-1]["deprel"] == "cop" else []

    def _dependents(self, word: Token, *relations: str) -> list[Token]:
        words = self.words.values()
        return [x for x in words if x["head"] == word["id"] and x["deprel"] in relations]


def _feature(word: Token, name: str) -> str:
    return (word["feats"] or {}).get(name, "")
