"""Results that cannot mislead a script, and executors that lose nothing."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import selfstab
from selfstab import _executor, tokens


def test_a_data_frame_has_booleans_and_lists() -> None:
    result = selfstab.check("alg3", n=5, l=2, k=12)
    for frame in [result.to_pandas(), result.trace.to_pandas()]:
        assert str(frame["legal"].dtype) == "boolean"
        assert list(frame["privileged"]) == result.trace.privileged
    table = selfstab.table("alg3", n=[3, 4], l=1, every=True, conjecture="7").to_pandas()
    assert (list(table["agrees"]), table["failing"][0]) == ([False, True], [3])
    assert list(tokens.shared_memory([1, 1]).to_pandas()["holds"]) == [True, True, True, False]
    assert len(tokens.taxpayer([2, 2]).to_pandas()) == 3


def test_a_table_takes_measures_fairnesses_and_a_layout() -> None:
    table = selfstab.table(
        "matching",
        n=range(3, 8),
        measure="moves",
        fairness=["none", "weak"],
        guess=True,
        pivot="fairness",
    )
    assert [it["formula"] for it in table.guesses] == ["3*n - 4"] * 2
    assert list(table.to_pandas()["weak"]) == [5, 8, 11, 14, 17]
    assert table.rows[0].rounds is None


def test_a_pool_that_is_given_up_leaves_no_file(tmp_path, monkeypatch) -> None:
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with ThreadPoolExecutor(2) as pool, pytest.raises(ValueError, match="needs k > l"):
        selfstab.table("alg3", n=300, l="2,3", k="3..99999", engine="window", executor=pool)
    assert not list(tmp_path.iterdir())


def test_a_cell_goes_on_from_its_saved_values_when_workers_die(tmp_path, monkeypatch) -> None:
    path = tmp_path / "results"

    def dying(job: str, terms: object) -> str:
        """Saves one more value and dies, until seven are saved. For n = 5 it only dies."""
        saved = len(Path(path).read_text().splitlines())
        if '["n","5"]' in job.replace(" ", ""):
            os._exit(1)
        if saved < 7:
            scratch = path.with_name("whole")
            selfstab.table("alg3", n=4, l=2, k="3..20", results=scratch)
            with path.open("a") as file:
                file.write(scratch.read_text().splitlines(keepends=True)[saved])
            os._exit(1)
        return selfstab._executor.run_job(job, terms)

    monkeypatch.setattr(_executor, "run_job", dying)
    settings = {"dashboard": False, "dashboard_address": "127.0.0.1:0", "allowed_failures": 0}
    with (
        LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=settings,
            local_directory=tmp_path,
        ) as cluster,
        Client(cluster) as client,
    ):
        resumed = selfstab.table("alg3", n=4, l=2, k="3..20", results=path, executor=client)
        lost = selfstab.table("alg3", n=5, l=2, results=path, executor=client)
    assert resumed.rows[0].min_k == 9
    assert len(path.read_text().splitlines()) == 7 + 1, "a line for each k, and one for the cell"
    assert (lost.complete, lost.rows[0].status) == (False, "undecided")


def test_the_fine_print_is_in_repr_and_in_pandas():
    never_asked = Path(__file__).parents[3] / "tests/data/faults/never-asked.stab"
    result = selfstab.check(never_asked)
    for shown in (result, selfstab.verify(result.certificate())):
        assert shown.checked == ["convergence", "closure", "leads-to"]
        assert all(word in repr(shown) for word in ("leads-to", "`start`", "never-triggered"))
        row = shown.to_pandas().iloc[0]
        assert (row["scope"], row["warnings"]) == (result.scope, "never-triggered")
    assert "larger_failing=[3]" in repr(selfstab.min_k("alg3", n=3, l=1))
