"""Rebuilds T5's SentencePiece model from `tokenizer.json`, as `transformers` 5 saves it."""

import base64
import re
from pathlib import Path
from typing import Literal

import pydantic
from sentencepiece import sentencepiece_model_pb2 as schema

from amrjax.runtime.errors import InputError

_SENTINEL = re.compile(r"<extra_id_\d+>")  # These follow the subwords, and are not in the original.


class _Unigram(pydantic.BaseModel):
    type: Literal["Unigram"] = "Unigram"
    unk_id: Literal[2]
    vocab: list[tuple[str, float]]


class _Normalizer(pydantic.BaseModel):
    precompiled_charsmap: str | None = None
    normalizers: list["_Normalizer"] = []


class _Tokenizer(pydantic.BaseModel):
    model: _Unigram
    normalizer: _Normalizer | None = None


def to_sentencepiece(path: Path) -> bytes:
    """Returns a SentencePiece model with the file's subwords, scores and normalisation."""
    try:
        tokenizer = _Tokenizer.model_validate_json(path.read_text("utf-8-sig"))
        steps = (
            [tokenizer.normalizer, *tokenizer.normalizer.normalizers]
            if tokenizer.normalizer
            else []
        )
        table = next((x.precompiled_charsmap for x in steps if x.precompiled_charsmap), "")
        characters = base64.b64decode(table)
    except ValueError:
        raise InputError(str(path), None, "this is not T5's tokeniser, a unigram model") from None
    proto = schema.ModelProto()  # type: ignore[attr-defined]
    proto.normalizer_spec.precompiled_charsmap = characters
    spec, kinds = proto.trainer_spec, proto.SentencePiece
    spec.pad_id, spec.eos_id, spec.unk_id, spec.bos_id = 0, 1, 2, -1
    special = {0: kinds.CONTROL, 1: kinds.CONTROL, 2: kinds.UNKNOWN}
    for index, (piece, score) in enumerate(tokenizer.model.vocab):
        if _SENTINEL.fullmatch(piece):
            break
        proto.pieces.add(piece=piece, score=score, type=special.get(index, kinds.NORMAL))
    return proto.SerializeToString()
