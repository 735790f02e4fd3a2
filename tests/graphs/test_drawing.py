import itertools

from amrjax.graphs.drawing import draw
from amrjax.graphs.graph import Edge, Graph
from amrjax.graphs.linearise import chain
from tests import corpus


def test_no_two_nodes_overlap_and_only_reentrancies_are_curves():
    cycle = Graph(("a", "b", "alone"), (Edge(0, ":x", 1), Edge(1, ":y", 0)))
    graphs = [*(x.graph for x in corpus.examples()), cycle, chain(["w"] * 2_000), Graph((), ())]
    for graph, curves in zip(graphs, [1, 0, 0, 0, 0, 0, 1, 0, 0], strict=True):
        width, height, boxes, arrows = draw(graph)
        assert [box.label for box in boxes] == list(graph.nodes)
        assert sum(arrow.reentrant for arrow in arrows) == curves
        assert all(x.width / 2 <= x.x <= width - x.width / 2 and x.y < height for x in boxes)
        for a, b in itertools.pairwise(sorted(boxes, key=lambda box: (box.y, box.x))):
            assert a.y < b.y or b.x - a.x >= (a.width + b.width) / 2


def test_long_roles_of_short_siblings_do_not_touch():
    edges = tuple(Edge(0, ":accompanier", child) for child in (1, 2, 3))
    for a, b in itertools.pairwise(draw(Graph(tuple("abcd"), edges)).arrows):
        assert b.x - a.x > 7 * len(a.role)
