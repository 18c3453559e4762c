"""Channels."""

import pickle

import selfstab


def test_a_state_has_its_queues_and_is_given_back():
    ring = {"n": 3, "k": 3}
    run = selfstab.simulate("flushing", start="0/<1>,2/<0>,2/<>", schedule="1:adopt", **ring)
    assert run.trace.states[0][1] == [2, [{"from": 0, "messages": [[0]]}]]
    assert run.trace.states[1][1] == [0, [{"from": 0, "messages": []}]]
    assert [channel["name"] for channel in run.trace.channels] == ["msg"]
    again = selfstab.simulate("flushing", start=run.trace.states[0], schedule="1:adopt", **ring)
    assert again.trace.states == run.trace.states


def test_a_counterexample_is_kept_and_verified():
    result = pickle.loads(pickle.dumps(selfstab.check("flushing", n=3, k=2)))
    assert result.verdict == "fails"
    assert "a message sent to a full queue is lost" in result.scope
    assert "fails" in selfstab.verify(result).claim
    again = selfstab.simulate("flushing", schedule=result, n=3, k=2)
    assert again.trace.states == result.trace.states
