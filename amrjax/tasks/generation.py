"""AMR-to-text generation: a graph goes in, and an English sentence comes out."""

from amrjax.features.preprocessing import AlignmentTokeniser, Preprocessor
from amrjax.tasks.base import Task


class Generation(Task):
    """The AMR-to-text task."""

    command = "generate"
    description = "writes text from graphs"
    aligns_target = True

    @property
    def preprocessor(self) -> Preprocessor:
        features = self.settings.features
        tokeniser = AlignmentTokeniser() if features.tokenise else None
        return Preprocessor(tokeniser, lowercase=features.lowercase)
