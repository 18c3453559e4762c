"""Bounds on each graph, watches, results given back, and the picture of a table."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import selfstab


def test_a_bound_is_tested_on_each_graph_and_drawn() -> None:
    def table(executor: ThreadPoolExecutor | None) -> selfstab.Table:
        return selfstab.table(
            "hsu-huang",
            graph="connected",
            n=4,
            measure="moves",
            by="edges",
            conjecture="moves < 2*edges",
            title="A & B",
            log=True,
            log_x=True,
            executor=executor,
        )

    found = pickle.loads(pickle.dumps(table(None)))
    with ThreadPoolExecutor(2) as pool:
        assert table(pool).to_json() == found.to_json()
    assert [row.params["edges"] for row in found.rows] == [3, 4, 5, 6]
    first = found.conjecture["first_difference"]
    moves = selfstab.time("hsu-huang", graph=first["graph"], measure="moves").moves
    assert isinstance(moves, int)
    assert moves >= 2 * first["params"]["edges"]
    assert "A &amp; B" in found.to_svg()
    assert "edges (log scale)" in found.to_tikz()


def test_a_row_of_one_shape_has_a_certificate() -> None:
    rows = selfstab.table(
        "min-unison", graph="connected", n=4, k="2..5", demon="synchronous", by=["diameter"]
    ).rows
    assert "of diameter = 2" in str(selfstab.verify(rows[1]).claim)


def test_a_result_is_watched_and_given_back(tmp_path: Path) -> None:
    result = selfstab.check("hsu-huang", graph="cycle", n=4, demon="distributed", watch="single")
    trace = result.trace
    assert trace is not None
    assert trace.watched == {"single": [[p is None for p in state] for state in trace.states]}
    saved = tmp_path / "result"
    saved.write_text(result.to_json())
    for start, schedule in [(None, result), (trace, trace), (saved, saved), (None, trace)]:
        again = selfstab.simulate(
            "hsu-huang",
            graph=result.graph,
            demon="distributed",
            start=start,
            schedule=schedule,
            watch=["single"],
        ).trace
        assert (again.moves, again.watched) == (trace.moves, trace.watched)
    # The movers alone settle a run where each has one move.
    trace = selfstab.check("dijkstra-k", n=4, k=2).trace
    again = selfstab.simulate("dijkstra-k", n=4, k=2, start=trace, schedule=trace.moves).trace
    assert again.states == trace.states
    with pytest.raises(ValueError, match="unknown name"):
        selfstab.check("mis", graph="Bg", watch="nothing")
