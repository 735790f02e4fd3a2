"""Sentences in plain text, CSV, TSV and JSON files."""

import csv
import gzip
import io
import json
import pickle

import penman
import pytest

from amrjax.config.data import FileLayout
from amrjax.formats.entries import raise_first_error
from amrjax.formats.inputs import FileInputs
from amrjax.formats.parallel import zip_parallel
from amrjax.runtime.errors import InputError, UnusableInput
from tests import corpus

PAIRS = [("a7", '"Go," said Zoë; twice'), ("b8", ""), ("c9", "It rains.\nIt pours.")]
ROWS = [{"ID": name, "Text": text, "label": 1} for name, text in PAIRS]
SENTENCES = ['"Go," said Zoë; twice', "", "It rains. It pours."]


def table(rows=ROWS, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows([rows[0], *map(dict.values, rows)])
    return text.getvalue()


def json_lines(rows):
    return corpus.lines(map(json.dumps, rows))


@pytest.fixture
def read(tmp_path):
    def read(name, content, kind=None, column=""):
        (path := tmp_path / name).write_bytes(content.encode(errors="surrogateescape"))
        return list(FileInputs(str(path), FileLayout(kind, "", column)).sentences().items)

    return read


def pairs(items):
    return [(x.example.id, x.example.source) for x in raise_first_error(items)]


WITH_IDS = {
    "a.csv": table(),
    "european.CSV": table(delimiter=";", quoting=csv.QUOTE_ALL),
    "named_separator.csv": "sep=;\n" + table(delimiter=";") + ";;\n\n",
    "a.tsv": table(delimiter="\t"),
    "a.jsonl": json_lines(ROWS) + "\n",
    "null.ndjson": json_lines(x | {"Text": x["Text"] or None} for x in ROWS),
    "nan.jsonl": json_lines(x | {"Text": x["Text"] or float("nan")} for x in ROWS),
    "tokens.jsonl": json_lines({"sent_id": name, "tokens": text.split()} for name, text in PAIRS),
    "lines.json": json_lines(ROWS),
    "array.json": json.dumps(ROWS, indent=2, ensure_ascii=False),
    "wrapped.json": json.dumps({"version": 1, "data": ROWS}),
    "by_id.json": json.dumps({name: {"text": text} for name, text in PAIRS}),
    "by_column.json": json.dumps({k: dict(enumerate(x[k] for x in ROWS)) for k in ROWS[0]}),
}
ONLY_REVIEWS = [{"review": text} for _, text in PAIRS]
WITHOUT_IDS = {
    "a.txt": corpus.lines(SENTENCES),
    "a.csv": table([{"label": 1, "sentence": text} for _, text in PAIRS]),
    "one_column.csv": table(ONLY_REVIEWS),
    "blank_line.tsv": corpus.lines([" review ", *SENTENCES]),
    "one_key.jsonl": json_lines(ONLY_REVIEWS),
    "one_key.json": json.dumps({"data": ONLY_REVIEWS}),
    "strings.jsonl": json_lines(SENTENCES),
    "strings.json": json.dumps([text or None for _, text in PAIRS]),
    "under_a_key.json": json.dumps({"sentences": SENTENCES}),
}


@pytest.mark.parametrize("name", WITH_IDS)
def test_each_row_keeps_its_id_however_the_file_was_saved(name, read, tmp_path):
    expected = list(zip(["a7", "b8", "c9"], SENTENCES, strict=True))
    assert pairs(items := read(name, WITH_IDS[name])) == expected
    assert [x.example.warnings for x in items] == [()] * 3
    windows = WITH_IDS[name].replace("\r\n", "\n").replace("\n", "\r\n").encode("utf-8-sig")
    (packed := tmp_path / f"{name}.gz").write_bytes(gzip.compress(windows))
    assert pairs(FileInputs(str(packed)).sentences().items) == expected


@pytest.mark.parametrize("name", WITHOUT_IDS)
def test_a_row_without_an_id_has_its_position(name, read):
    assert pairs(read(name, WITHOUT_IDS[name])) == list(zip("123", SENTENCES, strict=True))


def test_the_kind_and_the_column_can_be_named(read):
    text = "id,text,Body Text\n0,Title,It rains.\n,Title,It snows."
    assert pairs(read("a.txt", text, "csv", "body-text")) == [
        ("0", "It rains."),
        ("2", "It snows."),
    ]
    assert [x for _, x in pairs(read("a.csv", text, "text"))] == text.split("\n")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "id,body\n1,A.", "1: .*among 'id', 'body'; name it with --sentence-column"),
        ("a.csv", "It rains.\nIt snows.", "1: .*among 'It rains.'; .*--kind text"),
        ("a.csv", "amr\n(r / rain-01)", "1: .*among 'amr'"),
        ("a.csv", "text,Sentence\nA.,B.", "1: .*either 'Sentence' or 'text'.*--sentence-column"),
        ("a.csv", "id\ttext\n1\tA.", "1: .*tabs divide it; .*--kind tsv"),
        ("a.tsv", "id;text\n1;A.", "1: .*semicolons divide it; .*--kind csv"),
        ("a.csv", 'id,text\n1,"A\nB."\n2,C, d.', "4: the row has 3 cells"),
        ("a.csv", 'id,text\n1,"A.\n2,B.', "2: .*a quoted cell ends with one"),
        ("a.jsonl", '{"body": "A.", "entities": [{"text": "A"}]}', "1: .*'body', 'entities'"),
        ("a.json", '[{"body": "A.", "entities": [{"text": "A"}]}]', "1: .*'body', 'entities'"),
        ("a.json", '{"data": [{"id": 1, "body": "A."}]}', "1: .*among 'id', 'body'"),
        ("a.json", '[["a7", "It rains."]]', "1: a row should be an object or a string"),
        ("a.jsonl", '["A.", "B."]', "1: .*--kind json"),
        ("a.jsonl", '{"text": "A."}\n{"error": "B."}', "2: the key is 'error', but the first"),
        ("a.jsonl", '{"text": "A."}\n{"id": 2, "x": 3}', "2: no column or key is named"),
        ("a.jsonl", '{"text": "A."}\n{"text": ', "2: this is not valid JSON"),
    ],
    ids=lambda value: value[:30],
)
def test_a_malformed_file_or_row_is_an_error_with_its_line(name, text, message, read):
    with pytest.raises(InputError, match=f"{name}:{message}") as error:
        pairs(read(name, text))
    assert not isinstance(error.value, UnusableInput)


def test_a_named_column_must_exist(read):
    with pytest.raises(InputError, match="named body, among 'text'"):
        read("a.csv", "text\nA.", None, "body")
    with pytest.raises(InputError, match=r"--sentence-column needs a table .*--kind csv"):
        read("a.txt", "body\nA.", None, "body")


@pytest.mark.parametrize(
    ("name", "cell", "cause"),
    [
        ("a.csv", "x" * 10_001, "10,001 characters"),
        ("a.csv", "x,\n" * 50_000, "149,999 characters"),
        ("a.csv", "x, " * 400_000, "over the limit"),
        ("a.csv", "caf\udce9", "not UTF-8"),
        ("a.tsv", "a\0b", "NUL"),
        ("a.jsonl", "x" * 1_200_000, "over the limit"),
        ("a.jsonl", "a\0b", "NUL"),
        ("a.jsonl", "\ud800", "not UTF-8"),
        ("a.jsonl", 3.5, "'text' should hold text"),
        ("a.jsonl", {"en": "A."}, "'text' should hold text"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_an_unusable_cell_keeps_its_place_and_its_id(name, cell, cause, read):
    rows = [{"text": text, "id": n} for n, text in enumerate(["A.", cell, "C."], 7)]
    writers = {"a.csv": table, "a.tsv": lambda x: table(x, delimiter="\t"), "a.jsonl": json_lines}
    first, bad, last = read(name, writers[name](rows))
    assert pairs([first, last]) == [("7", "A."), ("9", "C.")]
    bad = pickle.loads(pickle.dumps(bad))
    assert isinstance(bad, UnusableInput) and cause in bad.cause
    assert (bad.id, bad.line) == ("8", first.line + 1)
    assert csv.field_size_limit() == 131_072


def test_a_row_over_the_limit_ends_the_reading(read, monkeypatch):
    monkeypatch.setattr("amrjax.formats.lines.MAX_ROW_BYTES", 50)
    with pytest.raises(InputError, match=r"a.csv:2: .*reading stops here"):
        read("a.csv", f'text\n"{"x" * 50}\ny"')


def test_a_row_that_ends_before_its_sentence_is_warned_of(read):
    _, short = read("a.csv", "id,text\n1,It rains\nand pours.")
    assert short.example.warnings == ("the row ends before its cell for 'text'",)


@pytest.mark.parametrize("order", [1, -1])
def test_quotation_marks_in_an_unquoted_tsv_are_text(order, read):
    texts = ['"It rains.', 'It snows."', '"Go," she said.', 'A 5" nail.', '"So it ends.']
    rows = [("id", "text"), *zip("abcde", texts, strict=True)]
    assert pairs(read("a.tsv", corpus.lines("\t".join(x[::order]) for x in rows))) == rows[1:]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        (" doc 1 ", "doc 1"),
        ("a\r\n(b / c)\u2028d", "a (b / c) d"),
        ("a ::snt b:::c", "a :snt b:c"),
        ("a\0\ud800b", "a b"),
    ],
)
def test_an_id_cannot_break_a_record(written, name, read, tmp_path):
    (entry,) = read("a.jsonl", json.dumps({"id": written, "text": "A.", "amr": "(a / b)"}))
    (graph,) = FileInputs(str(tmp_path / "a.jsonl")).graphs("amr").items
    assert entry.example.id == graph.example.id == name
    assert len(entry.example.warnings) == (written.strip() != name)
    assert penman.loads(f"# ::id {name}\n(a / b)")[0].metadata == {"id": name}


def test_a_sentence_s_own_id_comes_before_its_graph_s(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,A.\n,B.\nc,C.")
    (tmp_path / "a.amr").write_text("# ::id x\n(a / a)\n\n# ::id y\n(b / b)\n\n(c / c")
    sentences, graphs = (FileInputs(str(tmp_path / name)) for name in ("a.csv", "a.amr"))
    first, second, bad = zip_parallel(sentences.sentences(), None, graphs.graphs("amr"))
    assert (first.example.id, second.example.id, bad.id) == ("1", "y", "c")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (table(), "csv"),
        (table(delimiter=";", quoting=csv.QUOTE_ALL), "csv"),
        (table(delimiter="\t"), "tsv"),
        ("id, text\n1, It rains.", "csv"),
        (",text\n0,It rains.", "csv"),
        ("text\nIt rains.", "csv"),
        ("Weather report\n\n" + table(), "csv"),
        (f"```json\n{json_lines(ROWS)}```", "jsonl"),
        ('stars,review\nfive,Good.\nfour,"Good, too."', "csv"),
        ('s1,It rains.\ns2,"Yes, it does."', "csv"),
        ("It rains.\tEs regnet.\nIt snows.\tEs schneit.", "tsv"),
        ("\n" + json_lines(ROWS), "jsonl"),
        (json_lines([{"text": "x" * 30_000}] * 2), "jsonl"),
        (json.dumps(ROWS), "json"),
        (json.dumps(ROWS * 50, indent=2), "json"),
        (json.dumps(SENTENCES, indent=2), "json"),
        (json.dumps({"data": ROWS}, indent=2), "json"),
    ],
    ids=lambda value: value[:20],
)
def test_a_table_or_json_is_not_read_as_plain_text_unless_that_is_asked(text, kind, read):
    with pytest.raises(InputError, match=rf"a.txt:\d: .*--kind {kind};"):
        read("a.txt", text)
    assert len(read("a.txt", text, "text")) == len(text.splitlines())


@pytest.mark.parametrize("name", ["a.txt", "a.amr"])
@pytest.mark.parametrize(
    "text",
    [corpus.PENMAN, f"# A corpus\n\n{corpus.GRAPHS[0]}", "(r / rain-01)", "(b / boy\n  :quant 2)"],
    ids=lambda value: value[:20],
)
def test_penman_is_not_read_as_sentences(name, text, read):
    with pytest.raises(InputError, match=f"{name}:1: these are graphs in PENMAN"):
        read(name, text)


@pytest.mark.parametrize(
    "text",
    [
        "Yes, it rains.\nNo, it snows.\nWell, it hails.",
        "Call, text, write\nWe answer, sooner, or later",
        "Sent, text, sentence",
        "Hello,world\nIt rains.\nIt snows.",
        "Hi,John\nYes, please.",
        "Text\nIt rains.",
        "Ann,\nYes, it rains.\nBest wishes,",
        "age;\nheight;\nweight;",
        'It sent this.\n{"a": 1}\nWe read it.',
        '"Go," she said.\n"Stay," he said.\n"No," I said.',
        '"It rains."\n"It snows."',
        "1,000 people came.\n2,500 left.",
        "In 1990,it rained.\nIn 1991,it snowed.",
        "It rains; text me.\nIt snows; call me.",
        "[Laughter]\n[1] It rains.",
        '["Hello," she said.]',
        '["Laughter"]\nIt rains.',
        "[\nIt rains.\n]",
        "{name} has joined.",
        '{"a": 1} is an object.',
        "(It rains.)\n(a) The tenant pays.",
        "(he / she) may leave.",
        "(y / n)",
        "# Notes\nIt rains.",
        "1.\tThe tenant pays.\n2.\tThe owner repairs.",
        "•\tIt rains.\n•\tIt snows.",
        "ANN:\tHello.\nBOB:\tHi.",
        "\tIt rains.\n\tIt snows.",
    ],
)
def test_prose_is_never_refused(text, read):
    assert [x for _, x in pairs(read("a.txt", text))] == [x.rstrip() for x in text.split("\n")]
