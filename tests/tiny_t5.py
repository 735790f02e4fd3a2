"""A tiny random T5 or Flan-T5 checkpoint in Hugging Face's layout, made without PyTorch."""

import io
import json

import numpy as np
import safetensors.numpy
import sentencepiece

from tests import corpus

ROWS, WIDTH, HEADS, DEPTH, HIDDEN, BUCKETS = 128, 32, 3, 4, 24, 8


def write(folder, flan=False):
    folder.mkdir()
    config = {
        "model_type": "t5",
        "vocab_size": ROWS,
        "d_model": WIDTH,
        "d_ff": HIDDEN,
        "num_heads": HEADS,
        "d_kv": DEPTH,
        "num_layers": 1,
        "num_decoder_layers": 2,
        "relative_attention_num_buckets": BUCKETS,
        "relative_attention_max_distance": 10,
        "feed_forward_proj": "gated-gelu" if flan else "relu",
        "tie_word_embeddings": not flan,
        "decoder_start_token_id": 0,
    }
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "spiece.model").write_bytes(_pieces())
    chance = np.random.RandomState(0)  # NumPy never changes this generator's stream.
    weights = {
        f"{name}.weight": chance.normal(len(shape) == 1, 0.3, shape).astype(np.float32)
        for name, shape in _shapes(flan)
    }
    safetensors.numpy.save_file(weights, folder / "model.safetensors", {"format": "pt"})
    return folder


def _pieces():
    """They have no ë."""
    texts = [*corpus.ENGLISH, *corpus.GRAPHS, "Zoe ( A0 A1 ) not quant: # 3456789 -"]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(text.replace("ë", "e") for text in texts),
        model_writer=(proto := io.BytesIO()),
        vocab_size=ROWS - 8,
        hard_vocab_limit=False,
        character_coverage=1.0,
        pad_id=0,
        eos_id=1,
        unk_id=2,
        bos_id=-1,
        minloglevel=2,
    )
    return proto.getvalue()


def _shapes(flan):
    for table in ["shared", "lm_head"][: 1 + flan]:
        yield table, (ROWS, WIDTH)
    for stack, layers in [("encoder", 1), ("decoder", 2)]:
        yield f"{stack}.final_layer_norm", (WIDTH,)
        yield f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias", (BUCKETS, HEADS)
        parts = ["SelfAttention", *["EncDecAttention"] * (stack == "decoder"), "DenseReluDense"]
        for block in range(layers):
            for index, part in enumerate(parts):
                prefix, inner = f"{stack}.block.{block}.layer.{index}", HEADS * DEPTH
                inputs, output = ["q", "k", "v"], "o"
                if part == "DenseReluDense":
                    inputs, output, inner = ["wi_0", "wi_1"] if flan else ["wi"], "wo", HIDDEN
                yield f"{prefix}.layer_norm", (WIDTH,)
                yield from ((f"{prefix}.{part}.{name}", (inner, WIDTH)) for name in inputs)
                yield f"{prefix}.{part}.{output}", (WIDTH, inner)
