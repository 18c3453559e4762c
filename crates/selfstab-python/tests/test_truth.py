"""`assert result` passes only for a yes."""

import pytest

import selfstab
from selfstab import tokens

ALL_AT_ONCE = {"types": [{"copies": 3, "demands": [1, 1, 1]}]}


def test_a_result_is_true_for_yes_and_false_for_no():
    for question in [selfstab.check, selfstab.time]:
        assert [bool(question("alg3", n=4, l=2, k=k)) for k in (8, 9)] == [False, True]
    rows = selfstab.table("alg3", n=4, l=2, k=[8, 9], measure="verdict").rows
    assert [bool(row) for row in rows] == [False, True]
    assert selfstab.prove("colouring")
    assert not selfstab.prove("dijkstra-k", k=3)


def test_so_is_an_answer_about_tokens():
    problem = tokens.l_exclusion_problem(3, 2)
    assert tokens.check(problem, tokens.minimize(problem))
    assert not tokens.check(problem, ALL_AT_ONCE)
    assert tokens.threshold(problem)
    assert not tokens.threshold(tokens.philosophers_problem(5))
    assert tokens.shared_memory([1, 1])
    assert not tokens.shared_memory([2, 2], unlock="before-leaving")


def test_an_undecided_result_raises():
    for result in [
        selfstab.check("dijkstra-3", n=12, memory="1K"),
        selfstab.time("dijkstra-3", n=12, memory="1K"),
        selfstab.prove("mis"),
        tokens.shared_memory([2, 2], memory="1K"),
    ]:
        with pytest.raises(ValueError, match="undecided") as raised:
            bool(result)
        assert result.limit["message"] in str(raised.value)


def test_a_result_without_a_yes_or_no_raises():
    table = selfstab.table("alg3", n=[1, 3], l=2, k=5, measure="verdict")
    for result in [
        table,
        table.rows[0],
        selfstab.min_k("alg3", n=4, l=2),
        selfstab.simulate("alg3", n=4, l=2, k=9),
        tokens.minimize(tokens.philosophers_problem(4)),
        tokens.taxpayer([2, 2]),
    ]:
        with pytest.raises(TypeError, match="neither a yes nor a no"):
            bool(result)


def test_a_trace_can_be_tested_for():
    assert [bool(selfstab.check("alg3", n=4, l=2, k=k).trace) for k in (8, 9)] == [True, False]


@pytest.mark.parametrize("measure", ["steps,rounds", ["steps", "rounds"]])
def test_time_takes_the_measure_that_a_table_does(measure):
    asked = {"n": 4, "l": 2, "k": 9, "measure": measure}
    result = selfstab.time("alg3", **asked)
    assert result == selfstab.table("alg3", **asked).rows[0]
    assert [time is None for time in (result.steps, result.moves)] == [False, True]
