"""A name has one meaning: the file's own."""

import pickle
from pathlib import Path

import pytest

import selfstab

ONE_WAY = """param n, k = diameter
let diameter = n - 1
ring n
var S in 0..k-1
machine 0 { S[0] == S[n-1] -> S[0] := (S[0] + 1) mod k }
machine i in 1..n-1 { S[i] != S[i-1] -> S[i] := S[i-1] }
legal count(i in 0..n-1: privileged(i)) == 1
"""


def test_a_default_and_a_conjecture_use_the_files_definitions() -> None:
    result = selfstab.check(ONE_WAY, n=6)
    assert (result.params["k"], result.verdict) == (5, "stabilizes")
    table = selfstab.table(ONE_WAY, n=[4, 5], k="2..n", conjecture="diameter")
    assert "agrees with 2 cells" in str(pickle.loads(pickle.dumps(table)))


def test_a_file_with_a_built_in_name_is_not_passed_over(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    (tmp_path / "dijkstra-k").write_text(ONE_WAY)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="both a built-in algorithm and a file"):
        selfstab.check("dijkstra-k", n=3, k=3)
    assert selfstab.check(Path("dijkstra-k"), n=4).params["k"] == 3
