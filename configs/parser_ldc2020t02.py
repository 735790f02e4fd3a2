"""Flan-T5-base as a parser, for an accelerator and LDC2020T02 (AMR 3.0)."""

from ml_collections import ConfigDict

import amrjax


def get_config() -> ConfigDict:
    """Returns the config. Set `data.dataset` to use another LDC release."""
    config = amrjax.preset("t5_base:plain")
    config.data.dataset = "ldc2020t02"
    config.model.update(task="parsing", source_encoder="transformer", graph_encoder="none")
    config.train.update(steps=30_000, eval_every=2_000, select_by="smatch")
    config.search.length_ratio = 3.0
    return config
