"""Faults, the other claims, instances and exports."""

import pickle

import pytest

import selfstab


def test_faults_give_an_origin_and_are_swept():
    result = selfstab.check("dijkstra-k", n=5, k=3, faults=2)
    ring, trace = selfstab.Instance("dijkstra-k", n=5, k=3), result.trace
    assert (result.verdict, result.faults, result.reached_states) == ("fails", 2, "243")
    assert ring.is_legal(trace.origin)
    assert trace.corrupted == [i for i in range(5) if trace.origin[i] != trace.states[0][i]]
    assert selfstab.verify(result).valid
    assert list(result.to_pandas().privileged) == [[], *trace.privileged]
    table = selfstab.table("dijkstra-3", n=5, faults=range(2), measure="movers")
    assert [(row.faults, row.movers) for row in table] == [(0, 0), (1, 5)]
    assert selfstab.time("dijkstra-3", n=5, faults=1, measure="movers").runs["movers"].steps >= 5


def test_other_senses_of_stabilization():
    asked = {"n": 5, "k": range(2, 4), "stabilization": "weak"}
    assert selfstab.min_k("dijkstra-k", **asked).min_k == 2
    assert selfstab.table("dijkstra-k", **asked).rows[0].stabilization == "weak"
    with pytest.raises(ValueError, match="no worst time"):
        selfstab.time("dijkstra-k", n=3, k=3, stabilization="pseudo")
    with pytest.raises(ValueError, match="faults must be from 0"):
        selfstab.check("dijkstra-k", n=3, k=3, faults=-1)


def test_an_instance_takes_every_step_of_a_trace():
    asked = {"graph": "cycle", "n": 3, "demon": "distributed"}
    trace, instance = (
        selfstab.check("hsu-huang", **asked).trace,
        selfstab.Instance("hsu-huang", **asked),
    )
    assert (instance.machines, len(list(instance.states()))) == (3, 27)
    for state, moves, after in zip(trace.states, trace.moves, trace.states[1:], strict=False):
        assert (moves, after) in pickle.loads(pickle.dumps(instance.successors(state)))
    assert [instance.privileged(state) for state in trace.states] == trace.privileged
    with pytest.raises(ValueError, match="outside"):
        instance.successors([0, 0, 0])


def test_export_writes_a_model_or_refuses_the_claim():
    assert "proctype" in selfstab.export("dijkstra-k", n=3, k=3, to="promela", fairness="weak")
    with pytest.raises(ValueError, match="cannot express"):
        selfstab.export("dijkstra-k", n=3, k=3, to="dot", faults=1)


def test_a_randomized_algorithm_has_expected_times():
    result = selfstab.time("herman", n=7, demon="synchronous", exact=True, within=5)
    assert (result.surely, result.steps, result.rounds) == (False, "unbounded", None)
    assert result.expected_steps["low"] <= 48 / 7 <= result.expected_steps["high"]
    assert (result.expected_moves["exact"], result.probability_within["exact"]) == (
        "48",
        "517/1024",
    )
    assert pickle.loads(pickle.dumps(result)) == result
    table = selfstab.table("israeli-jalfon", n=[3, 4], measure="steps", precision=1e-3)
    assert list(table.to_pandas().expected_steps_high.round()) == [3, 6]
    assert selfstab.check("herman", n=5).trace.outcomes == [[0, 1], [0]]
