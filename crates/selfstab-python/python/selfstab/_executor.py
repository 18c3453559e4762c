"""Hands a table's cells to a Dask client or a `concurrent.futures` executor.

Jobs first run side by side, each with an equal share of its worker's threads and memory. Those
that find their share too small then run again, one at a time on a worker, with all of it.

The clocks of two computers need not agree, so workers are told how much time is left, never when it
ends. A job that waits in a queue can thus outlast the deadline, and is then given up.
"""

from __future__ import annotations

import math
import os
import queue
import sys
import tempfile
import threading
import time
import uuid
from concurrent.futures import CancelledError
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

from selfstab import _native
from selfstab._arguments import Limits, native_limits
from selfstab._progress import Bar

TICK_SECONDS = 0.1

# How long past the deadline a worker's reply is waited for.
GRACE_SECONDS = 2.0

# Dask pauses a worker at 80% of its memory limit, and the worker needs some for itself.
DASK_MEMORY_SHARE = 0.6

# Held by the job that has a whole Dask worker.
_whole_worker = threading.Lock()


class Executor(Protocol):
    def submit(self, function: Any, /, *args: Any, **kwargs: Any) -> Any: ...


@dataclass(frozen=True)
class Terms:
    """What a worker is told with each job."""

    threads: int | None
    memory: int | None
    # The time that was left when the job was submitted.
    seconds: float | None
    pool_size: int
    # A path that comes into being if the table is given up, since a running future cannot be
    # cancelled. Dask's workers, which may not see it, are told by their scheduler.
    stop_signal: str
    alone: bool = False


def distribute(plan: _native.Plan, executor: Executor, limits: Limits, started: float) -> None:
    """Computes the plan's pending cells on `executor`. The timeout counts from `started`."""
    if not callable(getattr(executor, "submit", None)):
        raise TypeError(f"executor takes a Dask client or a futures executor, not {executor!r}")
    parsed = native_limits(limits, None)
    deadline = None if parsed.seconds is None else started + parsed.seconds
    terms = Terms(
        threads=limits.get("threads"),
        memory=parsed.memory,
        seconds=None,
        # The standard pools tell their size in no other way.
        pool_size=getattr(executor, "_max_workers", None) or os.cpu_count() or 1,
        stop_signal=os.path.join(tempfile.gettempdir(), f"selfstab-stop-{uuid.uuid4().hex}"),
    )
    bar = Bar(limits.get("progress"))
    try:
        _gather(plan, executor, plan.jobs(only_starved=False), terms, deadline, bar)
        starved = plan.jobs(only_starved=True)
        for jobs in [starved] if _is_dask(executor) else [[job] for job in starved]:
            _gather(plan, executor, jobs, replace(terms, alone=True), deadline, bar)
    except _OutOfTime:
        pass
    finally:
        bar.clear()


class _OutOfTime(Exception):
    """The deadline has passed, and some jobs have not come back."""


def _gather(
    plan: _native.Plan,
    executor: Executor,
    jobs: list[str],
    terms: Terms,
    deadline: float | None,
    bar: Bar,
) -> None:
    """Submits `jobs` in their order, and passes each reply to the plan as it comes."""
    waiting: dict[Any, str] = {}
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def submit(job: str, rank: int) -> None:
        hints = {"priority": -rank, "pure": False} if _is_dask(executor) else {}
        timed = replace(terms, seconds=None if deadline is None else deadline - time.monotonic())
        waiting[future := executor.submit(run_job, job, timed, **hints)] = job
        future.add_done_callback(finished.put)

    try:
        for rank, job in enumerate(jobs):
            submit(job, rank)
        while waiting:
            bar.update("cells", len(jobs) - len(waiting), len(jobs))
            try:
                future = finished.get(timeout=TICK_SECONDS)
            except queue.Empty:
                if deadline is not None and time.monotonic() > deadline + GRACE_SECONDS:
                    raise _OutOfTime from None
                continue
            if not _was_killed(executor, future):
                plan.accept(future.result())
            elif resumed := plan.resume(waiting[future]):
                submit(resumed, 0)
            del waiting[future]
    except BaseException:
        _give_up(plan, executor, set(waiting), terms)
        raise


def _give_up(plan: _native.Plan, executor: Any, futures: set[Any], terms: Terms) -> None:
    """Keeps the replies that have come, and stops the other jobs."""
    for future in futures:
        with suppress(Exception):
            if future.done():
                plan.accept(future.result(timeout=TICK_SECONDS))
    if _is_dask(executor):
        with suppress(Exception):
            executor.cancel(list(futures))
    elif running := [future for future in futures if not (future.cancel() or future.done())]:
        signal = Path(terms.stop_signal)

        def remove_after_the_last(_future: object) -> None:
            if all(future.done() for future in running):
                signal.unlink(missing_ok=True)

        with suppress(OSError):
            signal.touch()
        for future in running:
            future.add_done_callback(remove_after_the_last)


def _was_killed(executor: object, future: Any) -> bool:
    """Whether Dask has given up on a job, because several workers died while they had it."""
    if not _is_dask(executor) or future.cancelled():
        return False
    return isinstance(future.exception(), sys.modules["distributed"].KilledWorker)


def _is_dask(executor: object) -> bool:
    dask = sys.modules.get("distributed")
    return dask is not None and isinstance(executor, dask.Client)


def _dask_worker() -> Any:
    """The Dask worker whose task this thread is running, if it is running one."""
    dask = sys.modules.get("distributed")
    with suppress(ValueError):
        return dask and dask.get_worker()
    return None


@lru_cache(maxsize=64)
def _known_deadlines(_stop_signal: str) -> list[float]:
    """The soonest end of a table's time that this process has worked out, by its own clock."""
    return [math.inf]


def _seconds_left(terms: Terms) -> float | None:
    """Each job gives a bound, which is too late by as long as the job has waited."""
    if terms.seconds is None:
        return None
    known, now = _known_deadlines(terms.stop_signal), time.monotonic()
    known[0] = min(known[0], now + terms.seconds)
    return max(known[0] - now, 1e-9)


def run_job(job: str, terms: Terms) -> str:
    """Computes one cell on a worker, within its share of that worker's threads and memory."""
    threads, memory, sharers = terms.threads, terms.memory, terms.pool_size
    task = None
    if worker := _dask_worker():
        task = worker.state.tasks.get(worker.get_current_task())
        sharers = worker.state.nthreads
        threads = min(threads or sharers, sharers)
        if own := worker.memory_manager.memory_limit:
            memory = min(memory or own, int(own * DASK_MEMORY_SHARE))

    def stop_if_given_up(*_progress: object) -> None:
        if os.path.exists(terms.stop_signal) or (task and task.state == "cancelled"):
            raise CancelledError

    with _whole_worker if terms.alone else nullcontext():
        stop_if_given_up()
        left = _seconds_left(terms)
        limits = native_limits(
            {"threads": threads, "memory": memory, "timeout": left}, stop_if_given_up
        )
        return _native.run_job(job, limits, 1 if terms.alone else sharers)
