"""Builds the network that a run's settings, vocabulary and backbone describe."""

from amrjax.backbones.registry import backbone_of
from amrjax.config.settings import Settings
from amrjax.features.vocabulary import Vocabulary
from amrjax.models.encoders import user_encoder
from amrjax.models.interface import Sizes
from amrjax.models.network import Network


def build_network(settings: Settings, vocabulary: Vocabulary) -> Network:
    """Returns the network that these settings describe, sized for this vocabulary."""
    sizes = Sizes(
        pieces=len(vocabulary.pieces),
        relations=len(vocabulary.relations),
        labels=vocabulary.relations.labels + 1,
        nodes=len(vocabulary.nodes),
        roles=len(vocabulary.roles),
        symbols=len(vocabulary.symbols),
    )
    architecture = backbone_of(vocabulary).architecture(settings.model)
    return Network(architecture, sizes, user_encoder(settings))
