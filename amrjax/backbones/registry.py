"""Chooses the backbone of a new run or of a stored model."""

import json

from amrjax.backbones.base import Backbone
from amrjax.backbones.scratch import FromScratch
from amrjax.backbones.t5.backbone import T5
from amrjax.config.model import ModelSettings
from amrjax.features.vocabulary import Vocabulary

BACKBONES: list[type[Backbone]] = [T5, FromScratch]
"""The first backbone that accepts a config is chosen. `FromScratch` accepts any, so it is last."""


def open_backbone(settings: ModelSettings) -> Backbone:
    """Returns the backbone that a new run's settings ask for."""
    return next(kind for kind in BACKBONES if kind.serves(settings)).open(settings)


def backbone_of(vocabulary: Vocabulary) -> Backbone:
    """Returns the backbone that a vocabulary was made for."""
    assert isinstance(vocabulary.backbone, Backbone)
    return vocabulary.backbone


def stored_backbone_kind(vocabulary_json: bytes) -> type[Backbone]:
    """Returns the kind of backbone that wrote this `vocabulary.json`."""
    tables = json.loads(vocabulary_json)
    return next(kind for kind in BACKBONES if kind.wrote(tables))
