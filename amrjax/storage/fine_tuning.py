"""What a run takes from the model that it starts from."""

from amrjax.errors import InputError
from amrjax.features.vocabulary import Vocabulary
from amrjax.settings import Settings
from amrjax.storage.config_file import differences
from amrjax.storage.manifest import read_featuriser


def inherited_vocabulary(settings: Settings) -> Vocabulary | None:
    """That of `train.init_from`, whose weights must fit the model of these settings."""
    if not (path := settings.train.init_from):
        return None
    other = read_featuriser(path)
    if changed := [
        told
        for key, told in differences(other.settings, settings).items()
        if key.startswith("model.") and not key.endswith(("dropout", "dtype", "rematerialise"))
    ]:
        raise InputError(path, None, f"its weights do not fit this model: {', '.join(changed)}")
    return other.vocabulary
