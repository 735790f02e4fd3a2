import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin

import amrjax
from tests import corpus

FIRST, SECOND = corpus.ENGLISH[4], corpus.ENGLISH[0]


@pytest.fixture
def nlp(stored_parser):
    nlp = spacy.blank("en")
    nlp.add_pipe("amrjax", config={"model": str(stored_parser)})  # Its entry point finds it.
    return nlp


def test_each_sentence_gets_its_graph_and_its_nodes_tokens(nlp, stored_parser, monkeypatch):
    parse, calls = amrjax.Model.parse, []
    expected = amrjax.load(stored_parser).parse([FIRST, SECOND])
    monkeypatch.setattr(amrjax.Model, "parse", lambda *a, **k: calls.append(a) or parse(*a, **k))
    doc, empty, other = nlp.pipe([f"{FIRST} {SECOND}", "", SECOND])
    assert len(calls) == 1 and not list(empty.sents) and other[:]._.amr == expected[1]
    stored = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes())
    for own in (doc, *stored.get_docs(nlp.vocab)):
        assert [x._.amr for x in own.sents] == expected and own[:1]._.amr is None
        *_, last = own.sents
        assert last._.amr.relations() == expected[1].relations() and last._.amr.warnings == ()
        assert {x.text for x in last._.amr_tokens.values()} == {"wants", "boy", "go"}


def test_an_earlier_components_sentences_are_kept(nlp):
    nlp.add_pipe("sentencizer", first=True, config={"punct_chars": [";"]})
    doc = nlp(f"{FIRST} {FIRST} ; {SECOND}")
    assert [x._.amr.text for x in doc.sents] == [f"{FIRST} {FIRST} ;", SECOND]


def test_without_its_extra_each_says_what_to_install(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[serve]"' in run("serve").err
    program = "import sys; sys.modules['spacy'] = None; import amrjax.spacy_pipe"
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert 'pip install ".[spacy]"' in ended.stderr
