"""Exclusion problems, and the token systems that enforce them (Ordman's paper).

A problem is a dictionary such as {"processes": 4, "excluded": [[0, 2], [1, 3]]}, the path of a
file, or the text of one. So is a system, such as {"types": [{"copies": 2, "demands": [1, 1, 2]}]};
what `minimize` returns is a system too. Searches take the limits that `selfstab` describes.

>>> problem = taxpayer_problem([2, 2])
>>> threshold(problem).threshold
False
>>> check(problem, minimize(problem, objective="types")).enforces
True
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from selfstab import _native
from selfstab._algorithm import Path
from selfstab._arguments import Limits, count, limited
from selfstab._document import Document

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "Result",
    "check",
    "l_exclusion_problem",
    "minimize",
    "philosophers_problem",
    "readers_writers_problem",
    "shared_memory",
    "taxpayer",
    "taxpayer_problem",
    "threshold",
]


class Result(Document):
    """An answer about token systems. docs/case-studies/tokens.md lists its attributes.

    Those of `check`, `threshold` and `shared_memory` are true for a yes and false for a no.
    """

    _headline = (
        *("enforces", "wrongly_admitted", "wrongly_blocked"),
        *("threshold", "separator", "labels"),
        *("objective", "value", "optimal"),
        *("members", "min_types", "min_tokens", "correct"),
    )

    def __init__(self, written: dict[str, str]) -> None:
        super().__init__(written["json"])
        self._written = written

    def render(self, format: str = "text") -> str:
        """The result as "text", "json", "csv", "markdown" or "latex"."""
        if format not in self._written:
            raise ValueError(f"unknown format {format!r}; there are {', '.join(self._written)}")
        return self._written[format]

    def _answer(self) -> bool | None:
        names = ("enforces", "threshold", "correct")
        answers: list[bool | None] = [self._fields[name] for name in names if name in self._fields]
        return answers[0] if answers else super()._answer()

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (self._written,)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def check(
    problem: Mapping[str, Any] | Path,
    system: Mapping[str, Any] | Result | Path,
    **limits: Unpack[Limits],
) -> Result:
    """Decides whether `system` admits exactly the sets of processes that the problem allows.

    If not, `enforces` is false, and `wrongly_admitted` or `wrongly_blocked` has a set at fault.
    """
    with limited(limits) as native:
        return Result(_read(_native.Problem, problem).check(_read(_native.System, system), native))


def threshold(problem: Mapping[str, Any] | Path, **limits: Unpack[Limits]) -> Result:
    """Decides whether a single type of token can enforce the problem.

    If so, `separator` is the least number of tokens, and `labels` has what each process demands.
    If not, `trade` proves that.
    """
    with limited(limits) as native:
        return Result(_read(_native.Problem, problem).threshold(native))


def minimize(
    problem: Mapping[str, Any] | Path, *, objective: str = "types", **limits: Unpack[Limits]
) -> Result:
    """A system with the fewest "types" or "tokens". At a limit it may not be `optimal`."""
    with limited(limits) as native:
        return Result(_read(_native.Problem, problem).minimize(objective, native))


def taxpayer(members: Iterable[int], **limits: Unpack[Limits]) -> Result:
    """The `min_types` and `min_tokens` of the Excluded Taxpayer, for groups of these sizes."""
    with limited(limits) as native:
        return Result(_native.taxpayer(_sizes(members), native))


def shared_memory(
    members: Iterable[int], *, unlock: str = "after-leaving", **limits: Unpack[Limits]
) -> Result:
    """Whether the paper's shared-memory algorithm is `correct`, for groups of these sizes.

    With `unlock="before-leaving"` it checks the other order of the exit protocol.
    """
    with limited(limits) as native:
        return Result(_native.shared_memory(_sizes(members), unlock, native))


def taxpayer_problem(members: Iterable[int]) -> dict[str, Any]:
    """The Excluded Taxpayer: groups of these sizes may not all be represented at once."""
    return _as_dictionary(_native.Problem.taxpayer(_sizes(members)))


def philosophers_problem(philosophers: int) -> dict[str, Any]:
    """The dining philosophers: no two neighbours at a round table may eat at once."""
    return _as_dictionary(_native.Problem.philosophers(count("philosophers", philosophers)))


def readers_writers_problem(readers: int, writers: int) -> dict[str, Any]:
    """Readers and writers: a writer excludes every other process."""
    sizes = count("readers", readers), count("writers", writers)
    return _as_dictionary(_native.Problem.readers_writers(*sizes))


def l_exclusion_problem(n: int, l: int) -> dict[str, Any]:
    """The problem of l-exclusion: at most l of n processes may be active at once."""
    return _as_dictionary(_native.Problem.l_exclusion(count("n", n), count("l", l)))


_Read = TypeVar("_Read", _native.Problem, _native.System)


def _read(kind: type[_Read], given: Mapping[str, Any] | Result | Path) -> _Read:
    if isinstance(given, Result):
        return kind.parse(given.to_json())
    if isinstance(given, Mapping):
        return kind.parse(json.dumps(dict(given), default=_plain))
    if isinstance(given, str) and ("\n" in given or given.lstrip().startswith("{")):
        return kind.parse(given)
    return kind.open(given)


def _plain(value: Any) -> Any:
    """A set, a range or one of NumPy's values, as JSON can hold it."""
    return list(value) if isinstance(value, Iterable) else count("a problem or system", value)


def _sizes(members: Iterable[int]) -> list[int]:
    return [count("members", size) for size in members]


def _as_dictionary(problem: _native.Problem) -> dict[str, Any]:
    fields = json.loads(problem.to_json())
    return {name: fields[name] for name in fields if name not in ("format", "version")}
