"""What tiny models must be able to learn."""

import itertools
import json

import jax
import numpy as np
import pytest

from amrjax.features.batch import collate
from amrjax.storage.model_folder import load_model
from tests import corpus
from tests.compiled import force_decode


def test_training_brings_the_word_node_and_edge_losses_far_down(run, tmp_path):
    (tmp_path / "a.amr").write_text(corpus.PENMAN, "utf-8")
    flags = corpus.flags(
        data=dict.fromkeys(["train", "dev"], tmp_path / "a.amr"),
        model={"layers": 2},  # With one, the first word's attention cannot depend on the graph.
        loss={"label_smoothing": 0, "node_weight": 0.3, "edge_weight": 0.1},
        train={"steps": 150, "log_every": 1, "select_by": "loss"},
    )
    command = ("train", "--config=backparsing_small", "--workdir", tmp_path / "run")
    assert not run(
        *command, *corpus.in_effect("backparsing_small", corpus.TINY + corpus.BY_HEART + flags)
    ).failed
    first, *_, last = map(json.loads, (tmp_path / "run" / "metrics.jsonl").read_text().splitlines())
    for name in ("word_loss", "node_loss", "edge_loss", "alignment_loss"):
        assert last[name] < first[name] / 4, name


def test_a_model_that_knows_a_corpus_by_heart_predicts_its_nodes_and_arcs(generator, run):
    assert run("generate", "--model", generator, stdin=corpus.PENMAN).out == corpus.lines(
        corpus.ENGLISH
    )
    model = load_model(generator)
    features = [model.featuriser.supervised(example) for example in corpus.examples()]
    batch = collate(features)
    # With predicted feedback, as in search.
    steps = jax.device_get(force_decode(model.network, model.params, batch))
    assert sum(len(x["arcs"]) for x in features) > 10
    for row, example in enumerate(features):
        for t in range(len(example["target"])):
            assert batch.alignment[row, t, steps.attention[row, t].argmax()] > 0
            ends = {earlier for later, earlier, _ in example["arcs"] if later == t} or {t}
            assert set(np.argsort(-steps.arcs[row, t])[: len(ends)]) == ends
        for later, earlier, label in example["arcs"]:
            assert steps.labels[row, later, earlier].argmax() + 1 == label


def _write_ambiguous(prefix, triples):
    """Only the graph's edges show whether the tool goes with the seeing or the one seen."""
    rows = [
        (
            f"{a} sees {b} with {c}",
            f"{a} sieht {b} {word} {c}",
            f"(s / see-01 :ARG0 (a / {a}) :ARG1 (b / {b}{shape.format(f'(c / {c})')})",
        )
        for a, b, c in triples
        for word, shape in [("mittels", ") :mod {}"), ("samt", " :mod {})")]
    ]
    for suffix, column in zip(("en", "de", "amr"), zip(*rows, strict=True), strict=True):
        prefix.with_suffix(f".{suffix}").write_text(corpus.lines(column))
    return [german for _, german, _ in rows]


@pytest.mark.parametrize(
    ("preset", "least", "most"), [("dual2seq_small", 0.75, 1), ("seq2seq_small", 0.25, 0.5)]
)
def test_only_the_graph_can_settle_an_ambiguous_source(preset, least, most, tmp_path, run):
    """Each source has two translations, so without the graph half are right at most."""
    people, tools = ["ann", "bob", "cy", "di", "ed", "flo"], ["lens", "lamp", "map", "rod"]
    triples = [(a, b, c) for a, b in itertools.permutations(people, 2) for c in tools]
    _write_ambiguous(tmp_path / "train", [x for n, x in enumerate(triples) if n % 7])
    expected = _write_ambiguous(tmp_path / "test", triples[::7])
    flags = corpus.flags(
        data={"train": tmp_path / "train"},
        batch={"tokens": 256},
        train={"steps": 600, "eval_every": 600},
    )
    assert not run(
        "train",
        "--config",
        preset,
        "--workdir",
        tmp_path / "run",
        *corpus.in_effect(preset, corpus.TINY + corpus.BY_HEART + flags),
    ).failed
    inputs = ["--input", tmp_path / "test.en", "--graphs", tmp_path / "test.amr"]
    out = run("translate", "--model", tmp_path / "run", *inputs, "--format", "jsonl").out
    right = [json.loads(x)["text"] == y for x, y in zip(out.splitlines(), expected, strict=True)]
    assert least <= np.mean(right) <= most
    if preset == "dual2seq_small":  # Given its twin's graph, a source gets its twin's translation.
        graphs = (tmp_path / "test.amr").read_text().splitlines()
        twins = [n ^ 1 for n in range(len(graphs))]
        command = ("evaluate", "--model", tmp_path / "run", "--output", tmp_path / "out")
        flags = ("--graphs=-", f"--config.data.test={tmp_path / 'test'}")
        assert not run(*command, *flags, stdin=corpus.lines(graphs[n] for n in twins)).failed
        found = (tmp_path / "out").read_text().splitlines()
        assert np.mean([x == expected[n] for x, n in zip(found, twins, strict=True)]) >= least
