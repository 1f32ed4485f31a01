import random

import networkx
import pytest

from iac_core.events import NodeKind
from iac_tui.present.graph.folding import Folding, fold_graph
from iac_tui.present.graph.lanes import Lanes
from iac_tui.present.text.fitting import clip, spread
from iac_tui.present.text.lines import Span, plain
from iac_tui.present.text.wrapping import line_width
from tests.support.walks import change, node, walk_of


def folded(*nodes, toggled=()):
    return fold_graph(nodes, walk_of(*nodes).order, Folding(frozenset(toggled)))


def edges(vertices):
    return {(vertices[row].label, v.label) for v in vertices for row in v.waits_for}


def drawn(waits_for, most=8):
    lanes = Lanes(waits_for, most)
    return [plain(lanes.draw(row, Span("o"), -1)).rstrip() for row in range(len(waits_for))]


def test_a_diamond_is_drawn_with_all_four_edges():
    assert drawn([[], [0], [0], [1, 2]]) == ["o", "├─o", "╰─│─o", "o─┴─╯"]


def test_an_edge_with_no_lane_is_marked():
    assert drawn([[], [], [0, 1]], most=1) == ["o", "│ o", "╰─o ┄"]


@pytest.mark.parametrize("seed", range(10))
def test_the_edges_are_the_transitive_reduction(seed):
    chance = random.Random(seed)
    sources = [chance.sample(range(n), min(n, chance.randrange(4))) for n in range(30)]
    graph = networkx.DiGraph((f"t.n{s}", f"t.n{n}") for n in range(30) for s in sources[n])
    vertices = folded(*(change(f"t.n{n}", *sources[n]) for n in range(30)))
    assert edges(vertices) == set(networkx.transitive_reduction(graph).edges)


def test_edges_pass_through_hidden_values():
    vertices = folded(change("t.a"), node(NodeKind.LOCAL, "local.x", 0), change("t.b", 1))
    assert edges(vertices) == {("t.a", "t.b")}


def test_a_fold_that_makes_a_cycle_loses_no_node():
    nodes = change("module.m.t.a"), change("t.between", 0), change("module.m.t.b", 1)
    assert {v.label for v in folded(*nodes, toggled=["module.m"])} == {"module.m", "t.between"}


def test_many_instances_fold_and_a_wide_join_does_not_multiply_their_edges():
    nodes = [change(f"t.a[{n}]") for n in range(500)] + [node(NodeKind.JOIN, "t.a", *range(500))]
    nodes += [change(f"t.b[{n}]", 500) for n in range(500)]
    assert edges(folded(*nodes)) == {("t.a", "t.b")}
    opened = folded(*nodes, toggled=["t.a create", "t.b create"])
    assert sum(len(vertex.waits_for) for vertex in opened) == 1000


@pytest.mark.parametrize("width", range(0, 40, 3))
def test_a_line_is_fitted_exactly_whatever_its_characters(width):
    label, note = (Span("+ "), Span('t.a["日本語のキー"].name')), (Span("replace"),)
    assert line_width(clip(label, width)) <= width
    assert line_width(spread(label, note, width)) == width
