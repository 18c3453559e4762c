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


def test_a_networkx_graph_settles_no_root_and_no_numbering():
    star, path = nx.star_graph(3), nx.Graph([(0, 1), (2, 0), (1, 3)])
    every = selfstab.time("bfs-tree", graph=path, measure="moves")
    assert (every.numbering, every.graphs["count"]) == ("every-root", 2)
    end = selfstab.time("bfs-tree", graph=path, root=2, measure="moves")
    given = selfstab.time("bfs-tree", graph=path, numbering="given", measure="moves")
    assert (every.moves, end.moves, given.moves) == (10, 10, 9)
    assert (given.numbering, given.graphs) == ("one-root", None)
    assert "at every root" in selfstab.verify(every).claim
    assert pickle.loads(pickle.dumps(every)) == every

    kept = selfstab.check("turau", graph=star, root=1)
    assert (kept.numbering, kept.graphs["count"]) == ("every-numbering-with-root", 3)
    assert "keeps the root" in selfstab.verify(kept).claim
    assert selfstab.check("turau", graph=[star, nx.path_graph(3)]).graphs["count"] == 4 + 3
    assert selfstab.simulate("turau", graph=nx.path_graph(20)).numbering == "one-numbering"
    assert selfstab.Instance("turau", graph=star).machines == 4
    with pytest.raises(ValueError, match="--numbering given"):
        selfstab.check("turau", graph=nx.path_graph(20))
    with pytest.raises(ValueError, match="did you mean `every`"):
        selfstab.check("turau", graph=star, numbering="evry")


def test_every_root_reaches_the_workers_of_a_table():
    asked = {"graph": "star", "n": [3, 4], "numbering": "every", "measure": "moves"}
    with ThreadPoolExecutor(2) as pool:
        table = selfstab.table("bfs-tree", executor=pool, **asked)
    assert table == selfstab.table("bfs-tree", **asked)
    assert [row.graphs["count"] for row in table.rows] == [2, 2]


@pytest.mark.parametrize(
    "write",
    [
        nx.write_edgelist,
        nx.write_weighted_edgelist,
        nx.write_graph6,
        nx.write_sparse6,
        lambda graph, path: nx.write_edgelist(graph, path, delimiter=","),
        lambda graph, path: nx.to_pandas_edgelist(graph).to_csv(path),
        lambda graph, path: nx.to_pandas_edgelist(graph).to_csv(path, sep=" "),
        lambda graph, path: nx.to_pandas_edgelist(graph).to_csv(path, header=False, index=False),
    ],
)
def test_a_file_from_networkx_or_pandas_is_the_graph_that_was_written(write, tmp_path):
    for graph in (nx.petersen_graph(), nx.grid_2d_graph(2, 4), nx.florentine_families_graph()):
        nx.set_edge_attributes(graph, 2, "weight")
        write(graph, path := tmp_path / "net")
        found = selfstab.simulate("mis", graph=path, steps=0)
        assert nx.is_isomorphic(graph, nx.from_graph6_bytes(found.graph["graph6"].encode()))
        assert (found.read["nodes"], found.read["edges"]) == (len(graph), graph.size())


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
