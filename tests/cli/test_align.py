from tests import corpus


def test_it_writes_the_same_graphs_with_tokens_and_alignments(run):
    out = run("align", stdin=corpus.PENMAN).out
    assert "# ::tok The boy wants to go .\n# ::alignments 1-1.1 2-1 4-1.2\n" in out
    for before, after in zip(corpus.examples(), corpus.examples(out), strict=True):
        assert (after.graph, after.target) == (before.graph, before.target) and after.links
    assert run("align", stdin=out).out == out


def test_old_alignments_are_replaced_and_other_metadata_is_kept(run, tmp_path):
    text = (
        '# ::id 7 ::date x\n# ::tok at a~1\n# ::alignments 9-9\n(u / url~e.0 :value~e.0 "a~1"~e.0)'
    )
    for name in "ab":
        (tmp_path / name).write_text(corpus.PENMAN, "utf-8")
    out = run("align", "--train", tmp_path / "a", tmp_path / "b", stdin=text).out
    assert out.startswith("# ::id 7\n# ::date x\n# ::tok at a~1\n") and "~e" not in out
    assert (1, 1) in corpus.examples(out)[0].links


def test_a_graph_without_a_sentence_is_an_error(run):
    assert run("align", stdin=corpus.PENMAN + "(a / b)")[:2] == (True, "")
