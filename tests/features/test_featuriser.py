import dataclasses

import numpy as np
import pytest

from amrjax.backbones.registry import open_backbone
from amrjax.backbones.scratch import FromScratch
from amrjax.english.aligner import Aligner
from amrjax.features.batch import collate
from amrjax.features.featuriser import Featuriser
from amrjax.features.pieces import NULL
from amrjax.features.relations import FIRST_PATH, OTHER, SELF
from amrjax.features.spec import FeatureSpec
from amrjax.features.store import FeatureStore, write_shard
from amrjax.features.vocabulary import Vocabulary, learn_vocabulary
from amrjax.graphs.example import Example
from amrjax.graphs.graph import Graph
from amrjax.tasks.registry import task_of
from tests import corpus
from tests.corpus import settings_of

EXAMPLES = [Aligner().align(example) for example in corpus.examples()]


def featuriser(preset="backparsing_small", **features):
    settings = settings_of(preset, ["--config.data.train=unused", *corpus.flags(features=features)])
    return Featuriser(
        FeatureSpec.of(settings),
        learn_vocabulary(
            EXAMPLES, Aligner(), FeatureSpec.of(settings), open_backbone(settings.model)
        ),
    )


@pytest.mark.parametrize("text", ["Ёлка 🌲 ﬁne", "two  spaces", "10\u00a0000", "<null> <s> <0x41>"])
def test_pieces_give_text_back_as_written(text):
    pieces = featuriser().vocabulary.pieces
    assert pieces.decode(pieces.encode(text)) == text


def test_a_token_covers_its_own_pieces():
    pieces = featuriser(pieces=320).vocabulary.pieces
    (example,) = corpus.examples("# ::snt Zoë's 🌲, the baker.\n(a / b)")
    ids, cover = (
        pieces.encode(example.target),
        pieces.token_positions(example.target, example.tokens),
    )
    assert [pieces.decode(ids[span.start : span.stop]) for span in cover] == example.words()


def test_a_sentence_gets_its_nodes_and_arcs():
    made = featuriser("backparsing_ldc2017t10", lowercase=False, tokenise=False)
    features, table = made.supervised(EXAMPLES[0]), made.vocabulary.relations
    pieces = [made.vocabulary.pieces.decode([piece]) for piece in features["target"].tolist()]
    assert pieces == ["The", "boy", "wants", "to", "go", ".", ""]
    assert features["nodes"][0] == NULL
    assert collate([features]).alignment[0].tolist() == np.eye(4)[[0, 2, 1, 0, 3, 0, 0]].tolist()
    arcs = [(2, 1, "↓:ARG0"), (4, 1, "↓:ARG0"), (4, 2, "↑:ARG1")]
    assert features["arcs"].tolist() == [[a, b, table.label(step)] for a, b, step in arcs]
    # An arc's label and the encoder's one-step path are the same row.
    assert features["relations"][1, 2, 0] == SELF + table.label("↓:ARG0")
    assert table.paths[features["relations"][0, 1, 0] - FIRST_PATH] == ("↓root",)


def test_a_rare_path_is_other_or_backs_off_to_its_ends_and_length():
    plain, backing = (
        featuriser(paths=0, rare_paths=way).inputs(EXAMPLES[5])["relations"]
        for way in ("other", "back_off")
    )
    assert (np.diagonal(plain[..., 0]) == SELF).all()
    assert plain[0, 2].tolist() == plain[0, 3].tolist() == [OTHER]
    assert (backing[0, 2] == backing[0, 3]).tolist() == [True, False, False]


def test_the_cap_keeps_the_first_neighbours_in_each_direction():
    example = dataclasses.replace(EXAMPLES[0], source="x")
    edges = featuriser("dual2seq_small", max_neighbours=1).inputs(example)["edges"]
    assert edges[:, [0, 1, 3, 4]].tolist() == [[0, 1, 1, 1], [0, 2, 1, 0], [2, 1, 0, 1]]


def test_the_vocabulary_and_the_features_survive_storage(tmp_path):
    made = featuriser()
    again = Featuriser(made.spec, Vocabulary.from_files(made.vocabulary.to_files(), FromScratch))
    assert write_shard(tmp_path / "0", map(again.supervised, EXAMPLES)) == len(EXAMPLES)
    for index, example in enumerate(EXAMPLES):
        np.testing.assert_equal(FeatureStore(tmp_path)[index], made.supervised(example))


def test_bais_protocol_keeps_the_aligned_tokens():
    (example,) = corpus.examples('# ::snt İzmir isn\'t Big.\n(n / name :op1 "İzmir")')
    example = task_of(settings_of("backparsing_ldc2017t10")).preprocessor(example)
    assert example.target == "İzmir is n't Big .".lower()
    assert example.words() == example.target.split()
    assert example.graph.nodes[1] == example.words()[0]


def test_songs_protocol_is_cased_moses():
    example = Example("1", source="It's (new).", target='Am 3. Mai: "Ja".')
    example = task_of(settings_of("translation_wmt16:dual2seq_self")).preprocessor(example)
    assert (example.source, example.target) == ("It 's ( new ) .", 'Am 3. Mai : " Ja " .')
    assert example.graph.nodes == tuple(example.source.split())


def test_inputs_that_look_alike_are_read_alike_and_the_target_is_left_alone():
    typed = " A\xa0cafe\u0301  opens "
    example = Example("1", Graph(("cafe\u0301",), ()), typed, typed)
    read = task_of(settings_of("seq2seq_small")).preprocessor(example)
    assert (read.source, read.graph.nodes, read.target) == ("A café opens", ("café",), typed)
