"""One instance's states and steps, for scripts that ask their own questions."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from selfstab import _native
from selfstab._algorithm import AlgorithmLike
from selfstab._arguments import OnGraphs, Search, Value, requested, state_text

if TYPE_CHECKING:
    from typing_extensions import Unpack

_T = TypeVar("_T")


class Step(NamedTuple):
    """One choice of the demon: its `moves`, as a trace has them, and the `state` they lead to."""

    moves: list[dict[str, Any]]
    state: list[Any]


class Instance:
    """An algorithm with its parameters fixed, under one demon. It evaluates the rules directly.

    A state has an entry for each machine, as in a trace. The limits apply to each call alone.

    >>> ring = Instance("dijkstra-k", n=3, k=3)
    >>> ring.privileged([0, 1, 2]), ring.is_legal([0, 1, 2])
    ([1, 2], False)
    >>> [step.state for step in ring.successors([0, 1, 2])]
    [[0, 0, 2], [0, 1, 1]]
    >>> sum(ring.is_legal(state) for state in ring.states())
    15
    """

    def __init__(
        self,
        algorithm: AlgorithmLike,
        *,
        n: Value | None = None,
        l: Value | None = None,
        k: Value | None = None,
        params: Mapping[str, Value] | None = None,
        demon: str = "central",
        **limits: Unpack[OnGraphs],
    ) -> None:
        quiet = cast(Search, {**limits, "progress": False})
        with requested(algorithm, (n, l, k), params, demon, quiet) as request:
            self._request = request
        self._native = _native.Instance(self._request.afresh())

    @property
    def machines(self) -> int:
        """How many machines there are."""
        return self._native.machines()

    def states(self) -> Iterator[list[Any]]:
        """Every state that `assume` allows. They are made as they are asked for.

        The timeout holds for the whole listing, from this call on.
        """
        return map(json.loads, _native.States(self._request.afresh()))

    def privileged(self, state: str | Iterable[Any]) -> list[int]:
        """The machines that can move in `state`, in rising order."""
        return self._native.privileged(state_text(state))

    def is_legal(self, state: str | Iterable[Any]) -> bool:
        """Whether `state` is legal. Under `legal always` this follows every run from it."""
        return self._ask(_native.Instance.is_legal, state)

    def successors(self, state: str | Iterable[Any]) -> list[Step]:
        """Every step that the demon can take from `state`. Two may lead to the same state."""
        steps = self._ask(_native.Instance.successors, state)
        return [Step([_move(*it) for it in moves], json.loads(after)) for moves, after in steps]

    def _ask(
        self, question: Callable[[_native.Instance, str], _T], state: str | Iterable[Any]
    ) -> _T:
        try:
            return question(self._native, state_text(state))
        finally:
            # An exception from a signal handler cancels the limits for good.
            if self._native.is_cancelled():
                self._native = _native.Instance(self._request.afresh())


def _move(machine: int, rule: int, label: str | None) -> dict[str, Any]:
    return {"machine": machine, "rule": rule, **({} if label is None else {"label": label})}
