"""Tables and JSON as the input of `parse`, `rewrite` and `translate`."""

import json

import penman
import pytest

from tests import corpus

IDS = ["first", "second"]
ENGLISH, GERMAN, GRAPHS = corpus.ENGLISH[3:5], corpus.GERMAN[3:5], corpus.GRAPHS[3:5]


def table(**columns):
    return corpus.lines(map("\t".join, [columns, *zip(*columns.values(), strict=True)]))


def fields(out, *keys):
    return [[json.loads(line)[key] for line in out.splitlines()] for key in keys]


def test_parse_gives_a_table_the_graphs_of_its_sentences(stored_parser, run, tmp_path):
    command = ("parse", "--model", stored_parser)
    (path := tmp_path / "a.tsv").write_text(table(id=IDS, text=ENGLISH), "utf-8")
    graphs = penman.loads(run(*command, "--input", path).out)
    assert [(x.metadata["id"], x.metadata["snt"]) for x in graphs] == [
        *zip(IDS, ENGLISH, strict=True)
    ]
    assert graphs == penman.loads(run(*command, stdin=corpus.lines(ENGLISH)).out)
    flags = ("--kind=tsv", "--sentence-column=en")
    named = run(*command, *flags, stdin=table(id=IDS, text=GERMAN, en=ENGLISH))
    assert [x.metadata for x in penman.loads(named.out)] == [x.metadata for x in graphs]


@pytest.mark.parametrize(
    ("flags", "text", "message"),
    [
        ([], table(id=IDS, text=ENGLISH), "<stdin>:1: this is TSV"),
        ([], corpus.PENMAN, "<stdin>:1: these are graphs in PENMAN"),
        (["--kind=tsv"], table(id=IDS, en=ENGLISH), "'id', 'en'; name it with --sentence-column"),
        (["--kind=csv"], "id,text\n1,It rains.\n2,Yes, it does.", "<stdin>:3: the row has 3 cells"),
    ],
    ids=["table", "graphs", "column", "row"],
)
def test_parse_stops_before_it_writes(flags, text, message, stored_parser, run):
    failed, out, err = run("parse", "--model", stored_parser, *flags, stdin=text)
    assert (failed, out) == (True, "") and message in err


def test_a_blank_cell_is_no_error_and_an_unusable_one_keeps_its_place(stored_parser, run):
    text = corpus.lines(json.dumps({"text": x}) for x in [None, 3, "It rains."])
    command = ("parse", "--model", stored_parser, "--kind=jsonl", "--format=jsonl")
    failed, out, _ = run(*command, stdin=text)
    blank, bad, last = map(json.loads, out.splitlines())
    assert failed and "error" not in blank and "<stdin>:2: 'text' should hold" in bad["error"]
    assert (last["id"], last["graph"]) == ("3", "(r / rain-01)")


def test_rewrite_keeps_the_ids(stored_parser, generator, run):
    command = ("rewrite", "--edit=negate", "--model", generator, "--parser", stored_parser)
    flags = ("--format=jsonl", "--kind=tsv", "--sentence-column=en")
    out = run(*command, *flags, stdin=table(id=IDS, en=ENGLISH)).out
    assert fields(out, "id", "sentence") == [IDS, ENGLISH]


@pytest.mark.parametrize(
    "flags",
    [
        "--input both.tsv --graphs both.tsv",
        "--input odd.txt --graphs ./odd.txt --kind tsv --sentence-column en --graph-column parse",
        "--input both.tsv --graphs plain.amr",
        "--input - --input-kind tsv --graphs plain.amr",
        "--input - --kind tsv --parser PARSER",
        # Beside a second file, --kind and --graph-column are about the graphs alone.
        "--input plain.en --graphs odd.txt --kind tsv --graph-column parse",
        "--input plain.en --graphs both.tsv --kind tsv",
        "--input plain.csv --graphs both.tsv --kind text",
    ],
)
def test_translate_reads_each_file_as_its_kind(
    flags, translator, stored_parser, run, tmp_path, monkeypatch
):
    files = {
        "both.tsv": table(id=IDS, text=ENGLISH, amr=GRAPHS),
        "odd.txt": table(id=IDS, text=["A title", "Another"], en=ENGLISH, parse=GRAPHS),
        "plain.amr": corpus.lines(GRAPHS),
        "plain.en": corpus.lines(ENGLISH),
        "plain.csv": corpus.lines(ENGLISH),
    }
    if "plain.en" in flags:
        files["odd.txt"] = table(id=IDS, parse=GRAPHS)
    for name, text in files.items():
        (tmp_path / name).write_text(text, "utf-8")
    monkeypatch.chdir(tmp_path)
    arguments = [stored_parser if x == "PARSER" else x for x in flags.split()]
    command = ("translate", "--model", translator, "--format=jsonl", *arguments)
    failed, out, err = run(*command, stdin=files["both.tsv"])
    assert not failed and "warning" not in err
    assert fields(out, "id", "text") == [IDS, GERMAN]
