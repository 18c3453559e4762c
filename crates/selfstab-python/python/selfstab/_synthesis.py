"""Synthesis: rules for the `unknown` lines of a file, or the proof that there are none."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, SupportsIndex, cast

from selfstab import _native
from selfstab._algorithm import AlgorithmLike
from selfstab._arguments import Limits, Search, Values, limited, requested
from selfstab._results import Answer

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Synthesis(Answer):
    """Whether there are rules for the unknowns. If so, `protocol` is the file with those rules.

    It is true if some were found and false if there are none. An undecided one raises ValueError.
    """

    _kind = "synthesis"
    _headline = ("demon", "verdict", "sizes", "min_k", "every_n")

    verdict: Literal["found", "impossible", "undecided"]
    protocol: str | None
    sizes: list[int]
    min_k: int | None
    impossible_k: list[int]
    every_n: bool
    rules: int | None
    worst_time: dict[str, int | None] | None
    checked: list[str]
    scope: str | None
    impossible: list[dict[str, Any]]
    rules_out: str | None
    seed: int
    problem: str

    def _answer(self) -> bool | None:
        return {"found": True, "impossible": False}.get(self.verdict)

    def certificate(self, **limits: Unpack[Limits]) -> str:
        """A JSON document from which `verify` confirms all that is impossible.

        The result does not hold the proofs, so they are searched for again.
        """
        with limited(limits) as native:
            return _native.certificate(self._kind, self._document, native)


def synthesize(
    algorithm: AlgorithmLike,
    *,
    n: Values | None = None,
    l: Values | None = None,
    k: Values | None = None,
    params: Mapping[str, Values] | None = None,
    prove: bool = False,
    seed: SupportsIndex = 0,
    demon: str = "central",
    **search: Unpack[Search],
) -> Synthesis:
    """Finds rules for each `unknown` of a ring or a chain, or proves that there are none.

    The same rules have to serve all the values of n. Of several values of k it finds the least
    that has rules. With `prove=True` it goes on until `prove` accepts them for every n. One `seed`
    gives one protocol. The other keywords are those of `check`.

    >>> colouring = '''
    ... param n, k
    ... ring n
    ... var x in 0..k-1
    ... machine i in 0..n-1 { unknown reads x[i-1], x[i+1] writes x[i] }
    ... legal all(i in 0..n-1: x[i-1] != x[i])
    ... '''
    >>> found = synthesize(colouring, n=range(3, 6), k=range(2, 5))
    >>> found.min_k, found.impossible_k
    (3, [2])
    """
    seeded = cast(Search, {**search, "seed": seed})
    with requested(algorithm, (n, l, k), params, demon, seeded) as request:
        return Synthesis(request.synthesize(prove))
