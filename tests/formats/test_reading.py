import itertools

import pytest

from amrjax.formats import limits
from amrjax.formats.alignments import add_alignments
from amrjax.formats.entries import raise_first_error
from amrjax.formats.kinds import parse_graphs
from amrjax.formats.lines import Line, read_lines, string_lines
from amrjax.formats.listing import list_files
from amrjax.formats.penman_file import parse_penman
from amrjax.graphs.graph import Edge
from amrjax.graphs.linearise import linearise
from amrjax.graphs.paths import shortest_paths
from amrjax.runtime.errors import InputError
from tests import corpus


def read(text, kind="amr"):
    lines = string_lines(text, "f")
    annotated = parse_penman(lines, "f", annotate=add_alignments)
    items = annotated if kind == "amr" else parse_graphs(lines, "f", kind)
    return [entry.example for entry in raise_first_error(items)]


def test_inverted_roles_turn_round_and_wiki_is_dropped():
    (example,) = read('(b / boy :wiki - :ARG0-of (g / go-02 :polarity -) :consist-of (x / "x-01"))')
    assert example.graph.nodes == ("boy", "go-02", "-", "x-01")
    edges = [(1, ":ARG0", 0), (1, ":polarity", 2), (0, ":consist-of", 3)]
    assert [edge[:3] for edge in example.graph.edges] == edges


@pytest.mark.parametrize(
    "text",
    [
        "# ::alignments 1-1.1 2-1\n(g / go-02 :ARG0 (b / boy))",
        "(g / go-02~e.2 :ARG0 (b / boy~e.1))",
        "# ::alignments 1-2|0.0 2-3|0\n(g / go-02 :ARG0 (b / boy))",
        "# ::alignments b~e.1 g~e.2\n(g / go-02 :ARG0 (b / boy))",
        "# ::node\t7\tgo-02\t2-3\n# ::node\t8\tboy\t1-2\n(g / go-02 :ARG0 (b / boy))",
    ],
)
def test_every_dialect_gives_the_same_links(text):
    assert read(f"# ::tok The boy goes\n{text}")[0].links == ((1, 1), (2, 0))


def _chain(depth):
    return "".join(f"(n{n} / x :mod " for n in range(depth)) + "1" + ")" * depth


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("amr", "# ::tok a\n# ::alignments a=>0\n(a / b)", "f:2: .*dialect"),
        ("amr", "(a / b)\n::snt c\n(c / c)", "f:2: .*starts with '#'"),
        ("amr", "(a / b)\n# ::alignments 0-1\n(c / c)", "f:2: .*before its graph"),
        ("amr", "# ::tok a\n# ::alignments 0-1\n# ::alignments 0-1\n(a / b)", "two ::alignments"),
        ("amr", "# ::tok a\n# ::node 0 b 0-1\n(a / b)", "f:2: .*tabs"),
        ("amr", "# ::tok a\n# ::alignments a:0\n# ::node\t0\tb\n(a / b)", "f:2: .*dialect"),
        ("amr", "(a / b)\n\n# ::snt c\r(c / c)\r# ::snt d\n(d / d)", "f:3: .*CR alone"),
        ("amr", corpus.conll("a b"), "f:2: this is CoNLL-U"),
        ("amr", "( <pointer:0> dig-01 )", "f:1: .*pointer linearisation"),
        ("amr", "# ::snt a\r(a / b)\r", "f:1: .*CR alone"),
        ("amr", _chain(limits.MAX_DEPTH + 1), "f:1: .*deeper than the limit"),
        (
            "amr",
            "(a / and" + "".join(f" :op{n} 1" for n in range(1_000)) + ")",
            "f:1: .*1,001 nodes",
        ),
        ("amr", f"# ::snt {'a' * 10_001}\n(a / b)", "f:1: .*10,001 characters"),
        ("amr", "(a / b\n" + " :mod 1\n" * 130_000 + ")", "f:1: .*1,000,000 bytes"),
        ("dep", "1 a _ _ _ _ 0 root _ _", "f:1: .*tabs"),
        ("dep", corpus.conll("a b") + corpus.conll("c"), "f:5: .*blank line"),
        ("srl", corpus.conll("a b", roles=True).replace("\tA2", ""), "f:3: .*1 predicates"),
        ("srl", "1\ta\t_\t_\t_\t_\t0\troot\t_\tSpaceAfter=No", "f:1: .*columns 9 and 10"),
        ("variable_free", "(a / b)", "f:1: .*PENMAN"),
        ("variable_free", "go\nwant :arg0 ( boy", "f:2: .*1 closing"),
        ("variable_free", "want :arg0 :arg1 go", "f:1: .*concept"),
        ("variable_free", "The boy wants to go home .", "f:1: .*looks like a sentence"),
        ("amr", "(s / sing-01 : polarity -)", "no space after its colon"),
        ("amr", "(s / sing-01 polarity -)", "starts with a colon"),
        ("amr", "(s / sing-01 :ARG0 (l / lark) ;time (n / now))", "starts with a colon"),
        ("amr", "(n / name :op1 New York)", "needs quotes"),
        ("amr", '{"amr": "(a / b)"}', "f:1: this is JSON lines"),
        ("amr", '[\n{"amr": "(a / b)"}]', "f:1: this is JSON;"),
        ("amr", "Text;AMR\nB.;(a / b)", "f:1: this is CSV"),
        ("amr", "graph\ttext\n(a / b)\tB.", "f:1: this is TSV"),
        ("amr", "# :: snt1\nIndex: 1\nWords: B", "f:2: this is UMR"),
        ("srl", corpus.conll("a b").replace("\t_\n", "\tX=Y\n"), "in a file of roles"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_with_its_line(kind, text, message):
    with pytest.raises(InputError, match=message):
        read(text, kind)


@pytest.mark.parametrize(("kind", "first"), [("amr", "(a / b"), ("dep", "# text = a")])
def test_a_record_that_never_ends_is_refused(kind, first):
    lines = map(
        Line, itertools.count(1), itertools.chain([first], itertools.repeat(" :mod 1" * 99))
    )
    with pytest.raises(InputError, match=r"f:1: .*limit"):
        list(parse_graphs(lines, "f", kind))


@pytest.mark.parametrize(
    "text",
    [
        "# ::snt one\n(a / a)\n\n# ::snt two\n\n# ::id 3\n(c / c)",
        "(a / a)\n\n# ::nsent 2\n# ::status failed\n\n# ::nsent 3\n(c / c)",
        "(a / a)\n\n# ::snt He said\n(smiling) that it was late.\n(b / b)\n\n(c / c)",
        "(a / a)\n\n(b / b :ARG1\n\n(c / c)",
        "  (a / a)\n  (b / b\n    :mod (d / d)\n  (c / c)",
        "(a / a)\n\n  FAILED\n\n(c / c)",
    ],
)
def test_a_bad_record_keeps_its_own_place(text):
    first, second, third = parse_graphs(string_lines(text, "f"), "f", "amr")
    assert isinstance(second, InputError)
    assert (first.example.graph.nodes, third.example.graph.nodes) == (("a",), ("c",))
    assert third.example.target is None


@pytest.mark.parametrize("space", ["\u00a0", "\u3000", "\u200b "])
def test_spaces_from_a_web_page_are_spaces(space):
    text = corpus.GRAPHS[0].replace(")", " )")
    assert read(text.replace(" ", space)) == read(text)


def test_metadata_that_may_be_of_a_lost_graph_gets_a_warning():
    assert "lost graph" in read("# ::snt b\n# FAILED\n\n(c / c)")[0].warnings[0]


def test_node_lines_without_spans_are_no_alignment():
    assert read("# ::tok a\n# ::node\t0\tb\n(a / b)")[0].links is None


def test_a_tree_that_is_cut_short_gets_a_warning():
    assert "only a part" in read(corpus.conll("Hi there you").split("\n2")[0], "dep")[0].warnings[0]


def test_the_deepest_graph_allowed_is_read():
    assert len(read(_chain(limits.MAX_DEPTH))[0].graph.nodes) == limits.MAX_DEPTH + 1


def test_variable_free_amr_is_read_as_its_authors_read_it():
    (example,) = read(
        "cost :arg2 ( money money_0 :unit euro ) :arg1 ( day :quant )", "variable_free"
    )
    nodes, edges = example.graph.nodes, example.graph.edges
    assert ", ".join(f"{nodes[a]} {role} {nodes[b]}" for a, role, b, _ in edges) == (
        "cost :arg2 money, money :value money_0, money :unit euro, "
        "cost :arg1 day, day :quant num_unk"
    )


def test_english_semantic_roles_have_their_roleset_in_column_11():
    first = "1\tCats\tcat\tNOUN\tNNS\t_\t2\tnsubj\t2:nsubj\t_"
    second = "2\tsleep\tsleep\tVERB\tVBP\t_\t0\troot\t0:root\tSpaceAfter=No"
    text = f"{first}\t_\tARG0\n{second}\tsleep.01\tV\n\n{first}\t_\t\n{second}\t_\t\n"
    text += f"\n# propbank = no-up\n{first}\t\t\n{second}\t\t\n"
    assert [x.graph.edges for x in read(text, "srl")] == [(Edge(1, ":ARG0", 0),), (), ()]


@pytest.mark.parametrize(
    "line",
    ["# ::snt-en", "# ::tok_pt", "# ::Snt", "# ::snt:", "# :: snt", "# :snt", "# snt:", "# text ="],
)
def test_a_sentence_under_a_similar_key_is_read_with_a_warning(line):
    (example,) = read(f"# ::id a ::snt-type body\n{line} Birds sing .\n(s / sing-01~e.1)")
    assert (example.target, example.links) == ("Birds sing .", ((1, 0),))
    assert "on line 2" in example.warnings[0]


def test_no_sentence_is_chosen_among_several_languages():
    (example,) = read("# ::snt-en Go.\n# ::snt-de Geh.\n(g / go-02)")
    assert example.target is None and "'::snt-en' on line 1 and '::snt-de'" in example.warnings[0]


def test_a_parsers_marks_are_counted_by_alignments_but_are_not_words():
    (example,) = read("# ::snt Go <next_sent> Stay <ROOT>\n(a / and~e.3 :op1 (s / stay-01~e.2))")
    assert (example.target, example.words()) == ("Go Stay", ["Go", "", "Stay", ""])
    assert example.links == ((2, 1), (3, 0))


def test_variable_free_amr_is_a_tree():
    (example,) = read("want :arg0 ( boy ) :arg1 ( go :arg0 boy :arg1-of see )", "variable_free")
    assert example.graph.nodes == ("want", "boy", "go", "boy", "see")
    edges = [(0, ":arg0", 1), (0, ":arg1", 2), (2, ":arg0", 3), (4, ":arg1", 2)]
    assert [edge[:3] for edge in example.graph.edges] == edges


@pytest.mark.parametrize(("kind", "roles"), [("dep", [":dep", ":dep"]), ("srl", [":A2", ":A3"])])
def test_conll_edges_run_from_head_or_predicate(kind, roles):
    (example,) = read("# newdoc\n\n" + corpus.conll("go-01 b c", roles=True), kind)
    assert example.graph.words() == ["go-01", "b", "c"]
    assert example.graph.edges == (Edge(0, roles[0], 1), Edge(0, roles[1], 2))


def test_a_damaged_gzip_file_is_named(tmp_path):
    (tmp_path / "a.gz").write_text("(a / b)")
    with pytest.raises(InputError, match=r"a\.gz: Not a gzipped file"):
        list(read_lines(str(tmp_path / "a.gz")))


def test_a_folder_or_glob_gives_its_visible_files_in_order(tmp_path):
    for name in ("b.amr", "a[1].amr", ".DS_Store"):
        (tmp_path / name).touch()
    both = [str(tmp_path / "a[1].amr"), str(tmp_path / "b.amr")]
    assert list_files(str(tmp_path)) == list_files(f"{tmp_path}/*.amr") == both
    assert list_files(both[0]) == both[:1]


def test_linearising_repeats_a_reentrant_node():
    graph = corpus.examples()[0].graph
    assert " ".join(linearise(graph)) == "want :ARG0 boy :ARG1 ( go :ARG0 boy )"


def test_paths_are_shortest_and_ties_do_not_depend_on_the_order_of_edges():
    edges = [Edge(0, ":b", 1), Edge(0, ":a", 2), Edge(1, ":c", 3), Edge(2, ":d", 3)]
    paths = list(shortest_paths(4, edges))
    assert paths[0] == {0: (), 1: ("↓:b",), 2: ("↓:a",), 3: ("↓:a", "↓:d")}
    assert paths[3][0] == ("↑:c", "↑:b")
    assert list(shortest_paths(4, edges[::-1])) == paths


def test_parsing_on_all_cores_keeps_the_order_and_the_lines_of_errors(monkeypatch):
    monkeypatch.setattr("amrjax.formats.entries._PARSED_SERIALLY", 3)
    text = (corpus.PENMAN + "(a / b :mod (a / c))\n\n") * 200
    plain, bulk = (
        [getattr(x, "example", str(x)) for x in parse_penman(string_lines(text, "f"), "f", bulk=b)]
        for b in (False, True)
    )
    assert bulk == plain and len(bulk) == 1_400 and bulk[-1].startswith("f:3999: ")
