"""The model-labelled pairs that are kept in the project."""

import json
from pathlib import Path

from amrjax.datasets.nested import WORDS, nested_pairs
from amrjax.english.aligner import Aligner
from amrjax.english.natural_text import spelling_key
from amrjax.english.omissions import match_strings
from amrjax.english.tokens import words_of
from amrjax.formats.amr import read_graph
from amrjax.formats.entries import raise_first_error
from amrjax.formats.penman_file import read_penman
from amrjax.storage.catalogue import SMALL_PARSER
from amrjax.storage.manifest import read_model_info

ROOT = Path(__file__).parents[2]


def test_nested_pairs_have_known_frames_and_a_word_for_each_concept():
    frames = read_model_info(SMALL_PARSER).vocabulary.frames
    for sentence, text in nested_pairs(300):
        graph = read_graph(text)
        assert not frames.unknown_in(graph)
        assert not match_strings(graph, words_of(sentence), Aligner()).missing, sentence


def test_written_pairs_are_marked_and_share_no_sentence_with_what_is_measured():
    measured = [
        x for path in ROOT.glob("benchmarks/*.txt") for x in path.read_text("utf-8").splitlines()
    ]
    cases = json.loads((ROOT / "tests/pipelines/exact_cases.json").read_text("utf-8"))
    held_out = set(map(spelling_key, [*measured, *(x["input"] for x in cases)]))
    paths = sorted(WORDS.parent.glob("*.amr"))
    assert len(paths) == 7
    for path in paths:
        assert path.read_text("utf-8").startswith("# Model-labelled")
        entries = raise_first_error(read_penman(str(path)))
        assert held_out.isdisjoint(spelling_key(x.example.target) for x in entries)
