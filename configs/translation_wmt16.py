"""Every system of Song et al. 2019, at its size for the whole of WMT16 English-German."""

from ml_collections import ConfigDict

import amrjax


def get_config(variant: str = "dual2seq") -> ConfigDict:
    """Returns the config of a variant.

    The variants are those of `translation_nc11`. Those that read graphs need `data.train`.
    """
    config = amrjax.preset(f"translation_nc11:{variant}")
    if config.model.graph_encoder == "none" or config.data.graphs == "self":
        config.data.dataset = "wmt16"
    config.features.pieces = 16_500
    config.model.update(width=800, feed_forward=3_200)
    # 10 epochs of 4.17 million pairs.
    config.train.update(steps=326_000, eval_every=10_000, checkpoint_every=10_000)
    return config
