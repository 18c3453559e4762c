"""The results of questions about algorithms. docs/reference/json.md describes their fields."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, cast

from selfstab import _native
from selfstab._algorithm import AlgorithmLike
from selfstab._arguments import Limits, Search, Values, limited, requested
from selfstab._document import Document, lists_of_trace, notebook_html

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Trace(Document):
    """A run: `states` has an entry for each state, and `moves` one for each step between them.

    A cycle's last state is its first with `shift` added to the `shifted` variables. If some steps
    lead up to the cycle, it begins at state `cycle_from`. Under a bound on the faults, state 0 is
    the legal state `origin` with the machines `corrupted` changed. The machines in `byzantine`
    have None for their variables, and a move that reads one has what it was `shown`. For each of
    the `channels`, a machine has a list of its queues, each with the sender `from` and the
    `messages`.
    """

    variables: list[str]
    states: list[list[Any]]
    moves: list[list[dict[str, Any]]]
    origin: list[Any] | None
    corrupted: list[int] | None
    outcomes: list[list[int]] | None
    cycle_from: int | None
    shift: int | None
    drift: int | None
    shifted: list[str]
    byzantine: list[int] | None
    copies: list[dict[str, Any]] | None
    channels: list[dict[str, Any]] | None
    privileged: list[list[int]]
    surely_privileged: list[list[int]] | None
    legal: list[bool]
    round_ends: list[int]
    watched: dict[str, list[Any]] | None

    def __init__(self, result: Document, unit: str | None = None) -> None:
        self._result, self._unit = result, unit

    @property
    def steps(self) -> int:
        """How many steps it takes."""
        return len(self.moves)

    def to_json(self) -> str:
        """The trace, as it stands in its result's document."""
        return json.dumps(self._fields)

    def render(self, format: str = "text") -> str:
        """The trace as "text", "json", "csv", "markdown" or "latex", with a row for each state."""
        return _native.trace(self._result._kind, self._result._document, self._unit, format)

    def to_svg(self) -> str:
        """The run drawn on its graph, or for a ring or a chain as a space-time diagram."""
        return self.render("svg")

    def to_tikz(self) -> str:
        """The run drawn on its graph, ring or chain, for a paper."""
        return self.render("tikz")

    _repr_svg_ = to_svg

    @cached_property
    def _fields(self) -> dict[str, Any]:
        whole = self._result._fields
        fields: dict[str, Any] = whole["trace"] if self._unit is None else whole["runs"][self._unit]
        return fields

    def _lists(self) -> dict[str, list[Any]]:
        return lists_of_trace(self._fields)

    def __bool__(self) -> bool:
        """A trace is part of a result, and `if result.trace` asks whether there is one."""
        return True

    def __reduce__(self) -> tuple[Any, ...]:
        return Trace, (self._result, self._unit)

    def __repr__(self) -> str:
        closing = "" if self.shift is None else f" shift={self.shift}"
        return f"<Trace machines={len(self.states[0])} steps={self.steps}{closing}>"


class Answer(Document):
    """A result about one algorithm, under one demon and fairness."""

    algorithm: str
    params: dict[str, int]
    demon: str
    fairness: str
    stabilization: Literal["weak", "pseudo"] | None
    faults: int | None
    atomicity: Literal["read-write"] | None
    byzantine: int | None
    limit: dict[str, str] | None
    graph_name: str | None
    read: dict[str, Any] | None
    numbering: str | None
    graph: dict[str, Any] | None
    graphs: dict[str, Any] | None
    by: dict[str, int] | None
    each_graph: dict[str, Any] | None


class Check(Answer):
    """Whether an instance stabilizes. One that fails has a `violation`, and a `trace` of it.

    It is true if it stabilizes and false if it fails. An undecided one raises ValueError if asked.
    """

    _kind = "check"
    _headline: ClassVar[tuple[str, ...]] = ("demon", "verdict", "surely", "violation")

    verdict: Literal["stabilizes", "fails", "undecided"]
    basis: Literal["search", "lemma", "construction", "proof"] | None
    violation: str | None
    engine: str
    symmetry: bool
    scope: str | None
    protocol: str
    allowed_states: str | None
    legal_states: str | None
    terminal_legal_states: str | None
    legal_runs_can_end: bool | None
    reached_states: str | None
    reached_values: dict[str, list[int]] | None
    automorphisms: str | None
    checked: list[str] | None
    surely: bool | None
    unanswered: dict[str, Any] | None
    broken: dict[str, Any] | None
    warnings: list[dict[str, str]]

    def _answer(self) -> bool | None:
        return {"stabilizes": True, "fails": False}.get(self.verdict)

    @property
    def trace(self) -> Trace | None:
        """The run that shows the violation."""
        return Trace(self) if self._fields["trace"] else None

    def certificate(self, **limits: Unpack[Limits]) -> str:
        """A JSON document from which `verify` confirms this result."""
        with limited(limits) as native:
            return _native.certificate(self._kind, self._document, native)

    def _repr_html_(self) -> str:
        return notebook_html(repr(self), self.trace.to_svg() if self.trace else None)


class Proof(Check):
    """Whether every size stabilizes. If not, it has the fields of the least failing `Check`."""

    _kind = "proof"
    _headline = ("demon", "verdict", "from_n", "violation", "checked_to")

    from_n: int | None
    moves_degree: int | None
    moves_from_n: int | None
    checked_to: int | None
    line: int | None


class Time(Check):
    """A verdict, and for an instance that stabilizes its worst `steps`, `moves` and `rounds`."""

    _kind = "time"
    _headline = (
        *Check._headline,
        "steps",
        "moves",
        "rounds",
        "movers",
        "at_least",
        "expected_steps",
    )

    steps: int | Literal["unbounded"] | None
    moves: int | Literal["unbounded"] | None
    rounds: int | Literal["unbounded"] | None
    movers: int | None
    at_least: dict[str, int] | None
    expected_steps: dict[str, Any] | Literal["unbounded"] | None
    expected_moves: dict[str, Any] | Literal["unbounded"] | None
    within: int | None
    probability_within: dict[str, Any] | None
    worst_starts: dict[str, dict[str, Any] | None] | None
    worst_graphs: dict[str, dict[str, Any] | None] | None

    def _repr_html_(self) -> str:
        shown = next((it for it in (self.trace, *self.runs.values()) if it), None)
        return notebook_html(repr(self), shown.to_svg() if shown else None)

    @property
    def runs(self) -> dict[str, Trace | None]:
        """For each measure, such as "steps": a run that takes the worst time, or `at_least`."""
        runs = self._fields["runs"]
        return {unit: Trace(self, unit) if run else None for unit, run in runs.items()}


class MinK(Answer):
    """The least k that stabilizes, or the least value of the parameter that `least` names.

    `min_k` is None unless `status` is "exact"; `at_least` and `at_most` say what is proved of it.
    Every value from `stable_from` on stabilizes. `paper` has the 1993 report's bounds.
    """

    _kind = "min-k"
    _headline = ("demon", "status", "min_k", "stable_from")
    _instead = "`.status` or `.min_k`"

    least: str
    status: Literal["exact", "none-in-range", "undecided", "skipped"]
    min_k: int | None
    stable_from: int | None
    at_least: int | None
    at_most: int | None
    searched: list[list[int | None]]
    failing_k: list[int]
    paper: dict[str, int] | None
    skipped: str | None
    scope: str | None
    at_lower_end: bool | None
    holds_from: int | None
    decided_to: int | None
    checked: list[str] | None
    legal_runs_can_end: bool | None
    warnings: list[dict[str, str]] | None

    def _lists(self) -> dict[str, list[Any]]:
        return {"failing": [self.failing_k]}

    def certificate(
        self,
        algorithm: AlgorithmLike | None = None,
        params: Mapping[str, Values] | None = None,
        **limits: Unpack[Limits],
    ) -> str:
        """A JSON document from which `verify` confirms this result. It searches again.

        It needs the `algorithm` if that was given as text, and in `params` any parameters that
        were given as formulas in the one minimized.
        """
        given: dict[str, Values] = {**self.params, **(params or {})}
        if self.searched[-1][1] is not None:
            given[self.least] = [f"{low}..{high}" for low, high in self.searched]
        notion = {"faults": self.faults, "stabilization": self.stabilization or "strong"}
        model = {"atomicity": self.atomicity or "composite", "byzantine": self.byzantine}
        search = cast(Search, {"fairness": self.fairness, **notion, **model, **limits})
        sizes = (None, None, None)
        with requested(algorithm or self.algorithm, sizes, given, self.demon, search) as request:
            return request.certify_minimum(self._document)


class Blank(Answer):
    """A row of a table that has no result: it was skipped, or a limit left it untouched."""

    _headline = ("demon", "status")
    _instead = "`.status`"

    status: Literal["skipped", "undecided"]
    verdict: Literal["undecided"] | None
    skipped: str | None

    def __str__(self) -> str:
        return repr(self)


class Simulation(Answer):
    """One run of an instance."""

    _kind = "simulation"
    _headline = ("demon", "seed")

    seed: int

    @property
    def trace(self) -> Trace:
        """The run. A step without moves is a fault."""
        return Trace(self)

    def _repr_html_(self) -> str:
        return notebook_html(repr(self), self.trace.to_svg())


class Verification(Document):
    """Whether a certificate is `valid`, with the `claim` confirmed or the `cause` of refusal."""

    _kind = "verification"
    _headline = ("valid", "claim", "cause")

    valid: bool
    claim: str | None
    cause: str | None
    step: int | None
    checked: list[str] | None
    scope: str | None
    legal_runs_can_end: bool | None
    warnings: list[dict[str, str]] | None
    complete: bool | None

    def _answer(self) -> bool:
        return self.valid


class Table(Document):
    """A row for each cell of a sweep. It is `complete` if no limit left any unfinished.

    `conjecture` counts the cells `agreeing` and `differing`, and has the `first_difference`.
    """

    _kind = "table"
    _instead = "`.complete`, `.conjecture` or its rows"

    algorithm: str
    measure: Literal["min-k", "verdict", "time", "witness"]
    complete: bool
    conjecture: dict[str, Any] | None
    units: list[str] | None
    guesses: list[dict[str, Any]] | None

    def _lists(self) -> dict[str, list[Any]]:
        return {"failing": [row.get("failing_k", []) for row in self._fields["rows"]]}

    @cached_property
    def rows(self) -> list[Any]:
        """Each cell as its measure returns it: a `MinK`, a `Check` or a `Time`, or else `Blank`."""
        measured = {"min-k": MinK, "time": Time}.get(self.measure, Check)
        return [
            (Blank if "status" in row and "least" not in row else measured)(json.dumps(row))
            for row in self._fields["rows"]
        ]

    def to_svg(self) -> str:
        """Each measure against the first parameter that varies, with the conjecture's curve."""
        return _native.draw_table(self._document, False)

    def to_tikz(self) -> str:
        """The same picture, for a paper."""
        return _native.draw_table(self._document, True)

    _repr_svg_ = to_svg

    def _repr_html_(self) -> str:
        return notebook_html(str(self), self.to_svg())

    def __len__(self) -> int:
        return len(self._fields["rows"])

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows)

    def __repr__(self) -> str:
        return str(self)
