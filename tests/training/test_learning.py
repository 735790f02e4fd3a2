"""What tiny models must be able to learn."""

import itertools
import json

import jax
import numpy as np
import pytest

from amrjax.decoding.forced import force
from amrjax.features.batch import collate
from amrjax.storage.model_folder import load_model
from tests import corpus


def test_a_corpus_is_learned_by_heart_with_its_nodes_and_arcs(generator, run):
    assert run("generate", "--model", generator, stdin=corpus.PENMAN).out == corpus.lines(
        corpus.ENGLISH
    )
    model = load_model(generator)
    features = [model.featuriser.supervised(example) for example in corpus.examples()]
    batch = collate(features)
    # With predicted feedback, as in search.
    steps = jax.device_get(jax.jit(force, static_argnums=0)(model.network, model.params, batch))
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
    ("preset", "least", "most"), [("dual2seq_small", 0.95, 1), ("seq2seq_small", 0.4, 0.5)]
)
def test_only_the_graph_can_settle_an_ambiguous_source(preset, least, most, tmp_path, run):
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
        *corpus.TINY,
        *corpus.BY_HEART,
        *flags,
    ).failed
    inputs = ["--input", tmp_path / "test.en", "--graphs", tmp_path / "test.amr"]
    out = run("translate", "--model", tmp_path / "run", *inputs, "--format", "jsonl").out
    right = [json.loads(x)["text"] == y for x, y in zip(out.splitlines(), expected, strict=True)]
    assert least <= np.mean(right) <= most
