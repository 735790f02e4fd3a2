"""Translation: a sentence goes in, with its graph if the model reads one."""

from amrjax.features.preprocessing import MosesTokeniser, Preprocessor
from amrjax.tasks.base import Task


class Translation(Task):
    """The translation task, which trains on parallel files of sentences and, optionally, graphs."""

    command = "translate"
    description = "translates sentences"
    reads_parallel_files = True

    @property
    def preprocessor(self) -> Preprocessor:
        data, features = self.settings.data, self.settings.features
        moses = MosesTokeniser(data.source_language, data.target_language)
        return Preprocessor(
            moses if features.tokenise else None, data.graphs == "self", features.lowercase
        )

    @property
    def target_language(self) -> str:
        return self.settings.data.target_language
