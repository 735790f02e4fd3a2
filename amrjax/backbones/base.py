"""The interface of a backbone, which is what a model starts from: random weights or a T5."""

import abc
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from amrjax.config.model import ModelSettings
from amrjax.features.subword_scheme import SubwordScheme

if TYPE_CHECKING:
    from amrjax.models.architecture import Architecture


class Backbone(SubwordScheme):
    """Defines what differs between training from scratch and starting from a model such as T5.

    Besides the subwords and how a graph is laid out in them, that is the position encoding, the
    kind of layer normalisation, and the initial weights.

    A backbone is a frozen dataclass, which a `Vocabulary` holds. Only its `architecture` method may
    import JAX, so that a user's input can be checked without loading JAX.

    Attributes:
        frozen_checksum: The checksum of the frozen pretrained weights if the model trains a LoRA
            adapter, and otherwise empty.
    """

    frozen_checksum = ""

    @classmethod
    @abc.abstractmethod
    def serves(cls, settings: ModelSettings) -> bool:
        """Returns whether these settings ask for this kind of backbone."""

    @classmethod
    @abc.abstractmethod
    def open(cls, settings: ModelSettings) -> Self:
        """Returns the backbone for a new run, downloading it if necessary."""

    @classmethod
    @abc.abstractmethod
    def wrote(cls, tables: Mapping[str, Any]) -> bool:
        """Returns whether a saved model was built on this kind of backbone.

        `tables` is the parsed content of the model's `vocabulary.json`.
        """

    @abc.abstractmethod
    def architecture(self, settings: ModelSettings) -> "Architecture":
        """Returns the sizes and the building blocks of the network's layers."""

    @abc.abstractmethod
    def pretrained_weights(self, settings: ModelSettings) -> dict[str, np.ndarray]:
        """Returns the weights that the backbone supplies, under keys such as `pieces/table`.

        If the weights are frozen, it raises an error unless they match the weights that training
        began with.
        """

    def width_and_layers(self, settings: ModelSettings) -> tuple[int, int]:
        """Returns the network's two main sizes, without loading JAX."""
        return settings.width, settings.layers

    def standalone(self) -> Self:
        """Returns this backbone with no frozen weights, for a model that saves all its weights."""
        return self
