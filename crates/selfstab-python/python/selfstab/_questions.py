"""The questions about one instance, or about the instances that differ in one parameter."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from os.path import abspath
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from selfstab import _native
from selfstab._algorithm import AlgorithmLike, Path
from selfstab._arguments import (
    Limits,
    Running,
    Search,
    Timing,
    Value,
    Values,
    count,
    limited,
    names,
    native_limits,
    requested,
    state_text,
)
from selfstab._document import Document
from selfstab._results import Check, MinK, Proof, Simulation, Time, Verification

if TYPE_CHECKING:
    from typing_extensions import Unpack

Recorded: TypeAlias = Document | PathLike[str] | Mapping[str, Any]


def check(
    algorithm: AlgorithmLike,
    *,
    n: Value | None = None,
    l: Value | None = None,
    k: Value | None = None,
    params: Mapping[str, Value] | None = None,
    demon: str = "central",
    **search: Unpack[Search],
) -> Check:
    """Decides whether one instance stabilizes, from every state and under every schedule.

    demon     "central", "distributed", "synchronous", "locally-central" or "random"
    fairness  "none" (the default), "weak", "strong" or "gouda"
    faults    F to start only at most F machines away from a legal state
    stabilization
              "strong" (the default), "weak" or "pseudo"
    atomicity "composite" (the default), or "read-write" to let rules read copies that may be stale
    byzantine F to let at most F machines follow no rules, and show each neighbour what they like
    engine    "auto" (the default), "explicit", "symbolic", "bfs" or "window"
    symmetry  False to search every state, and not one of each orbit
    graph     for a `graph` file: what `--graph` takes, a networkx graph, or a list of those
    root      the node that is machine 0
    numbering "given" to take the graph as it comes, or "every" for all its roots or numberings;
              the default is every one that the graph leaves open, as a networkx graph always does
    every     True to decide every graph of a class, and count those that fail
    watch     an expression, or several, whose values the trace has as `watched`

    >>> check("alg3", n=5, l=2, k=12)
    <Check alg3 n=5 l=2 k=12 demon='central' verdict='fails' violation='cycle'>
    """
    with requested(algorithm, (n, l, k), params, demon, search) as request:
        return Check(request.answer("check"))


def prove(
    algorithm: AlgorithmLike,
    *,
    l: Value | None = None,
    k: Value | None = None,
    params: Mapping[str, Value] | None = None,
    demon: str = "central",
    **search: Unpack[Search],
) -> Proof:
    """Decides whether a ring or a chain stabilizes for every n that `require` allows.

    It gives the least n that fails, if one is found. An undecided result has the reason as its
    `limit`, and `checked_to`. The keywords are those of `check`.

    >>> prove("colouring").from_n
    2
    """
    with requested(algorithm, (None, l, k), params, demon, search) as request:
        return Proof(request.answer("prove"))


def min_k(
    algorithm: AlgorithmLike,
    *,
    n: Values | None = None,
    l: Values | None = None,
    k: Values | None = None,
    params: Mapping[str, Values] | None = None,
    least: str = "k",
    demon: str = "central",
    **search: Unpack[Search],
) -> MinK:
    """Finds the least k that stabilizes, or the least value of the parameter `least`.

    It decides every value given for that parameter up to its answer, and then larger ones for as
    much work again. For "alg2" and "alg3", k may be left out, and is then every k > l. With
    `every=True` it decides all values, and finds `holds_from`. The other keywords are those of
    `check`.

    >>> min_k("alg3", n=7, l=2).min_k
    24
    """
    with requested(algorithm, (n, l, k), params, demon, search) as request:
        return MinK(request.answer("min-k", least))


def time(
    algorithm: AlgorithmLike,
    *,
    n: Value | None = None,
    l: Value | None = None,
    k: Value | None = None,
    params: Mapping[str, Value] | None = None,
    measure: str | Iterable[str] | None = None,
    demon: str = "central",
    **search: Unpack[Timing],
) -> Time:
    """Finds the worst time to a legal state by each `measure`, with a run that takes it.

    The measures are "steps", "moves" and "rounds" by default, and "movers" may be asked for too.
    An instance that fails has its violation instead. For an algorithm that tosses coins, the
    result has expected steps and moves, and these keywords apply:

    precision  the relative width of their intervals; by default 1e-6
    exact      True to find the fractions too
    within     T to find the least chance of being legal within T steps

    With `lower_bound=True` it decides nothing, and searches for long runs from `seed` until the
    `timeout`, which is by default 10 s. `at_least` has their times, as it has at any limit.
    The other keywords are those of `check`.

    >>> time("herman", n=7, demon="synchronous", exact=True).expected_steps["exact"]
    '48/7'

    >>> time("alg2", n=5, l=2, k=7).steps
    34
    """
    with requested(algorithm, (n, l, k), params, demon, search) as request:
        return Time(request.answer("time", *([] if measure is None else names("measure", measure))))


def witness(
    algorithm: AlgorithmLike,
    *,
    n: Value,
    l: Value,
    k: Value | None = None,
    demon: str = "central",
    **search: Unpack[Search],
) -> Check:
    """Constructs a cycle of "alg2" or "alg3" for this k, or else for as large a k as it can.

    >>> witness("alg3", n=5, l=2).params["k"]
    12
    """
    with requested(algorithm, (n, l, k), None, demon, search) as request:
        return Check(request.answer("witness"))


def simulate(
    algorithm: AlgorithmLike,
    *,
    n: Value | None = None,
    l: Value | None = None,
    k: Value | None = None,
    params: Mapping[str, Value] | None = None,
    demon: str = "central",
    start: Recorded | str | Iterable[Any] | None = None,
    schedule: Recorded | str | Iterable[Any] | None = None,
    faults: Value | Iterable[Value] = (),
    steps: int | None = None,
    seed: int = 0,
    **limits: Unpack[Running],
) -> Simulation:
    """Runs an instance once. By default the start and the moves are random, until it is legal.

    start     a state, as in a trace; or a trace, a result or a JSON file, for its first state
    schedule  for each step a machine, or a list of them; "3:1" is machine 3 by its rule 1, and
              "3:keep" by that label; or a trace, a result or a JSON file, to replay that run
    faults    20 corrupts a random machine in step 20, "20:3" machine 3, "20:3=5" to the value 5
    steps     how many steps to take, through legal states too
    seed      the seed of every random choice

    >>> simulate("alg2", n=3, l=1, k=3, start=[0, 1, 2], schedule=[2, 1]).trace.states
    [[0, 1, 2], [0, 1, 1], [0, 0, 1]]
    """
    first = None if start is None else _run_text(start, state_text)
    moves = None if schedule is None else _run_text(schedule, _steps_text)
    length = None if steps is None else count("steps", steps)
    with requested(algorithm, (n, l, k), params, demon, cast(Search, limits)) as request:
        document = request.simulate(first, moves, _texts(faults), length, count("seed", seed))
    return Simulation(document)


def export(
    algorithm: AlgorithmLike,
    *,
    to: str,
    n: Value | None = None,
    l: Value | None = None,
    k: Value | None = None,
    params: Mapping[str, Value] | None = None,
    demon: str = "central",
    **search: Unpack[Search],
) -> str:
    """Writes an instance for another tool: `to` is "promela", "smv", "prism" or "dot".

    >>> "MODULE main" in export("alg2", n=3, l=1, k=2, to="smv")
    True
    """
    with requested(algorithm, (n, l, k), params, demon, search) as request:
        return request.export(to)


def verify(certificate: Check | MinK | Path, **limits: Unpack[Limits]) -> Verification:
    """Checks a certificate from the rules in it, with none of the engines' code.

    It takes a certificate's JSON, the path of its file, or a result to make one for.

    >>> verify(check("alg3", n=5, l=2, k=13)).valid
    True
    """
    if isinstance(certificate, Check | MinK):
        started, seconds = monotonic(), native_limits(limits, None).seconds
        certificate = certificate.certificate(**limits)
        if seconds is not None:
            limits["timeout"] = max(seconds - (monotonic() - started), 1e-9)
    with limited(limits) as native:
        if isinstance(certificate, str) and certificate.lstrip("\ufeff \t\r\n").startswith("{"):
            return Verification(_native.verify(certificate, native))
        return Verification(_native.verify_file(certificate, native))


def _run_text(
    given: Recorded | str | Iterable[Any], of_list: Callable[[Iterable[Any]], str]
) -> str:
    """A start or a schedule, as the command line would be given it."""
    if isinstance(given, Document):
        return given.to_json()
    if isinstance(given, PathLike):
        return abspath(given)
    if isinstance(given, Mapping):
        return json.dumps(given)
    return given if isinstance(given, str) else of_list(given)


def _steps_text(schedule: Iterable[Any]) -> str:
    steps = list(schedule)
    if any(isinstance(step, list) and step and isinstance(step[0], Mapping) for step in steps):
        return json.dumps(steps)
    return ",".join("+".join(_texts(step)) for step in steps)


def _texts(one_or_more: Value | Iterable[Value]) -> list[str]:
    if isinstance(one_or_more, Iterable) and not isinstance(one_or_more, str):
        return [str(it) for it in one_or_more]
    return [str(one_or_more)]
