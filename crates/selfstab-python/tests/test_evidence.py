"""Proofs for every n, and directories of certificates."""

import os
import pickle
import subprocess
import sys

import pytest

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
    assert selfstab.prove("mis").limit["message"].startswith("the question is unsupported (line ")


def test_a_table_writes_a_directory(tmp_path):
    selfstab.table("alg3", n=range(3, 6), l=2, certificate=tmp_path / "cells")
    assert selfstab.verify(tmp_path / "cells").claim.startswith("3 certificates")
    assert selfstab.verify(tmp_path / "cells").complete
    next((tmp_path / "cells").glob("n4*")).unlink()
    assert not selfstab.verify(tmp_path / "cells")


def test_another_algorithms_table_is_replaced_only_by_force(tmp_path):
    selfstab.table("alg3", n=3, l=2, certificate=tmp_path)
    with pytest.raises(FileExistsError, match="alg3"):
        selfstab.table("alg2", n=3, l=2, certificate=tmp_path)
    selfstab.table("alg2", n=3, l=2, certificate=tmp_path, force=True)
    assert "alg3" not in selfstab.verify(tmp_path).claim


@pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limits")
def test_diagrams_are_made_and_checked_under_a_ulimit():
    script = """if True:
        import resource, selfstab
        resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
        assert selfstab.verify(selfstab.check("dijkstra-3", n=6, faults=1))
    """
    environment = {name: text for name, text in os.environ.items() if name != "OXIDD_STACK_SIZE"}
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120, env=environment)
