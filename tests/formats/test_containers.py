"""PENMAN graphs inside JSON, CSV, TSV and UMR files."""

import csv
import gzip
import io
import json

import pytest

from amrjax.config.data import FileLayout
from amrjax.datasets.splits import open_split
from amrjax.formats.entries import raise_first_error
from amrjax.formats.penman_file import read_penman
from amrjax.formats.pointers import without_pointers
from amrjax.runtime.errors import InputError
from amrjax.tasks.registry import task_of
from tests import corpus

PAIRS = [
    ('"Go," said Zoë; twice', '(s / say-01\n  :ARG0 (p / person :name (n / name :op1 "Zoë")))'),
    ("It rains.", "(r / rain-01)"),
]
ROWS = [{"Sentence": sentence, "AMR": graph} for sentence, graph in PAIRS]
CLEAN = "\n\n".join(f"# ::snt {sentence}\n{graph}" for sentence, graph in PAIRS)


def table(header=("Sentence", "AMR"), **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows([header, *PAIRS, ("", "")])
    return text.getvalue()


def umr(number, sentence, graph):
    return (
        f"{'#' * 80}\n# :: snt{number}\t{sentence}\n\n# sentence level graph:\n{graph}\n\n"
        "# alignment:\ns: 1-1\n\n# document level annotation:\n(s / sentence :modal ((a :b c)))\n"
    )


FILES = {
    "a.csv": table(),
    "european.CSV": table(delimiter=";", quoting=csv.QUOTE_ALL),
    "named_separator.csv": "sep=;\n" + table(delimiter=";"),
    "excel.tsv": table(delimiter="\t"),
    "plain.tsv": "text\tgraph\n" + "".join(f"{s}\t{' '.join(g.split())}\n" for s, g in PAIRS),
    "a.jsonl": "\n".join(map(json.dumps, ROWS)) + "\n\n",
    "lines.json": "\n".join(map(json.dumps, ROWS)),
    "array.json": json.dumps(ROWS, indent=2, ensure_ascii=False),
    "wrapped.json": json.dumps({"version": 1, "data": ROWS}),
    "by_id.json": json.dumps(dict(enumerate(ROWS, 1))),
    "by_column.json": json.dumps({k: dict(enumerate(x[k] for x in ROWS)) for k in ROWS[0]}),
    "a.umr": "".join(umr(n, *pair) for n, pair in enumerate(PAIRS, 1)),
}


def read(path, text, *layout):
    path.write_text(text, "utf-8", newline="")
    return list(read_penman(str(path), FileLayout(*layout)))


@pytest.mark.parametrize("name", FILES)
def test_each_container_gives_what_plain_penman_gives_however_it_was_saved(name, tmp_path):
    clean = [entry.example for entry in read(tmp_path / "clean.amr", CLEAN)]
    assert [entry.example for entry in read(tmp_path / name, FILES[name])] == clean
    windows = FILES[name].replace("\r\n", "\n").replace("\n", "\r\n").encode("utf-8-sig")
    (packed := tmp_path / f"{name}.gz").write_bytes(gzip.compress(windows))
    assert [entry.example for entry in read_penman(str(packed))] == clean


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "text,parse\nB.,(a / b)", "1: .*among 'text', 'parse'; name it with --graph-col"),
        ("a.csv", "amr,Graph\n(a / b),(a / c)", "1: .*either 'amr' or 'Graph'"),
        ("a.csv", 'text,amr\nA.,"(a / a\n)"\nB, c.,(a / b)', "4: the row has 3 cells"),
        ("a.csv", 'text,amr\n"B.,(a / b)\nC.,(a / c)', "2: .*a quoted cell ends with one"),
        ("a.csv", "amr,amr\n(a / b),(a / c)", "1: .*two columns are named 'amr'"),
        ("a.csv", "text\tamr\nB.\t(a / b)", "1: .*tabs divide it; .*--kind tsv"),
        ("a.csv", 'text,amr\rB.,"(a / b\n)"\r', "1: some lines end in CR alone"),
        ("a.tsv", "text,amr\nB.,(a / b)", "1: .*commas divide it; .*--kind csv"),
        ("a.json", json.dumps({"train": ROWS, "dev": ROWS}), "1: .*'train' and 'dev' both hold"),
        ("a.amr", "( <pointer:0> rain-01 )", "1: a pointer linearisation is read only"),
        ("a.amr", "(a / b ::ARG0 (c / d))", "1: .*its ':' is doubled"),
        ("a.tsv", "text\tamr\nB.", "2: a row should hold one graph, and this holds 0"),
        ("a.json", '[{"amr": "(a / a)"},\n {"amr": "(a / b"}]', "2: the graph lacks 1 closing"),
        ("a.json", '[{"amr": "(a / a)"},\n {"amr": ', "2: this is not valid JSON: it ends too"),
        ("a.json", '[{"amr": "(a / a)"}', "1: this is not valid JSON: it ends too soon"),
        ("a.json", "[" * 100_000, "1: this JSON is nested too deeply"),
        ("a.jsonl", '[\n{"amr": "(a / a)"}\n]', "1: this is JSON, not JSON lines"),
        ("a.jsonl", '{"amr": 3}', "1: 'amr' should hold text"),
        ("a.jsonl", '{"amr": "(a / b)", "text": "\\ud800"}', "1: .*not UTF-8"),
        ("a.jsonl", '{"tops": [0], "nodes": []}', "1: this is MRP"),
        ("a.umr", "(a / b)", "1: this is not UMR"),
        ("a.umr", umr(1, "A.", ""), "2: a sentence should have one graph, and this has 0"),
    ],
    ids=lambda value: value[:30],
)
def test_an_error_names_its_line_and_cause(name, text, message, tmp_path):
    with pytest.raises(InputError, match=f"{name}:{message}"):
        list(raise_first_error(read(tmp_path / name, text)))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'amr,text\n(a / a)\n(b / b),"B" is\n(c / c)'),
        ("a.jsonl", '{"amr": "(a / a)"}\n{"amr": \n{"amr": "(c / c)"}'),
        ("a.json", '["(a / a)", null, {"graph": ["(", "c", "/", "c", ")"]}]'),
    ],
)
def test_a_bad_row_keeps_its_place_and_spares_the_others(name, text, tmp_path):
    first, bad, last = read(tmp_path / name, text)
    assert isinstance(bad, InputError)
    assert [x.example.graph.nodes for x in (first, last)] == [("a",), ("c",)]


@pytest.mark.parametrize(
    ("cell", "order"),
    [("(r / r) ", -1), (" (r / r)", 1), ("<s>( <pointer:0> r )</s>", -1), ("", 1)],
)
def test_quotation_marks_in_an_unquoted_tsv_never_join_two_rows(cell, order, tmp_path):
    rows = [("text", "amr"), ('" It rains .', cell), ('It snows . "', "(s / s)")]
    _, last = read(tmp_path / "a.tsv", corpus.lines("\t".join(row[::order]) for row in rows))
    assert last.example.target == 'It snows . "'


@pytest.mark.parametrize(
    ("name", "text", "is_read", "warning"),
    [
        ("a.amr", "# ::snt\n# ::tok It rains\n(r / r)", True, None),
        ("a.amr", "# ::snt\n# ::tok-pt It rains\n(r / r)", True, "::tok-pt"),
        ("a.amr", "# :: snt1 It rains\n(r / r)", True, ":: snt1"),
        ("a.amr", "# ::stn It rains\n(r / r)", False, "::stn"),
        ("a.amr", "# ::snt-english It rains\n(r / r)", False, "::snt-english"),
        ("a.amr", "# ::id 1 ::snt-type body\n(r / r)", False, None),
        ("a.jsonl", '{"text": "It rains", "amr": "# ::snt\\n(r / r)"}', True, None),
        ("a.jsonl", '{"text": "It pours", "amr": "# ::snt It rains\\n(r / r)"}', True, "'text'"),
        ("a.jsonl", '{"text": "It rains", "amr": ["(r / r)"]}', True, None),
        ("a.jsonl", '{"tokens": ["It", "rains"], "amr": ["(r / r)"]}', True, None),
        ("a.umr", "# ::snt It rains\n# sentence level graph:\n(r / r)", True, None),
        ("a.umr", "# :: snt1\nSentence: It rains\n# sentence level graph:\n(r / r)", True, None),
    ],
)
def test_a_sentence_is_read_or_else_warned_of(name, text, is_read, warning, tmp_path):
    (entry,) = read(tmp_path / name, text)
    assert entry.example.target == ("It rains" if is_read else None)
    assert [warning in x for x in entry.example.warnings] == [True] * bool(warning)


@pytest.mark.parametrize("dash", "\u2013\u2014\u2212")
def test_a_word_processor_s_dash_still_negates(dash, tmp_path):
    (entry,) = read(tmp_path / "a.amr", f"(r / rain-01 :polarity {dash})")
    assert entry.example.graph.nodes == ("rain-01", "-")


def test_smatch_compares_two_columns_and_two_kinds_of_file(run, tmp_path):
    text = "gold,parsed\n(a / b :mod (c / d)),(a / b :mod (c / e))"
    (both := tmp_path / "a.csv").write_text(text, "utf-8")
    (gold := tmp_path / "a.amr").write_text("(a / b :mod (c / d))", "utf-8")
    command = ["smatch", "--json", "--graph-column=parsed"]
    columns = run(*command, "--hyp", both, "--ref", both, "--ref-column=gold").out
    kinds = run(*command, "--hyp=-", "--kind=csv", "--ref", gold, stdin=text).out
    assert json.loads(columns)["smatch"] == json.loads(kinds)["smatch"] == pytest.approx(75)


def test_a_json_array_on_one_line_may_be_longer_than_a_record(tmp_path):
    assert len(read(tmp_path / "a.json", json.dumps([ROWS[1] | {"x": "x" * 600_000}] * 2))) == 2


def test_pointers_become_variables_and_literals_become_strings():
    line = '<AMR>( <pointer:0> say-01 :ARG0 <pointer:0> :value <lit> a "b" ( </lit> )</AMR>'
    assert without_pointers(line).split() == (
        r'( pt0 / say-01 :ARG0 pt0 :value "a \"b\" (" )'.split()
    )


def test_flags_name_the_kind_and_the_columns(generator, run):
    text, flags = table(("English", "Parse")), ["--kind=csv", "--graph-column=parse"]
    for command in (["check", "--json"], ["align"]):
        assert "It rains" in run(*command, *flags, "--sentence-column=english", stdin=text).out
    generated = run("generate", "--model", generator, *flags, stdin=text).out
    assert generated == run("generate", "--model", generator, stdin=CLEAN).out != ""


def test_training_reads_a_table_and_keys_it_by_its_columns(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "amr,en,de\n(r / rain-01),It rains.,Es regnet.", "utf-8"
    )

    def targets(column):
        flags = corpus.flags(data={"train": path, "dev": path, "sentence_column": column})
        split = open_split(task_of(corpus.settings_of("backparsing_small", flags)), "train")
        return [example.target for example in split]

    assert (targets("en"), targets("de")) == (["It rains."], ["Es regnet."])


def test_closed_standard_input_is_named(monkeypatch):
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(InputError, match="standard input is closed"):
        list(read_penman("<stdin>"))
