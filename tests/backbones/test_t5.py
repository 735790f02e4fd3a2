"""Our T5 against logits that `transformers` gave for the same tiny random checkpoint."""

import base64
import json
from pathlib import Path

import jax
import numpy as np
import pytest
from flax.traverse_util import unflatten_dict
from scipy.special import log_softmax
from sentencepiece import sentencepiece_model_pb2

from amrjax.backbones.networks import build_network
from amrjax.backbones.registry import open_backbone
from amrjax.backbones.t5.checkpoint import read_pieces
from amrjax.backbones.t5.tokeniser import T5Pieces
from amrjax.config.model import ModelSettings
from amrjax.english.aligner import Aligner
from amrjax.features.batch import Batch
from amrjax.features.spec import FeatureSpec
from amrjax.features.vocabulary import learn_vocabulary
from amrjax.runtime.errors import InputError
from amrjax.training.start import with_new_weights
from tests import corpus, tiny_t5
from tests.compiled import force_decode
from tests.corpus import settings_of

# In T5's ids. Both are longer than its relative positions reach.
SOURCE, TARGET, COLUMNS = [*range(3, 19), 1], [*range(30, 16, -1), 1], [1, 3, 17, 30]
RECORDED = json.loads(Path(__file__).with_name("t5_logits.json").read_text())
ALL_SWITCHES = corpus.flags(
    model={"feedback": "word_aware", "coverage": True, "decoder_relations": True}
)


def theirs(folder):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    model = transformers.T5ForConditionalGeneration.from_pretrained(folder).eval()
    logits = model(torch.tensor([SOURCE]), labels=torch.tensor([TARGET])).logits
    return logits[0, :, COLUMNS].detach().numpy()


@pytest.mark.parametrize("kind", RECORDED)
def test_the_recorded_logits_are_those_of_transformers(kind, tmp_path):
    logits = theirs(tiny_t5.write(tmp_path / "t5", kind == "flan"))
    np.testing.assert_allclose(logits, RECORDED[kind], atol=1e-4)


@pytest.mark.parametrize("kind", RECORDED)
def test_untrained_graph_switches_leave_the_logits_of_t5(kind, tmp_path):
    folder = tiny_t5.write(tmp_path / "t5", kind == "flan")
    settings = settings_of(
        "t5_small", [f"--config.model.pretrained={folder}", *ALL_SWITCHES * (kind == "flan")]
    )
    examples = [Aligner().align(example) for example in corpus.examples()]
    vocabulary = learn_vocabulary(
        examples, Aligner(), FeatureSpec.of(settings), open_backbone(settings.model)
    )
    network, chance = build_network(settings, vocabulary), np.random.default_rng(0)
    params = with_new_weights(
        network, unflatten_dict(vocabulary.backbone.pretrained_weights(settings.model), sep="/"), 0
    )
    nodes, target, columns = (
        np.array([vocabulary.pieces.embedding_rows.index(x) for x in ids])
        for ids in (SOURCE, TARGET, COLUMNS)
    )
    batch = Batch(
        nodes=np.pad(nodes, (0, 3))[None],
        relations=chance.integers(9, size=(1, 20, 20, 3)),
        target=target[None],
        arcs=np.array([[[4, 1, 2], [7, 2, 3]]]),
        alignment=np.eye(20, dtype=np.float32)[None, :15],
    )
    logits = jax.jit(network.predict)(params, batch).logits[0]
    np.testing.assert_allclose(logits[:, columns], RECORDED[kind], atol=1e-4)
    stepwise = force_decode(network, params, batch).log_probs[0]
    np.testing.assert_allclose(stepwise, log_softmax(logits, -1)[range(15), target], atol=1e-4)


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("spiece.model", None, "needs spiece.model"),
        ("spiece.model", "text", "no SentencePiece model"),
        ("config.json", '{"model_type": "bart"}', "not T5's"),
        ("model.safetensors", "text", "damaged"),
    ],
)
def test_a_faulty_checkpoint_is_named(file, content, cause, tmp_path):
    path = tiny_t5.write(tmp_path / "t5", flan=True) / file
    path.write_text(content) if content else path.unlink()
    with pytest.raises(InputError, match=cause):
        open_backbone(ModelSettings(pretrained=str(path.parent)))


def test_a_tokenizer_json_gives_the_same_subwords_as_the_sentencepiece_model(tmp_path):
    folder = tiny_t5.write(tmp_path / "t5")
    original = T5Pieces((folder / "spiece.model").read_bytes())
    proto = sentencepiece_model_pb2.ModelProto.FromString(original.proto)
    vocab = [(x.piece, x.score) for x in proto.pieces] + [("<extra_id_0>", 0)]
    characters = base64.b64encode(proto.normalizer_spec.precompiled_charsmap).decode()
    saved = {
        "normalizer": {"normalizers": [{"precompiled_charsmap": characters}, {"type": "Strip"}]},
        "model": {"type": "Unigram", "unk_id": 2, "vocab": vocab},
    }
    (folder / "tokenizer.json").write_text(json.dumps(saved))
    (folder / "spiece.model").unlink()
    rebuilt, text = read_pieces(str(folder)), " ".join([*corpus.ENGLISH, "\ufb01ne  Zoë"])
    assert rebuilt.texts == original.texts and rebuilt.encode(text) == original.encode(text)
