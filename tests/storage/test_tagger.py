import dataclasses

import pytest
from etils import epath

from amrjax.english.tokens import tokenise
from amrjax.storage.catalogue import BUILT_IN, SMALL_GENERATOR, SMALL_PARSER
from amrjax.storage.manifest import ModelInfo, read_model_info
from amrjax.storage.tagger import load_tagger, read_tagger, save_tagger
from amrjax.storage.weights_file import read_weights

EXPECTED = {
    "The farmer didn't sell a horse.": (
        "farmer=singular,definite sell=past horse=singular,indefinite"
    ),
    "The houses will have been sold.": "houses=plural,definite sold=future,perfect,passive",
    "Zoë was tall.": "Zoë=singular tall=past",
    "They are waiting.": "waiting=present,progressive",
    "": "",
}


@pytest.fixture(scope="module")
def info():
    return read_model_info(SMALL_PARSER)


def tagged(tagger, sentences):
    words = [tokenise(sentence) for sentence in sentences]
    return [
        " ".join(f"{text[a:b]}={','.join(x)}" for (a, b), x in zip(spans, tags, strict=True) if x)
        for text, spans, tags in zip(sentences, words, tagger.tag(sentences, words), strict=True)
    ]


def test_plain_sentences_get_the_same_right_tags_alone_and_in_a_batch(info):
    tagger = load_tagger(info)
    assert [tagged(tagger, [sentence])[0] for sentence in EXPECTED] == [*EXPECTED.values()]
    first = next(iter(EXPECTED))
    long, *short = tagged(tagger, [" ".join([first] * 4), *EXPECTED, *EXPECTED])
    assert (long, short) == (" ".join([EXPECTED[first]] * 4), [*EXPECTED.values()] * 2)


def test_only_the_given_spans_are_tagged(info):
    tagger = load_tagger(info)
    assert tagger.tag(["I saw a dog."], [[(8, 11), (5, 6)]]) == [[("singular", "indefinite"), ()]]
    assert tagger.tag([], []) == []


def test_adapters_on_one_backbone_share_one_tagger(info):
    assert load_tagger(info) is load_tagger(read_model_info(SMALL_GENERATOR))


@pytest.mark.parametrize("checksum", ["", "of another backbone"])
def test_other_models_have_no_tagger_and_read_no_backbone(info, checksum, monkeypatch):
    monkeypatch.delattr(ModelInfo, "pretrained_weights")
    backbone = dataclasses.replace(info.backbone, frozen_checksum=checksum)
    vocabulary = dataclasses.replace(info.vocabulary, backbone=backbone)
    assert load_tagger(ModelInfo(info.settings, vocabulary)) is None


def test_a_saved_tagger_is_read_back(info, tmp_path):
    save_tagger(path := epath.Path(tmp_path / "tagger.safetensors"), load_tagger(info))
    built_in = epath.Path(BUILT_IN / "taggers/t5-small.safetensors")
    assert read_weights(path)[1] == read_weights(built_in)[1]  # With the checksums.
    tagger = read_tagger(path, read_model_info(SMALL_GENERATOR))
    assert tagged(tagger, ["They are waiting."]) == [EXPECTED["They are waiting."]]
