"""Tables on the standard pools, and on a Dask cluster of two worker processes."""

import json
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest
from distributed import Client, LocalCluster

import selfstab

SWEEP: dict[str, Any] = {"n": range(1, 7), "l": [1, 2], "demon": ["central", "distributed"]}


@pytest.fixture(scope="module")
def client(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Client]:
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            memory_limit="1GiB",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path_factory.mktemp("dask"),
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def wait_until(holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline, "the wait is in vain"
        time.sleep(0.01)


def lines(path: Path) -> list[str]:
    return sorted(path.read_text().splitlines())


class Recording(ThreadPoolExecutor):
    """A pool that notes the n of each job, and whether it was to run alone."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self.jobs: list[tuple[int, bool]] = []

    def submit(self, function: Any, job: str, terms: Any) -> Future[Any]:
        params = dict(json.loads(job)["question"]["family"]["params"])
        self.jobs.append((int(params["n"]), terms.alone))
        return super().submit(function, job, terms)


def test_pools_give_the_local_table_and_results_file(tmp_path: Path) -> None:
    local = selfstab.table("alg3", **SWEEP, results=tmp_path / "local")
    spawning = multiprocessing.get_context("spawn")
    for pool in [ThreadPoolExecutor(3), ProcessPoolExecutor(2, spawning)]:
        path = tmp_path / type(pool).__name__
        with pool:
            assert selfstab.table("alg3", **SWEEP, results=path, executor=pool) == local
        assert lines(path) == lines(tmp_path / "local")


def test_the_largest_cells_start_first_and_stored_ones_never(tmp_path: Path) -> None:
    selfstab.table("alg3", n=5, l=2, results=tmp_path / "results")
    with Recording(1) as pool:
        selfstab.table("alg3", n=[4, 6, 5, 3], l=2, results=tmp_path / "results", executor=pool)
    assert pool.jobs == [(6, False), (4, False), (3, False)]


def test_a_cell_too_large_for_its_share_runs_again_alone() -> None:
    cells: dict[str, Any] = {"n": [3, 6], "l": 2, "k": 18, "measure": "verdict"}
    with Recording(64) as pool:
        table = selfstab.table("alg3", **cells, engine="explicit", memory="32M", executor=pool)
    assert table.complete
    assert pool.jobs == [(6, False), (3, False), (6, True)]


@pytest.mark.parametrize("limit", ["timeout", "cell_timeout"])
def test_time_limits_reach_the_workers(limit: str) -> None:
    with ThreadPoolExecutor(1) as pool:
        table = selfstab.table("alg3", n=[300, 301], l=2, executor=pool, **{limit: 0.1})
    assert [row.status for row in table] == ["undecided", "undecided"]


def test_a_worker_heeds_the_timeout_whatever_its_clock_says(monkeypatch: Any) -> None:
    """The workers are threads, to which both clocks are a day ahead."""

    def skewed(clock: Callable[[], float]) -> Callable[[], float]:
        return lambda: clock() + 86400 * (threading.current_thread() != threading.main_thread())

    clocks = SimpleNamespace(time=skewed(time.time), monotonic=skewed(time.monotonic))
    monkeypatch.setattr(selfstab._executor, "time", clocks)
    with ThreadPoolExecutor(1) as pool:
        assert selfstab.table("alg3", n=[3, 4], l=2, executor=pool, timeout=120).complete
        table = selfstab.table("alg3", n=[300, 301], l=2, executor=pool, timeout=0.2)
    assert [row.limit["kind"] for row in table] == ["timeout", "timeout"]


def test_an_error_in_one_cell_stops_the_others() -> None:
    # n = 300 would take hours, and the pool waits for it as it closes.
    with ThreadPoolExecutor(2) as pool, pytest.raises(ValueError, match="needs k > l"):
        selfstab.table("alg3", n=300, l="2,3", k="3..99999", engine="window", executor=pool)


def test_dask_gives_the_local_table(client: Client) -> None:
    for measure, k in [("min-k", None), ("time", "n+l")]:
        local = selfstab.table("alg3", **SWEEP, k=k, measure=measure)
        assert selfstab.table("alg3", **SWEEP, k=k, measure=measure, executor=client) == local


def test_a_dask_workers_memory_limit_holds(client: Client) -> None:
    table = selfstab.table(
        "alg3", n=8, l=2, k=31, measure="verdict", engine="explicit", executor=client
    )
    assert 2**29 < int(table.rows[0].limit["allowed"]) < 2**30


def test_dask_stops_the_cells_of_a_table_that_was_given_up(client: Client) -> None:
    with pytest.raises(ValueError, match="needs k > l"):
        selfstab.table("alg3", n=300, l="2,3", k="3..99999", engine="window", executor=client)
    wait_until(
        lambda: not any(client.run(lambda dask_worker: len(dask_worker.active_keys)).values())
    )


def test_dask_gives_the_local_table_when_a_worker_is_killed(client: Client, tmp_path: Path) -> None:
    """The test holds the results file's lock, so no cell can finish before the kill."""
    fcntl = pytest.importorskip("fcntl")
    path, workers = tmp_path / "results", client.run(os.getpid)
    victim = min(workers)

    with ThreadPoolExecutor(1) as driver, path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        table = driver.submit(selfstab.table, "alg3", **SWEEP, results=path, executor=client)
        wait_until(lambda: client.run(lambda dask_worker: len(dask_worker.active_keys))[victim])
        os.kill(workers[victim], signal.SIGKILL)
        assert not table.done()
        fcntl.flock(file, fcntl.LOCK_UN)
        assert table.result(timeout=120) == selfstab.table("alg3", **SWEEP)
    assert victim not in client.scheduler_info()["workers"]
    assert selfstab.table("alg3", **SWEEP, results=path, compute=False) == table.result()
