"""Defaults are the best values, and a key that can have no effect is refused."""

import re

import pytest

import amrjax
from amrjax.config.overrides import resolve
from amrjax.config.presets import PRESETS
from amrjax.storage.fine_tuning import starting_settings
from amrjax.workflows.sweep import Sweep
from tests.corpus import settings_of

NAMES = sorted(path.stem for path in PRESETS.glob("*.py"))
OWN_DATA = ["--config.data.train=data"]


def test_by_default_feedback_is_word_aware_and_names_are_required():
    settings = settings_of(amrjax.default_config(), OWN_DATA)
    model = settings.model
    assert model.aligns_words and model.coverage and model.decoder_relations
    assert settings.search.require_names and not settings.score.lowercase


def test_the_defaults_that_a_translator_cannot_have_turn_themselves_off():
    config = amrjax.default_config()
    config.model.update(source_encoder="lstm", graph_encoder="none", decoder="lstm", width=10)
    settings = starting_settings(resolve(config, OWN_DATA))
    assert not (settings.model.back_parses or settings.model.copy or settings.search.require_names)


@pytest.mark.parametrize("name", NAMES)
def test_only_a_papers_preset_has_that_papers_protocol(name):
    settings, is_bai = settings_of(name, OWN_DATA), bool(re.match("(back|graph).*_ldc", name))
    assert settings.score.lowercase == settings.features.lowercase == is_bai
    assert settings.data.join_bpe == (name in ("translation_nc11", "translation_wmt16"))
    if is_bai:
        assert not (settings.model.aligns_words or settings.model.copy)
        search = settings.search
        assert not (search.require_names or search.negation_penalty or search.rerank)
        assert settings.features.rare_paths == "other"


@pytest.mark.parametrize("name", NAMES)
def test_a_preset_has_one_base_at_most(name):
    def bases(preset):
        return re.findall(r'amrjax\.preset\(f?"(\w+)', (PRESETS / f"{preset}.py").read_text())

    assert len(bases(name)) <= 1 and not any(map(bases, bases(name)))


@pytest.mark.parametrize(
    ("preset", "flags", "cause"),
    [
        ("t5_small", "model.width=256", "model.width can have no effect, since model.pretrained"),
        ("t5_small", "model.tied_output=False", "model.tied_output can have no effect"),
        ("t5_small", "model.copy=True", "model.copy can have no effect"),
        ("demo", "model.coverage=True", "needs model.node_feedback and model.feedback=word_aware"),
        ("backparsing_small:node", "model.coverage=True", "needs model.node_feedback"),
        ("backparsing_small:baseline", "model.node_feedback=True", "needs model.node_prediction"),
        ("backparsing_small", "model.decoder=lstm model.edge_prediction=True", "graph Transformer"),
        ("backparsing_small", "model.adapter_rank=2", "needs model.pretrained"),
        ("backparsing_small", "train.steps=5 train.epochs=2", "train.epochs sets the length"),
        ("dual2seq_small", "model.heads=2", "no Transformer"),
        ("dual2seq_small", "search.require_names=True", "it is for generation"),
        ("dual2seq_small", "search.alpha=2", "search.penalty=gnmt"),
        ("parser_small", "features.lowercase=True", "a parser writes graphs"),
        ("t5_parser", "model.layout=compact", "for generation with model.pretrained"),
    ],
)
def test_a_flag_that_can_have_no_effect_is_refused_with_the_reason(
    preset, flags, cause, run, tmp_path
):
    flags = [f"--config.{flag}" for flag in flags.split()]
    for command in [("train", "--workdir", tmp_path), ("prepare",)]:
        failed, _, err = run(*command, "--config", preset, *flags)
        assert failed and cause in err


def test_a_key_that_python_sets_to_no_effect_is_refused_too(tmp_path):
    config = amrjax.preset("t5_small")
    config.model.layers = 3
    with pytest.raises(amrjax.AmrjaxError, match=r"model\.layers can have no effect"):
        amrjax.train(config, tmp_path)


def test_a_flag_may_take_away_a_part_that_the_config_has_set_up():
    config = amrjax.preset("backparsing_small")
    config.loss.node_weight = 0.7
    flags = ["--config.model.node_prediction=False", "--config.model.coverage=False"]
    model = starting_settings(resolve(config, flags)).model
    assert not (model.node_feedback or model.coverage) and model.decoder_relations


def test_a_trained_model_refuses_a_search_key_of_another_task(translator):
    with pytest.raises(amrjax.AmrjaxError, match="frame_penalty can have no effect"):
        amrjax.evaluate(translator, overrides={"search.frame_penalty": 1})


def test_a_sweep_refuses_only_a_key_that_no_row_has(tmp_path, monkeypatch):
    monkeypatch.setattr(Sweep, "_train_and_score", lambda *_: None)

    def sweep(flag):
        return Sweep("song_table3", tmp_path, None, [*OWN_DATA, f"--config.{flag}"])

    assert sweep("model.transitions=2").run() == 0
    with pytest.raises(amrjax.AmrjaxError, match="biaffine_width can have no effect"):
        sweep("model.biaffine_width=2").run()
