"""Python's values, as the text that the command line would be given for them."""

from __future__ import annotations

import json
import operator
import os
from collections.abc import Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from itertools import islice
from numbers import Real
from typing import Any, SupportsIndex, TypeAlias, TypedDict, cast

from selfstab import _graphs, _native
from selfstab._algorithm import AlgorithmLike, load
from selfstab._progress import Bar

Value: TypeAlias = SupportsIndex | str
Values: TypeAlias = Value | Iterable[Value]
Duration: TypeAlias = float | timedelta | str

MAX_LISTED = 100_000


class Limits(TypedDict, total=False):
    threads: int | None
    memory: int | str | None
    timeout: Duration | None
    progress: bool | None


class OnGraphs(Limits, total=False):
    graph: _graphs.GraphLike | None
    root: Hashable | None
    numbering: str | None


class Watching(OnGraphs, total=False):
    watch: str | Iterable[str] | None


class Reading(TypedDict, total=False):
    atomicity: str


class Communication(Reading, total=False):
    byzantine: SupportsIndex | None


class Running(Watching, Communication, total=False):
    pass


class Method(Watching, Reading, total=False):
    engine: str
    symmetry: bool
    every: bool
    stabilization: str


class Search(Method, Communication, total=False):
    fairness: str
    faults: SupportsIndex | None


class Odds(TypedDict, total=False):
    precision: float | None
    exact: bool
    within: SupportsIndex | None


class LongRuns(TypedDict, total=False):
    lower_bound: bool
    seed: SupportsIndex


class Timing(Search, Odds, LongRuns, total=False):
    pass


class Sweeping(Method, Odds, LongRuns, total=False):
    pass


LIMITS = frozenset(Limits.__annotations__)
OPTIONS = frozenset(Timing.__annotations__) - frozenset(OnGraphs.__annotations__)


def names(keyword: str, given: str | Iterable[str]) -> list[str]:
    """One or more names, from a list or from a text with commas."""
    listed = [it.strip() for it in given.split(",")] if isinstance(given, str) else list(given)
    if not listed:
        raise ValueError(f"{keyword} needs at least one value")
    return listed


def integer(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        raise TypeError(f"{name} takes integers, not {value!r}")
    return operator.index(value)


def count(name: str, value: Any, least: int = 0) -> int:
    if not least <= integer(name, value) < 2**64:
        raise ValueError(f"{name} must be from {least} to 2**64 - 1, not {value}")
    return operator.index(value)


def values_text(name: str, values: Values) -> str:
    if isinstance(values, range) and values and values.step == 1:
        return f"{values.start}..{values.stop - 1}"
    several = isinstance(values, Iterable) and not isinstance(values, str | bytes)
    listed = list(islice(values, MAX_LISTED + 1)) if several else [values]  # type: ignore[arg-type]
    if not 0 < len(listed) <= MAX_LISTED:
        raise ValueError(f"{name} needs from 1 to {MAX_LISTED:,} values")
    return ",".join(it if isinstance(it, str) else str(integer(name, it)) for it in listed)


def state_text(state: str | Iterable[Any]) -> str:
    if isinstance(state, str):
        return state
    return json.dumps(list(state), default=_plain, ensure_ascii=False)


def duration_text(name: str, duration: Duration | None) -> str | None:
    if duration is None or isinstance(duration, str):
        return duration
    if not isinstance(duration, timedelta | Real):
        raise TypeError(f"{name} takes seconds, a timedelta or text, not {duration!r}")
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else float(duration)
    return f"{seconds:.9f}".rstrip("0").rstrip(".")


def native_limits(given: Limits, tick: Any) -> _native.Limits:
    threads, memory = given.get("threads"), given.get("memory")
    return _native.Limits(
        None if threads is None else count("threads", threads, least=1),
        None if memory is None else str(memory),
        duration_text("timeout", given.get("timeout")),
        tick,
    )


@contextmanager
def limited(given: Limits) -> Iterator[_native.Limits]:
    """The limits of one call, with its progress bar for as long as it lasts."""
    if unknown := sorted(given.keys() - LIMITS):
        hint = "parameters other than n, l and k go in params"
        raise TypeError(f"unexpected keyword argument {unknown[0]!r} ({hint})")
    if setting := _native.environment_for_ulimit():
        os.environ.setdefault(*setting)
    bar = Bar(given.get("progress"))
    try:
        yield native_limits(given, bar.update if bar.is_shown else None)
    finally:
        bar.clear()


@contextmanager
def requested(
    algorithm: AlgorithmLike,
    sizes: tuple[Values | None, Values | None, Values | None],
    params: Mapping[str, Values] | None,
    demon: str,
    given: Search,
) -> Iterator[_native.Request]:
    """One question's algorithm, its n, l and k, its other parameters, and its options."""
    named = {name: values for name, values in zip("nlk", sizes, strict=True) if values is not None}
    if twice := sorted(named.keys() & (params or {}).keys()):
        raise TypeError(f"the parameter {twice[0]} is given twice")
    texts = [(name, values_text(name, it)) for name, it in {**named, **(params or {})}.items()]
    read_here = (*OPTIONS, "graph", "root", "numbering")
    rest = {name: value for name, value in given.items() if name not in read_here}
    graphs = _graphs.load(given.get("graph"), given.get("root"), given.get("numbering"))
    with limited(cast(Limits, rest)) as limits:
        options: dict[str, Any] = {name: value for name, value in given.items() if name in OPTIONS}
        for name in ("faults", "byzantine", "within"):
            options[name] = None if options.get(name) is None else count(name, options[name])
        options["seed"] = count("seed", options.get("seed", 0))
        if (watch := options.get("watch")) is not None:
            options["watch"] = [watch] if isinstance(watch, str) else list(watch)
        text = json.dumps({**options, "demon": demon}, default=_plain, allow_nan=False)
        yield _native.Request(load(algorithm), texts, graphs, text, limits)


def _plain(value: Any) -> Any:
    """A number or an array of numpy's, as JSON can hold it."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"{value!r} is no number, name or truth value")
    return value.tolist()
