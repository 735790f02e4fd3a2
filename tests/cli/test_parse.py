"""Parsers that have hardly been trained, whose outputs are valid all the same."""

import json

import penman
import pytest
from penman.models.amr import model as amr_model

import amrjax
from amrjax.config.overrides import resolve
from amrjax.decoding.search import Written
from amrjax.formats.amr import read_graph
from amrjax.graphs.example import Example
from amrjax.pipelines.parser import Parser
from amrjax.storage.model_folder import load_model
from amrjax.workflows.train import train
from tests import corpus, tiny_t5

ODD_LINES = ["It rains.", "", "🙂 ::id (x / y)", "a b " * 2_500, "x" * 10_001, "Es regnet."]


def train_parser(preset, folder):
    (folder / "a.amr").write_text(corpus.PENMAN, "utf-8")
    flags = corpus.TINY + corpus.flags(data=dict.fromkeys(["train", "dev"], folder / "a.amr"))
    if preset == "t5_parser":
        t5 = tiny_t5.write(folder / "t5", flan=True)
        flags += corpus.flags(model={"pretrained": t5, "adapter_rank": 2})
    train(
        resolve(preset, corpus.in_effect(preset, [*flags, "--config.search.length_ratio=1"])),
        str(folder / "run"),
    )
    return folder / "run"


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    return train_parser("t5_parser", tmp_path_factory.mktemp("parser"))


def test_a_parser_from_scratch_writes_graphs_too(run, tmp_path):
    model = train_parser("parser_small", tmp_path)
    out = run("parse", "--model", model, stdin=corpus.lines(corpus.ENGLISH)).out
    assert len(penman.loads(out)) == 6 and not run("check", "-", stdin=out).failed


def test_every_line_gets_a_record_that_passes_the_check(parser, run):
    failed, out, err = run("parse", "--model", parser, stdin=corpus.lines(ODD_LINES))
    assert failed and "<stdin>:5: the sentence has 10,001 characters" in err
    assert "<stdin>:4: " in err and "over the limit" in err.partition("<stdin>:4: ")[2][:50]
    graphs = penman.loads(out, model=amr_model)
    assert [x.metadata["id"] for x in graphs][:2] == ["1", "2"] and len(graphs) == 6
    assert [n for n, x in enumerate(graphs) if x.instances()[0].target == "amr-empty"] == [1, 3, 4]
    failed, checked, _ = run("check", "-", "--json", stdin=out)
    assert (
        not failed and [x["sentence"] for x in json.loads(checked)["graphs"]][:3] == ODD_LINES[:3]
    )
    assert [x.triples for x in amrjax.load(parser).parse(ODD_LINES)] == [x.triples for x in graphs]


def test_json_and_nbest(parser, run):
    text = corpus.lines(corpus.ENGLISH)
    lines = run("parse", "--model", parser, "--format=jsonl", "--nbest=2", stdin=text).out
    first = json.loads(lines.splitlines()[0])
    assert (first["id"], first["sentence"]) == ("1", corpus.ENGLISH[0])
    fields = ("graph", "score", "doubtful", "spans", "grammar")
    assert first["nbest"][0] == {x: first[x] for x in fields}
    records = penman.loads(run("parse", "--model", parser, "--nbest=2", stdin=text).out)
    assert [(x.metadata["id"], x.metadata["rank"]) for x in records[1:3]] == [
        ("1", "2"),
        ("2", "1"),
    ]


def test_the_best_model_is_chosen_by_the_smatch_that_the_commands_give(parser, run, tmp_path):
    scores = amrjax.evaluate(parser, "dev", output=tmp_path / "dev.amr")
    assert scores["smatch"] == load_model(parser).dev_score and "roles" in scores["breakdown"]
    command = ("smatch", "--hyp", tmp_path / "dev.amr", "--ref", parser.parent / "a.amr", "--json")
    assert json.loads(run(*command).out)["smatch"] == scores["smatch"]


def test_a_name_is_spelled_as_in_the_sentence_with_either_target(
    parser, stored_parser, monkeypatch
):
    graph = corpus.examples(corpus.GRAPHS[3])[0].graph
    for folder in (parser, stored_parser):
        example = Example("", graph, source="(Zoë) sings.")
        *ids, _ = load_model(folder).featuriser.with_target(example)["target"].tolist()
        written = Written(ids, 0, False)
        monkeypatch.setattr("amrjax.storage.trained_model.search_ids", lambda *_, x=written: [[x]])
        (parsed,) = amrjax.load(folder).parse([example.source])
        assert penman.encode(parsed, indent=None).endswith(corpus.GRAPHS[3])


def test_a_parser_gives_a_graph_a_probability_whatever_its_variables(parser):
    graphs = ["(s / see-01 :ARG0 (c / cat))", "(x / see-01 :ARG0 (y / cat))", "(s / see-01)"]
    first, renamed, other = amrjax.load(parser).score(["The cat sees."] * 3, graphs)
    assert first == pytest.approx(renamed) and first != pytest.approx(other) and first < 0
    sentences = ["The cat sees."] * 2 + ["a b " * 600]
    at_once = Parser(str(parser)).log_probs(sentences, [*map(read_graph, graphs)])
    assert at_once == [pytest.approx(first, rel=1e-4)] * 2 + [None]


def test_the_report_draws_each_parse_beside_its_gold_graph(parser, generator, run, tmp_path):
    assert not run("report", parser, "--split=dev", "--output", tmp_path / "a.html").failed
    page = (tmp_path / "a.html").read_text("utf-8")
    assert page.count("<dt>Gold</dt>") == 6 and page.count('class="graph"') == 12
    assert f"<td>{load_model(parser).dev_score:.1f}" in page and corpus.ENGLISH[0] in page
    for command in [("analyse",), ("report", generator, "--output", tmp_path / "b.html")]:
        assert "this model writes no sentences" in run(*command, parser).err


def test_a_translator_given_a_parser_reads_that_parsers_graphs(parser, translator, run, tmp_path):
    text, command = corpus.lines(corpus.ENGLISH), ("translate", "--model", translator)
    (tmp_path / "a.amr").write_text(run("parse", "--model", parser, stdin=text).out, "utf-8")
    given = run(*command, "--format=jsonl", "--graphs", tmp_path / "a.amr", stdin=text)
    parsed = run(*command, "--format=jsonl", "--parser", parser, stdin=text)
    assert parsed.out == given.out and "Parsing the sentences with" in parsed.err
    texts = [json.loads(line)["text"] for line in given.out.splitlines()]
    assert amrjax.load(translator).translate(corpus.ENGLISH, parser=amrjax.load(parser)) == texts
    assert "use translate, not parse" in run(*command, "--parser", translator, stdin=text).err


def test_other_commands_name_the_right_one(parser, generator, run):
    assert "use parse, not generate" in run("generate", "--model", parser, stdin="(a / b)").err
    assert "use generate, not parse" in run("parse", "--model", generator, stdin="Hello.").err
    with pytest.raises(amrjax.AmrjaxError, match="no_repeat can have no effect"):
        amrjax.load(parser).nbest(["It rains."], 2, no_repeat=2)


@pytest.mark.parametrize(
    ("preset", "flag", "cause"),
    [
        ("backparsing_small", "model.task=parsing", "as in the presets parser_small"),
        ("backparsing_small", "model.task=translation", "does not fit model.source_encoder=none"),
        ("backparsing_small", "train.select_by=smatch", "one of bleu, chrf, loss"),
        ("parser_ldc2020t02", "train.select_by=bleu", "one of smatch, loss"),
    ],
)
def test_a_config_that_cannot_parse_is_refused(preset, flag, cause):
    with pytest.raises(amrjax.AmrjaxError, match=cause):
        resolve(preset, [f"--config.{flag}"])
