"""`amrjax prepare`: all that a run needs of its data, made ahead of the job or at its start."""

from typing import NamedTuple

from amrjax.datasets import prepare as preparing
from amrjax.datasets.splits import Split, open_split
from amrjax.features.store import Store
from amrjax.features.vocabulary import Vocabulary
from amrjax.settings import Settings
from amrjax.storage.fine_tuning import inherited_vocabulary
from amrjax.storage.pretrained import read_backbone


class Data(NamedTuple):
    train: Split
    dev: Split
    vocabulary: Vocabulary
    store: Store

    @property
    def keys(self) -> dict[str, str]:
        return {"train": self.train.key, "dev": self.dev.key}


def prepare(settings: Settings, vocabulary: Vocabulary | None = None) -> Data:
    """Without a `vocabulary`, it takes that of `train.init_from`, or else learns one."""
    vocabulary = vocabulary or inherited_vocabulary(settings)
    name = settings.model.pretrained
    backbone = read_backbone(name) if name and not vocabulary else None
    # The test split is opened too, so that a fault in it shows now and not after training.
    train, dev, _ = (open_split(settings, name) for name in ("train", "dev", "test"))
    assert train and dev
    return Data(train, dev, *preparing.prepare(train, settings, vocabulary, backbone))
