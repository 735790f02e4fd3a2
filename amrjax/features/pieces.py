"""Subword pieces: SentencePiece BPE that leaves text as it was written."""

import bisect
import functools
import io
import itertools
from collections.abc import Iterable, Sequence

import sentencepiece

from amrjax.errors import AmrjaxError
from amrjax.graphs.tokens import Span

PAD, UNKNOWN, START, END, NULL = range(5)


class Pieces:
    """One inventory for nodes, source and target. Unseen characters are spelled in bytes."""

    def __init__(self, proto: bytes) -> None:
        self.proto = proto
        self._model = sentencepiece.SentencePieceProcessor(model_proto=proto)

    @classmethod
    def learn(cls, texts: Iterable[str], size: int) -> "Pieces":
        """At most `size` pieces: fewer if the texts run out of merges."""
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

    def encode(self, text: str) -> list[int]:
        return self._model.encode(text)

    def decode(self, ids: Sequence[int]) -> str:
        return self._model.decode(list(ids))

    def cover(self, text: str, tokens: Sequence[Span]) -> list[range]:
        """The positions in `encode(text)` of each token's pieces, with the space before it."""
        spaced = f" {text}"  # SentencePiece starts every text with a space.
        offsets = [0, *itertools.accumulate(len(c.encode()) for c in spaced.replace("▁", " "))]
        ends = list(itertools.accumulate(self._sizes[piece] for piece in self.encode(text)))
        return [
            range(
                bisect.bisect_right(ends, offsets[start + (spaced[start] != " ")]),
                bisect.bisect_left(ends, offsets[end + 1]) + 1,
            )
            if start < end
            else range(0)
            for start, end in tokens
        ]

    @functools.cached_property
    def _sizes(self) -> list[int]:
        """The bytes of text that each piece stands for."""
        model = self._model
        return [
            1 if model.is_byte(piece) else len(model.id_to_piece(piece).replace("▁", " ").encode())
            for piece in range(len(self))
        ]
