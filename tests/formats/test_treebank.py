import pytest

from amrjax.formats.treebank import parse_treebank

_FINITE = "VerbForm=Fin|Tense="
_KINDS = {  # The universal tag, the Penn tag and the features, for each short name.
    "past": ("VERB", "VBD", f"{_FINITE}Past"),
    "present": ("VERB", "VBZ", f"{_FINITE}Pres"),
    "modal": ("AUX", "MD", "VerbForm=Fin"),
    "imperative": ("VERB", "VB", "Mood=Imp|VerbForm=Fin"),
    "base": ("VERB", "VB", "VerbForm=Inf"),
    "ing": ("VERB", "VBG", "Tense=Pres|VerbForm=Part"),
    "en": ("VERB", "VBN", "Tense=Past|VerbForm=Part"),
    "passive": ("VERB", "VBN", "Tense=Past|VerbForm=Part|Voice=Pass"),
    "noun": ("NOUN", "NN", "Number=Sing"),
    "nouns": ("NOUN", "NNS", "Number=Plur"),
    "name": ("PROPN", "NNP", "Number=Sing"),
    "the": ("DET", "DT", "Definite=Def|PronType=Art"),
    "a": ("DET", "DT", "Definite=Ind|PronType=Art"),
    "this": ("DET", "DT", "Number=Sing|PronType=Dem"),
    "pronoun": ("PRON", "PRP", "Number=Sing"),
    "adjective": ("ADJ", "JJ", "Degree=Pos"),
    "to": ("PART", "TO", "_"),
}
_LEMMAS = dict.fromkeys("is was been being".split(), "be") | {"has": "have", "wo": "will"}


def word_line(number, word):
    """Returns the CoNLL-U line of a word that is written as `form/kind/head/relation`."""
    form, kind, head, relation = word.split("/")
    universal, penn, features = _KINDS.get(kind, ("X", "X", "_"))
    universal = "AUX" if relation.startswith(("aux", "cop")) else universal
    columns = [number, form, _LEMMAS.get(form, form), universal, penn, features, head, relation]
    return "\t".join(map(str, [*columns, "_", "_"]))


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("she/pronoun/2/nsubj sold/past/0/root", "sold=past"),
        ("did/past/3/aux not/_/3/advmod sell/base/0/root", "sell=past"),
        ("is/present/2/aux:pass sold/passive/0/root", "sold=present,passive"),
        (
            "will/modal/4/aux have/base/4/aux been/en/4/aux:pass sold/passive/0/root",
            "sold=future,perfect,passive",
        ),
        (
            "was/past/3/aux being/ing/3/aux:pass sold/passive/0/root",
            "sold=past,progressive,passive",
        ),
        (
            "has/present/3/aux been/en/3/aux selling/ing/0/root",
            "selling=present,progressive,perfect",
        ),
        ("was/past/2/cop tall/adjective/0/root", "tall=past"),
        ("is/present/3/aux being/ing/3/cop rude/adjective/0/root", "rude=present,progressive"),
        ("is/present/3/cop a/a/3/det vet/noun/0/root", "vet=present,singular,indefinite"),
        # Modals, infinitives, imperatives and participles have no tense of their own.
        ("could/modal/3/aux have/base/3/aux sold/en/0/root", "sold=perfect"),
        ("wants/present/0/root to/to/3/mark sell/base/1/xcomp", "wants=present"),
        ("sell/imperative/0/root", ""),
        ("cows/nouns/0/root eating/ing/1/acl", "cows=plural"),
        ("cows/nouns/0/root sold/passive/1/acl", "cows=plural sold=passive"),
        # Conjuncts share the auxiliaries that they lack.
        ("will/modal/2/aux buy/base/0/root and/_/4/cc sell/base/2/conj", "buy=future sell=future"),
        ("will/modal/2/aux buy/base/0/root and/_/4/cc sold/past/2/conj", "buy=future sold=past"),
        (
            "has/present/2/aux sung/en/0/root and/_/5/cc been/en/5/aux:pass paid/passive/2/conj",
            "sung=present,perfect paid=present,perfect,passive",
        ),
        ("was/past/2/cop tall/adjective/0/root thin/adjective/2/conj", "tall=past thin=past"),
        (
            "was/past/2/cop ill/adjective/0/root and/_/4/cc dying/ing/2/conj",
            "ill=past dying=past,progressive",
        ),
        ("will/modal/2/aux go/base/0/root to/to/4/mark stay/base/2/conj", "go=future"),
        # The copula of an outer clause says nothing of the inner one.
        ("that/this/4/nsubj:outer is/present/4/cop he/_/4/nsubj left/past/0/root", "left=past"),
        # Only an article of its own makes a noun definite.
        ("the/the/2/det sheep/nouns/0/root", "sheep=plural,definite"),
        ("the/the/2/det Nile/name/0/root", "Nile=singular,definite"),
        ("this/this/2/det cow/noun/0/root", "cow=singular"),
        ("Amara/name/2/nmod:poss cow/noun/0/root", "Amara=singular cow=singular"),
        ("a/a/2/det cow/noun/0/root calf/noun/2/conj", "cow=singular,indefinite calf=singular"),
    ],
)
def test_a_word_gets_the_features_of_its_function_words(tree, expected):
    text = " ".join(word.partition("/")[0] for word in tree.split())
    lines = [word_line(*pair) for pair in enumerate(tree.split(), 1)]
    (sentence,) = parse_treebank("\n".join([f"# text = {text}", *lines]))
    pairs = zip(text.split(), sentence.tags, strict=True)
    assert " ".join(f"{word}={','.join(tags)}" for word, tags in pairs if tags) == expected


def test_the_words_of_a_multi_word_token_have_their_own_spans():
    words = "Cows/nouns/4/nsubj wo/modal/4/aux n't/_/4/advmod go/base/0/root ./_/4/punct".split()
    first, *rest = (word_line(*pair) for pair in enumerate(words, 1))
    token, empty_node = "2-3\twon't" + "\t_" * 8, "5.1\tgo" + "\t_" * 8
    (sentence,) = parse_treebank(
        "\n".join(["# text = Cows won't go.", first, token, *rest, empty_node])
    )
    assert sentence.words == ((0, 4), (5, 7), (7, 10), (11, 13), (13, 14))
    assert sentence.tags == (("plural",), (), (), ("future",), ())
    assert sentence.is_noun_or_verb == (True, False, False, True, False)
