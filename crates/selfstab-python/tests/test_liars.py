"""Byzantine machines."""

import pickle

import pytest

import selfstab


def test_a_counterexample_has_its_liar_and_is_given_back():
    path = {"graph": "path", "n": 4, "byzantine": 1}
    result = selfstab.check("min-plus-one", **path)
    assert (result.verdict, result.byzantine, result.trace.byzantine) == ("fails", 1, [3])
    assert result.trace.states[0][3] is None
    assert result.trace.moves[0][0]["shown"][0]["by"] == 3
    assert "byzantine=1" in repr(pickle.loads(pickle.dumps(result)))
    assert "at most 1 Byzantine machine" in selfstab.verify(result).claim
    again = selfstab.simulate("min-plus-one", schedule=result, **path)
    assert again.trace.states == result.trace.states
    assert selfstab.simulate("min-plus-one", start=[0, "-", 1, 1], **path).trace.byzantine == [1]


def test_a_table_sweeps_over_the_liars():
    table = selfstab.table(
        "counting", graph="complete", demon="synchronous", byzantine=range(2), measure="steps"
    )
    assert [(row.byzantine, row.steps) for row in table] == [(0, 3), (1, 7)]


def test_a_least_value_is_certified_among_the_same_liars():
    least = selfstab.min_k(
        "min-plus-one",
        graph="path",
        n=3,
        params={"D": range(1, 4)},
        least="D",
        byzantine=1,
        fairness="weak",
    )
    assert "at most 1 Byzantine machine" in selfstab.verify(least).claim
    with pytest.raises(ValueError, match="byzantine must be from 0"):
        selfstab.check("dijkstra-k", n=3, k=3, byzantine=-1)
