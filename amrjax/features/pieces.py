"""The subword vocabulary. SentencePiece calls subwords pieces, and so does this package.

The vocabulary is learned by BPE, and does not normalise the text.
"""

import bisect
import functools
import io
import itertools
from collections.abc import Iterable, Sequence

import numpy as np
import sentencepiece
from jaxtyping import Bool

from amrjax.graphs.example import Span
from amrjax.runtime.errors import AmrjaxError

PAD, UNKNOWN, START, END, NULL = range(5)


class Pieces:
    """The subword vocabulary that node labels, source and target share.

    Characters that were not seen in training are encoded as bytes.
    """

    def __init__(self, proto: bytes) -> None:
        self.proto = proto
        self._model = sentencepiece.SentencePieceProcessor(model_proto=proto)

    @classmethod
    def learn(cls, texts: Iterable[str], size: int) -> "Pieces":
        """Learns at most `size` subwords from the texts."""
        proto = io.BytesIO()
        try:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter(texts),
                model_writer=proto,
                model_type="bpe",
                vocab_size=size,
                hard_vocab_limit=False,
                normalization_rule_name="identity",
                remove_extra_whitespaces=False,
                byte_fallback=True,
                character_coverage=0.9999,
                max_sentence_length=2**16,
                pad_id=PAD,
                unk_id=UNKNOWN,
                bos_id=START,
                eos_id=END,
                control_symbols=["<null>"],
                minloglevel=2,
            )
        except RuntimeError as error:
            if "required_chars" not in str(error):
                raise
            message = f"features.pieces={size} is too few for the characters of the training data"
            raise AmrjaxError(message) from None
        return cls(proto.getvalue())

    def __len__(self) -> int:
        return self._model.get_piece_size()

    def encode(self, text: str, boundaries: Sequence[int] = ()) -> list[int]:
        """Returns a text's subword ids, always splitting at the character offsets `boundaries`."""
        first, *rest = (text[a:b] for a, b in itertools.pairwise([0, *boundaries, len(text)]))
        # SentencePiece starts each text with a space. A line break merges with nothing, so putting
        # one first and dropping two ids encodes a part without that space.
        later = (piece for part in rest for piece in self._model.encode(f"\n{part}")[2:])
        return [*self._model.encode(first), *later]

    def decode(self, ids: Sequence[int]) -> str:
        """Returns the text that the ids spell."""
        return self._model.decode(list(ids))

    def respell(self, text: str) -> str:
        """Returns the text with any characters that the vocabulary cannot encode replaced.

        This vocabulary has byte fallback, so it returns the text unchanged. T5's overrides this.
        """
        return text

    @functools.cached_property
    def continues_word(self) -> Bool[np.ndarray, " pieces"]:
        """For each subword in the vocabulary, whether it would continue the word before it."""
        return np.array([x[:1].isalnum() or x.startswith("<0x") for x in self.texts])

    @property
    def texts(self) -> list[str]:
        """The text of each subword, with `▁` for a space. A special token's is empty."""
        return [self._piece(piece) if piece > NULL else "" for piece in range(len(self))]

    def token_positions(
        self, text: str, tokens: Sequence[Span], boundaries: Sequence[int] = ()
    ) -> list[range]:
        """Returns the positions of each token's subwords in the result of `encode`."""
        spaced = f" {text}"  # SentencePiece starts every text with a space.
        offsets = [0, *itertools.accumulate(len(c.encode()) for c in spaced.replace("▁", " "))]
        ends = list(
            itertools.accumulate(self._sizes[piece] for piece in self.encode(text, boundaries))
        )
        return [
            range(
                bisect.bisect_right(ends, offsets[start + (spaced[start] != " ")]),
                bisect.bisect_left(ends, offsets[end + 1]) + 1,
            )
            if start < end
            else range(0)
            for start, end in tokens
        ]

    def _piece(self, piece: int) -> str:
        return self._model.id_to_piece(piece)

    @functools.cached_property
    def _sizes(self) -> list[int]:
        """The number of bytes of text that each subword stands for."""
        model = self._model
        return [
            1 if model.is_byte(piece) else len(model.id_to_piece(piece).replace("▁", " ").encode())
            for piece in range(len(self))
        ]
