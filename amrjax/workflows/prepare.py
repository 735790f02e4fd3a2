"""Prepares a run's data splits, vocabulary and arrays, before training or at its start."""

import dataclasses
from typing import Any, NamedTuple

from amrjax.backbones.base import Backbone
from amrjax.backbones.registry import backbone_of, open_backbone
from amrjax.config.data import DataSettings
from amrjax.config.settings import Settings
from amrjax.datasets.open_amr_wide import SILVER_DOMAINS
from amrjax.datasets.prepare import Recipe, prepare_features
from amrjax.datasets.propbank import propbank_frames
from amrjax.datasets.splits import Split, open_split
from amrjax.features.copies import Mix
from amrjax.features.spec import FeatureSpec
from amrjax.features.store import FeatureStore
from amrjax.features.vocabulary import Vocabulary
from amrjax.graphs.frames import Frames
from amrjax.graphs.role_meanings import only_unusual_meanings
from amrjax.storage.catalogue import PARSER, with_pinned_backbone
from amrjax.storage.manifest import read_model_info
from amrjax.tasks.registry import task_of


class TrainingData(NamedTuple):
    """A run's splits, its vocabulary, and the arrays of its training examples."""

    train: Split
    dev: Split
    vocabulary: Vocabulary
    store: FeatureStore

    @property
    def splits(self) -> dict[str, dict[str, Any]]:
        """The description of each split's content."""
        return {"train": self.train.description, "dev": self.dev.description}


def prepare(settings: Settings, vocabulary: Vocabulary | None = None) -> TrainingData:
    """Reads the data splits, and turns the training examples into arrays.

    It uses `vocabulary` if given, or else the vocabulary of the model to fine-tune
    (`train.init_from`). With neither, it learns a new vocabulary, as it also does
    for a parser that changes its `model.target`.
    """
    task, start = task_of(settings), None
    if not vocabulary and settings.train.init_from:
        start = read_model_info(settings.train.init_from)
        vocabulary = (
            start.vocabulary if start.settings.model.target == settings.model.target else None
        )
        if vocabulary and start.settings.model.layout != settings.model.layout:
            vocabulary = _annotated(vocabulary, settings.data)
    known = vocabulary or (start and start.vocabulary)
    backbone = backbone_of(known) if known else open_backbone(with_pinned_backbone(settings.model))
    # The test split is opened too, so that a mistake in it shows now and not after training.
    train, dev, _ = (open_split(task, name) for name in ("train", "dev", "test"))
    assert train and dev
    recipe = recipe_of(settings, backbone, learns_vocabulary=not vocabulary)
    return TrainingData(train, dev, *prepare_features(train, recipe, vocabulary))


def recipe_of(settings: Settings, backbone: Backbone, learns_vocabulary: bool) -> Recipe:
    """Returns how a run's training split becomes arrays."""
    data, spec = settings.data, FeatureSpec.of(settings)
    silver = SILVER_DOMAINS if data.dataset.startswith("open_amr") else ()
    mix = Mix(data.repeats_by_prefix, data.copies, data.exchanged, silver)
    needs_frames = learns_vocabulary and (spec.anchored_target or spec.annotated)
    aligns = task_of(settings).aligns_target or spec.anchored_target
    frames = _known_frames(data) if needs_frames else None
    return Recipe(spec, backbone, data.max_words, aligns, mix, frames)


def _annotated(vocabulary: Vocabulary, data: DataSettings) -> Vocabulary:
    """Returns the vocabulary of a generator that leaves the compact layout for the annotated."""
    backbone = vocabulary.backbone.with_layout("annotated")
    frames = only_unusual_meanings(_known_frames(data))
    return dataclasses.replace(vocabulary, backbone=backbone, frames=frames)


def _known_frames(data: DataSettings) -> Frames:
    """Returns PropBank's frames. A run on a user's own files need not download them."""
    if data.dataset.startswith("open_amr"):
        return propbank_frames(data.manual_dir)
    return read_model_info(PARSER).vocabulary.frames
