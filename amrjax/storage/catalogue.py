"""The catalogue of built-in models. Each is an adapter, in a model folder under `built_in/`."""

import dataclasses
from pathlib import Path
from typing import NamedTuple

from amrjax.config.model import ModelSettings
from amrjax.runtime.errors import InputError

BUILT_IN_PREFIX = "builtin://"
GENERATOR, PARSER = f"{BUILT_IN_PREFIX}generator", f"{BUILT_IN_PREFIX}parser"
SMALL_GENERATOR, SMALL_PARSER = f"{GENERATOR}-small", f"{PARSER}-small"


class PinnedBackbone(NamedTuple):
    """A pretrained model on the Hugging Face Hub, at the commit that built-in weights are for."""

    name: str
    revision: str


T5_SMALL = PinnedBackbone("google-t5/t5-small", "df1b051c49625cf57a3d0d8d3863ed4d13564fe4")
FLAN_T5_BASE = PinnedBackbone("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2")
BUILT_IN = Path(__file__).with_name("built_in")
CATALOGUE = (GENERATOR, PARSER, SMALL_GENERATOR, SMALL_PARSER)


def find_built_in(address: str) -> Path:
    """Returns the folder of a built-in model, such as `builtin://generator`."""
    if address not in CATALOGUE:
        raise InputError(address, None, f"the built-in models are {', '.join(CATALOGUE)}")
    return BUILT_IN / address.removeprefix(BUILT_IN_PREFIX)


def with_pinned_backbone(settings: ModelSettings) -> ModelSettings:
    """Adds our revision to `model.pretrained`, if it names a pinned backbone without one.

    So a new commit on the Hub breaks neither the built-in adapters nor those that users train.
    """
    if revision := dict([T5_SMALL, FLAN_T5_BASE]).get(settings.pretrained):
        return dataclasses.replace(settings, pretrained=f"{settings.pretrained}@{revision}")
    return settings
