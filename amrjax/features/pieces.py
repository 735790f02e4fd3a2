"""Subword pieces: SentencePiece BPE that leaves text as it was written."""

import bisect
import functools
import io
import itertools
from collections.abc import Iterable, Sequence

import numpy as np
import sentencepiece
from jaxtyping import Bool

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

    def encode(self, text: str, cuts: Sequence[int] = ()) -> list[int]:
        """No piece runs over one of the `cuts`."""
        first, *rest = (text[a:b] for a, b in itertools.pairwise([0, *cuts, len(text)]))
        # A text starts with a space. A line break joins no piece, so the two can be taken off.
        later = (piece for part in rest for piece in self._model.encode(f"\n{part}")[2:])
        return [*self._model.encode(first), *later]

    def decode(self, ids: Sequence[int]) -> str:
        return self._model.decode(list(ids))

    def respell(self, text: str) -> str:
        """The text as these pieces can write it."""
        return text

    @functools.cached_property
    def joins(self) -> Bool[np.ndarray, " pieces"]:
        """Whether each piece, or the byte that it is, goes on with the word before it."""
        texts = [self._piece(piece) if piece > NULL else "" for piece in range(len(self))]
        return np.array([x[:1].isalnum() or x.startswith("<0x") for x in texts])

    def cover(self, text: str, tokens: Sequence[Span], cuts: Sequence[int] = ()) -> list[range]:
        """The positions in `encode` of each token's pieces, with the space before it."""
        spaced = f" {text}"  # SentencePiece starts every text with a space.
        offsets = [0, *itertools.accumulate(len(c.encode()) for c in spaced.replace("▁", " "))]
        ends = list(itertools.accumulate(self._sizes[piece] for piece in self.encode(text, cuts)))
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
        """The bytes of text that each piece stands for."""
        model = self._model
        return [
            1 if model.is_byte(piece) else len(model.id_to_piece(piece).replace("▁", " ").encode())
            for piece in range(len(self))
        ]
