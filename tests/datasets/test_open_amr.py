import re
from collections import Counter

import pytest

from amrjax.datasets.splits import open_split
from amrjax.english.natural_text import is_headline, natural, spelling_key
from amrjax.english.parser_errors import contradicts_its_graph
from amrjax.tasks.registry import task_of
from tests import corpus

(GRAPH, QUESTION) = (
    x.graph
    for x in corpus.examples('(n / name :op1 "nasa" :op2 "Ann" :op3 "Holm")\n(a / amr-unknown)')
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I do n't know , Ann 's goat - herd said .", "I don't know, Ann's goat-herd said."),
        ('" Come in , "', "Come in."),
        ('" Come in ! "', "Come in!"),
        ('She said : " It is late .', "She said: It is late."),
        ('She said " yes " ( twice ) .', 'She said "yes" (twice).'),
        ("\" ' Late ' ? \"", "Late?"),
        ("the goats ' bells and i ring", "The goats' bells and I ring."),
    ],
)
def test_tokenised_text_is_joined(text, expected):
    assert natural(text, GRAPH, tokenised=True) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            '<i>Abc</i><sup>V6E </sup>binds H<sub>2</sub>O [<xref rid="B">2</xref>].',
            "Abc V6E binds H2O [2].",
        ),
        ("p53 rose (P <0.05, n >3) &amp; fell.", "p53 rose (P <0.05, n >3) & fell."),
        ('"They ""fly"" home."', 'They "fly" home.'),
        ('It is over."', "It is over."),
        ("“Go,” she said.", '"Go," she said.'),
        ("nasa flies", "nasa flies."),
        ("thats it, im sure you dont, I can t", "That's it, I'm sure you don't, I can't."),
        ("Its owner lets the ill Ex-Im T cells in.", "Its owner lets the ill Ex-Im T cells in."),
        ("Taste it!.", "Taste it!"),
    ],
)
def test_markup_and_stray_quotes_are_removed(text, expected):
    assert natural(text, GRAPH) == expected


def test_a_question_gets_its_mark():
    assert natural("where to", QUESTION) == "Where to?"


def test_names_do_not_make_a_headline():
    assert is_headline("Goats Climb Tall Trees", GRAPH)
    assert not is_headline("Today Ann Holm met Holm near Holm.", GRAPH)


def test_the_splits_cover_their_domains_and_share_no_sentence(shared):
    data = {"dataset": "open_amr", "manual_dir": shared / "data"}
    task = task_of(corpus.settings_of("backparsing_small", corpus.flags(data=data)))
    train, dev, test = (list(open_split(task, name)) for name in ("train", "dev", "test"))
    sizes = [Counter(x.id.partition(":")[0] for x in split) for split in (train, dev, test)]
    assert sizes[2] == {"little_prince": 143, "qald9": 150, "wiser": 200, "bio": 100}
    assert list(sizes[1]) == list(sizes[0]) and list(sizes[1])[:4] == list(sizes[2])
    keys = {spelling_key(x.target) for x in train}
    assert len(keys) == len(train) > 29_000
    assert keys.isdisjoint(spelling_key(x.target) for x in dev + test)
    texts = [x.target for x in train + dev + test]
    assert not [x for x in texts if x.count('"') % 2 or re.search(r"</\w+>| [.,?!]$| n't", x)]


@pytest.mark.parametrize(
    ("text", "name", "number", "is_wrong"),
    [
        ("France lost 60 million.", "France", 60_000_000, False),
        ("The French lost 2,400.", "France", 2_400, False),
        ("France lost a few.", "France", 3, False),
        ("France lost 60 million.", "France", 6_000_000, True),
        ("France lost 924.", "France", 24, True),
        ("Then france lost 24.", "France", 24, True),
        ("Heizler lost 24.", "Smith", 24, True),
    ],
)
def test_a_parser_s_wrong_name_or_number_is_found(text, name, number, is_wrong):
    (example,) = corpus.examples(
        f"# ::snt {text}\n(l / lose-02 :ARG1 (t / thing :quant {number})"
        f' :ARG0 (c / country :name (n / name :op1 "{name}")))'
    )
    assert contradicts_its_graph(example) == is_wrong
