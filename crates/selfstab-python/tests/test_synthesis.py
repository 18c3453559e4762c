"""Synthesis from Python."""

import pickle
from pathlib import Path

import pytest

import selfstab

RING = Path(__file__).parents[3] / "benches/synthesis/token-ring.stab"


def test_the_least_k_has_a_protocol_and_those_below_it_a_certificate() -> None:
    result = selfstab.synthesize(RING, n=range(2, 6), k=range(2, 6), seed=1)
    assert result
    assert (result.min_k, result.impossible_k, result.sizes) == (4, [2, 3], [2, 3, 4, 5])
    assert result.protocol is not None
    assert selfstab.check(result.protocol, n=5, k=4)
    assert selfstab.verify(pickle.loads(pickle.dumps(result)).certificate())
    assert "verdict='found'" in repr(result)


def test_impossible_is_false_and_other_functions_refuse_an_unknown() -> None:
    assert not selfstab.synthesize(RING, n=2, k=3, prove=True)
    with pytest.raises(ValueError, match="unknown"):
        selfstab.check(RING, n=3, k=3)
