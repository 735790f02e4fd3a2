"""What the checks of a sentence need to know of a model's vocabulary."""

from collections.abc import Callable, Container
from typing import Protocol

from amrjax.english.aligner import Aligner


class KnownWords(Protocol):
    """The words that a model has learned. `features.vocabulary.Vocabulary` is one."""

    @property
    def aligner(self) -> Aligner:
        """The aligner, with the word-concept pairs of the training data."""

    @property
    def nodes(self) -> Container[str]:
        """The node labels of the training data."""

    def is_one_subword(self, word: str) -> bool:
        """Returns whether a word is common enough to be a single subword."""

    def respell(self, text: str) -> str:
        """Returns the text as the model writes it, which may be in ASCII."""

    @property
    def names_implied_by(self) -> Callable[[str], list[str]]:
        """Returns the names that a word may stand for, as `Turkey` for `Turkish`."""
