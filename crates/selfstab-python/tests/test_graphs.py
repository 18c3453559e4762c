"""Graphs from networkx, by name and from files."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import pytest

import selfstab


def test_a_networkx_graph_keeps_its_names_and_takes_a_root():
    result = selfstab.time("bfs-tree", graph=nx.Graph(["ab", "br", "rc"]), root="r")
    assert result.graph["nodes"] == ["r", "a", "b", "c"]
    assert (result.verdict, result.graphs) == ("stabilizes", None)
    assert selfstab.verify(result).valid
    assert pickle.loads(pickle.dumps(result)) == result
    run = result.runs["moves"]
    assert "<circle" in run._repr_svg_()
    assert "tikzpicture" in run.to_tikz()
    assert "<img" in result._repr_html_()


def test_a_list_is_one_question_and_a_class_is_counted():
    atlas = [it for it in nx.graph_atlas_g() if len(it) == 5 and nx.is_connected(it)]
    given = selfstab.time("hsu-huang", graph=atlas, measure="moves")
    whole = selfstab.time("hsu-huang", graph="connected", n=5, measure="moves")
    assert (given.moves, given.graphs) == (15, {"kind": "given", "count": 21, "failing": 0})
    assert (whole.moves, whole.graphs["kind"], whole.graphs["count"]) == (15, "unlabelled", 21)
    worst = nx.from_graph6_bytes(whole.worst_graphs["moves"]["graph6"].encode())
    assert selfstab.time("hsu-huang", graph=worst, measure="moves").moves == 15


def test_a_state_of_a_trace_starts_a_simulation():
    start = selfstab.time("hsu-huang", graph="star", n=4).runs["moves"].states[-1]
    assert None in start
    assert selfstab.simulate("hsu-huang", graph="star", n=4, start=start).trace.states == [start]


def test_a_table_of_graphs_runs_on_an_executor(tmp_path):
    (path := tmp_path / "net.edges").write_text("a b\nb c\n")
    asked = {"graph": ["connected", path], "n": [3, 4], "measure": "moves"}
    with ThreadPoolExecutor(2) as pool:
        table = selfstab.table("mis", executor=pool, **asked)
    assert table == selfstab.table("mis", **asked)
    assert list(table.to_pandas()["moves"]) == [3, 5, 3]


def test_a_least_k_has_its_graph_for_its_certificate():
    least = selfstab.min_k("min-unison", graph="path", n=4, root=1, k="2..5", demon="synchronous")
    assert selfstab.verify(least).valid


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        (nx.DiGraph([(0, 1)]), "directed"),
        (nx.Graph(), "empty"),
        (nx.Graph([(0, 1), (2, 3)]), "not connected"),
        (nx.Graph([(0, 1), (1, 1)]), "loop"),
        (nx.Graph([(1, "1")]), "two nodes are called"),
        ([], "no graph"),
    ],
)
def test_what_is_no_graph_is_refused(graph, cause):
    with pytest.raises(ValueError, match=cause):
        selfstab.check("mis", graph=graph)
