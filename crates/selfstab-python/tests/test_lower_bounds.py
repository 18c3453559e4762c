"""A search for long runs gives bounds, and neither a verdict nor a time."""

import pickle

import pytest

import selfstab


def test_a_bound_has_its_run() -> None:
    found = selfstab.time("dijkstra-k", n=4, k=4, measure="steps", lower_bound=True, timeout=1)
    found = pickle.loads(pickle.dumps(found))
    assert (found.verdict, found.steps, found.at_least) == ("undecided", None, {"steps": 13})
    assert len(found.runs["steps"].states) == 14
    assert selfstab.time("dijkstra-k", n=4, k=4).at_least is None


def test_a_table_takes_the_same_keywords() -> None:
    table = selfstab.table(
        "dijkstra-k", n=4, k=4, measure="steps", lower_bound=True, seed=3, cell_timeout=1
    )
    assert "at least 13" in str(table)
    with pytest.raises(ValueError, match="goes with a time"):
        selfstab.table("dijkstra-k", n=4, k=4, measure="verdict", lower_bound=True)
