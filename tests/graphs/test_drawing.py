import itertools
from xml.etree import ElementTree

import pytest

import amrjax
from amrjax.graphs.drawing.layout import lay_out
from amrjax.graphs.graph import Edge, Graph
from amrjax.graphs.linearise import chain
from tests import corpus

MARKUP = "</svg><script>alert(1)</script>&amp;"
PARSE = f"""# ::snt 🙂 Bo wants {MARKUP}
# ::spans w=5-10 p=2-4
# ::warning {MARKUP}
(w / want-01 :ARG0 (p / person :name (n / name :op1 "Bo" :op2 "\x01")) :ARG1 "{MARKUP}")
"""


def texts(svg):
    return [x.text for x in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_every_node_is_in_one_box_and_no_two_boxes_overlap():
    cycle = Graph(("a", "b", "alone"), (Edge(0, ":x", 1), Edge(1, ":y", 0), Edge(1, ":z", 1)))
    tangle = Graph(
        ("a",) * 14, tuple(Edge(a, ":r", b) for a, b in itertools.combinations(range(14), 2))
    )
    graphs = [
        *(x.graph for x in corpus.examples()),
        cycle,
        tangle,
        chain(["w"] * 200),
        Graph((), ()),
    ]
    for graph, dashed in zip(graphs, [1, 0, 0, 0, 0, 0, 1, 78, 0, 0], strict=True):
        width, height, boxes, arrows = lay_out(graph)
        assert sorted(n for x in boxes for n in x.box.nodes) == list(range(len(graph.nodes)))
        assert sum(arrow.is_reentrant for arrow in arrows) == dashed
        assert all(0 < x.centre[0] < width and 0 < x.centre[1] < height for x in boxes)
        for a, b in itertools.combinations(boxes, 2):
            across, down = (abs(x - y) for x, y in zip(a.centre, b.centre, strict=True))
            assert across >= (a.width + b.width) / 2 or down >= (a.height + b.height) / 2


def test_an_arrow_points_from_the_predicate_however_it_is_written():
    for text in ("(b / boy :ARG0-of (g / go-02))", "(g / go-02 :ARG0 (b / boy))"):
        _, _, boxes, (arrow,) = lay_out(corpus.examples(text)[0].graph)
        nearest = min(boxes, key=lambda x: abs(x.centre[1] - arrow.tip[1]))
        assert nearest.box.lines[0].text == "boy"


def test_a_name_and_a_value_stand_in_their_nodes_box_as_text(stored_parser):
    picture = amrjax.draw(PARSE)
    assert texts(picture) == [
        ":ARG0",
        "want-01",
        ":ARG1",
        MARKUP,
        "person",
        "“Bo \ufffd”",
    ]
    (parse,) = amrjax.load(stored_parser).parse([corpus.ENGLISH[0]])
    assert parse._repr_svg_() == amrjax.draw(parse)._repr_svg_() and "boy" in texts(
        amrjax.draw(parse)
    )


def test_the_command_writes_every_graph_or_names_the_fault(run, tmp_path):
    command = ("draw", "--output", tmp_path / "a.svg")
    assert not run(*command, stdin=corpus.PENMAN).failed
    whole = (tmp_path / "a.svg").read_text("utf-8")
    assert whole.count('class="graph"') == 7 and "“Zoë”" in texts(whole)
    assert "<stdin>:2: the graph lacks" in run(*command, stdin="\n(a / b").err
    assert "<stdin>:1: 'a=b' in ::spans" in run(*command, stdin="# ::spans a=b\n(a / b)").err
    assert (tmp_path / "a.svg").read_text("utf-8") == whole
    assert "must end in .html or .svg" in run("draw", "--output", tmp_path / "a.png").err
    with pytest.raises(amrjax.InputError, match="lacks 1 closing"):
        amrjax.draw("(a / b")


def test_pointing_at_a_node_lights_up_its_words_and_back(run, browser, tmp_path):
    assert not run("draw", "--output", tmp_path / "a.html", stdin=PARSE).failed
    page, events = browser.new_context(offline=True).new_page(), []
    page.on("dialog", events.append)
    page.on("pageerror", events.append)
    page.goto((tmp_path / "a.html").as_uri())
    assert page.inner_text("figcaption") == f"🙂 Bo wants {MARKUP}"
    page.hover(".node[data-variables=p]")
    assert page.locator("span.lit").all_inner_texts() == ["Bo"]
    page.hover("span[data-variables=w]")
    assert page.locator(".node.lit").get_attribute("data-variables") == "w"
    assert page.inner_text(".warning") == MARKUP and not events
