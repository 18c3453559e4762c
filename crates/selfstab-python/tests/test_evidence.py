"""Proofs for every n, and directories of certificates."""

import pickle

import selfstab


def test_a_proof_survives_a_pickle_and_is_certified():
    proof = pickle.loads(pickle.dumps(selfstab.prove("ghosh")))
    assert (proof.verdict, proof.from_n, proof.basis) == ("stabilizes", 2, "proof")
    assert "upper bound" in str(proof)
    assert "for every n >= 2" in selfstab.verify(proof).claim


def test_a_refutation_has_the_least_size_and_a_trace():
    refuted = selfstab.prove("dijkstra-k", k=3)
    assert (refuted.verdict, refuted.params["n"], refuted.from_n) == ("fails", 5, None)
    assert refuted.trace.render() == selfstab.check("dijkstra-k", n=5, k=3).trace.render()
    assert selfstab.prove("mis").limit["message"].startswith("line ")


def test_a_table_writes_a_directory(tmp_path):
    selfstab.table("alg3", n=range(3, 6), l=2, certificate=tmp_path / "cells")
    assert selfstab.verify(tmp_path / "cells").claim.startswith("3 certificates")
