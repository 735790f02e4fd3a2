"""Tests that a line is split between its sentences, and loses no character."""

import itertools
import random

import pytest

from amrjax.english.sentences import split_sentences


def _split(text, language="en"):
    return [text[start:end] for start, end in split_sentences(text, language)]


@pytest.mark.parametrize(
    "sentence",
    [
        "J. K. Rowling met Dr. Watson of the U.S. Senate at Ft. Meade.",
        "Smith et al. (2010) showed it in Fig. 2, Figs. 3 and 4, and Eq. (3).",
        "It costs approx. 40 euros, the govt. said.",
        'He shouted "Stop!" and ran.',
        '"Why?" Tom asked.',
        '"I came. I saw," he said.',
        "The exam starts at 2:10 p.m. EST.",
        "It opens at 9 a.m. Monday in Rome.",
        "See https://example.org/a.B?x=1 now.",
        "It was shown ( Fig . 2 ) by Smith et al . ( 2010 ) .",
        "1. Open the door.",
        "A line that is\nbroken in two.",
    ],
)
def test_one_sentence_is_not_split(sentence):
    assert _split(sentence) == [sentence]


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Nora bought 12 apples.", "Did Ivo call?", "No!", "12 people left."]),
        ("en", ["She agreed with me.", "Tom was ill.", "Ida left in May.", "I stayed."]),
        ("en", ['He said "Go."', "We met at 5 p.m.", "He was late."]),
        ("en", ["he left .", "she came ."]),
        ("en", ["Иван 😀 lives in Казань.", "Zoë does not."]),
        ("de-AT", ["Am 3. Oktober kam z.B. Dr. Ott.", "Er ging."]),
        ("zh", ["他来了。", "她走了。"]),
        ("unknown", ["Tom left.", "Ann came."]),
    ],
)
def test_joined_sentences_are_split_again(language, sentences):
    assert _split(" " + " \u00a0".join(sentences) + "\n", language) == sentences


def test_a_long_quotation_is_split():
    sentences = [f"The farmer sold {count} sheep." for count in range(20)]
    sentences[0], sentences[-1] = f'"{sentences[0]}', f'{sentences[-1]}"'
    assert _split(" ".join(sentences)) == sentences


def test_blank_text_has_no_sentences():
    assert split_sentences("") == split_sentences(" \t\u2003") == []


@pytest.mark.parametrize("language", ["en", "de", "ja", "ar"])
def test_spans_are_trimmed_and_hold_each_character_once(language):
    rng = random.Random(0)
    pieces = [*".!?…。؟\"'“”()¦ \t\n\r\x00\x1c\x85\u00a0\u2028\u3000\u200b\ufeff\ud800", ". ", ". "]
    pieces += [
        "Tom",
        "left",
        "Dr.",
        "3.5",
        "me",
        "😀",
        "👩‍👩‍👧",
        "e\u0301",
        "İ",
        "Иван",
        "他来了",
        "ذهب",
    ]
    for _ in range(500):
        text = "".join(rng.choices(pieces, k=rng.choice([3, 20, 300])))
        spans, sentences = split_sentences(text, language), _split(text, language)
        assert all(a[1] <= b[0] for a, b in itertools.pairwise(spans)), text
        assert all(sentence == sentence.strip() != "" for sentence in sentences), text
        assert "".join("".join(sentences).split()) == "".join(text.split()), text
