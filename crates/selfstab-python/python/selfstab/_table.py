"""Tables, computed here or on an executor."""

from __future__ import annotations

import time
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, cast

from selfstab import _native
from selfstab._algorithm import AlgorithmLike, Path
from selfstab._arguments import (
    Duration,
    Search,
    Sweeping,
    Values,
    count,
    duration_text,
    names,
    requested,
    values_text,
)
from selfstab._executor import Executor, distribute
from selfstab._results import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack


def table(
    algorithm: AlgorithmLike,
    *,
    n: Values | None = None,
    l: Values | None = None,
    k: Values | None = None,
    params: Mapping[str, Values] | None = None,
    demon: str | Iterable[str] = "central",
    fairness: str | Iterable[str] = "none",
    faults: Values | None = None,
    byzantine: Values | None = None,
    measure: str | Iterable[str] | None = None,
    least: str | None = None,
    by: str | Iterable[str] | None = None,
    conjecture: str | None = None,
    guess: bool = False,
    pivot: str | None = None,
    columns: str | Iterable[str] | None = None,
    title: str | None = None,
    log: bool = False,
    log_x: bool = False,
    results: Path | None = None,
    certificate: Path | None = None,
    force: bool = False,
    compute: bool = True,
    shard: tuple[int, int] | None = None,
    cell_timeout: Duration | None = None,
    executor: Executor | None = None,
    **search: Unpack[Sweeping],
) -> Table:
    """Measures every combination of the parameters, demons and fairnesses that `require` allows.

    faults        bounds on the faults, which are swept like a parameter
    byzantine     bounds on the Byzantine machines, likewise
    measure       "min-k", "verdict", "witness", "time", or some of the measures of `time`;
                  by default "min-k", or "verdict" if there is no k to minimize
    least         the parameter to minimize instead of k
    by            "edges", "diameter" or "max_degree", to give many graphs a row for each value
    conjecture    a formula or a condition to compare each cell with, such as "(n-2)*l + 1"
    guess         True to look for a formula in n, which the table's `guesses` then have
    pivot         a parameter, "demon" or "fairness", with a column for each of its values
    columns       the only columns to show, named as in CSV
    title         the title of the table's picture, which `to_svg` and `to_tikz` draw
    log, log_x    True for a logarithmic vertical axis, and for such a horizontal one
    results       a file that keeps finished work, which a later call skips
    certificate   a directory that gets a certificate for each cell, and that `verify` takes
    force         True to let those replace a table of other rules, or files of another kind
    compute       False to show only what the results file holds
    shard         (2, 8) for the second of eight parts of the table
    cell_timeout  leaves a cell undecided after this long
    executor      a Dask client or a `concurrent.futures` executor to compute the cells on;
                  `threads` and `memory` then hold for each Dask worker, or for the whole pool

    The other keywords are those of `time`. An exception that ends the work, KeyboardInterrupt
    too, has what was finished as its attribute `table`.

    >>> [row.min_k for row in table("alg3", n=5, l=2, demon=["central", "distributed"]).rows]
    [13, 15]
    """
    settings = {
        "measures": [] if measure is None else names("measure", measure),
        "demons": names("demon", demon),
        "fairnesses": names("fairness", fairness),
        "faults": None if faults is None else values_text("faults", faults),
        "byzantine": None if byzantine is None else values_text("byzantine", byzantine),
        "by": [] if by is None else names("by", by),
        "guess": guess,
        "pivot": pivot,
        "columns": [] if columns is None else names("columns", columns),
        "title": title,
        "log": log,
        "log_x": log_x,
        "least": least,
        "conjecture": None if conjecture is None else str(conjecture),
        "results": results,
        "force": force,
        "compute": compute,
        "shard": None if shard is None else tuple(count("shard", it) for it in shard),
        "cell_timeout": duration_text("cell_timeout", cell_timeout),
    }
    with requested(algorithm, (n, l, k), params, "central", cast(Search, search)) as request:
        started = time.monotonic()
        plan = _native.Plan(request, settings)
        for warning in plan.warnings():
            warnings.warn(warning, RuntimeWarning, stacklevel=2)
        if certificate is not None:
            plan.check_directory(certificate)
        try:
            if executor is None:
                plan.run()
            else:
                distribute(plan, executor, search, started)
            if certificate is not None:
                plan.certify(certificate)
        except BaseException as error:
            error.table = Table(plan.table())  # type: ignore[attr-defined]
            raise
    return Table(plan.table())
