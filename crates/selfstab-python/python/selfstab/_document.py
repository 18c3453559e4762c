"""What all results share: each is a JSON document, whose fields are its attributes.

Invariant: a result holds nothing but text, so it pickles, and its pickle opens in later releases.
"""

from __future__ import annotations

import base64
import html
import io
import json
import reprlib
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from selfstab import _native

if TYPE_CHECKING:
    import pandas


class Document:
    """A result, whose attributes are the fields of its JSON. They are not to be changed."""

    _kind: ClassVar[str] = ""
    _headline: ClassVar[tuple[str, ...]] = ()
    # What to test instead of a result that has no yes or no.
    _instead: ClassVar[str] = "one of its attributes"

    def __init__(self, document: str) -> None:
        self._document = document

    def to_json(self) -> str:
        """The JSON document, as the command line writes it."""
        return self._document

    def render(self, format: str = "text") -> str:
        """The result as "text", "json", "csv", "markdown" or "latex"."""
        return _native.render(self._kind, self._document, format)

    def to_pandas(self) -> pandas.DataFrame:
        """The result's CSV as a data frame, with booleans and lists. It needs pandas."""
        try:
            import pandas
        except ImportError as error:
            raise ImportError("to_pandas needs pandas: pip install pandas") from error
        text = io.StringIO(self.render("csv"))
        frame = pandas.read_csv(
            text, keep_default_na=False, na_values=[""], dtype_backend="numpy_nullable"
        )
        for name in frame.columns.intersection(["legal", "agrees", "holds"]):
            if set(frame[name].dropna()) <= {"yes", "no"}:
                frame[name] = frame[name].map({"yes": True, "no": False}).astype("boolean")
        for name, cells in self._lists().items():
            if name in frame and len(cells) == len(frame):
                frame[name] = pandas.Series(cells, dtype=object)
        return frame

    def _lists(self) -> dict[str, list[Any]]:
        """The columns that hold lists, which CSV has only as text."""
        return lists_of_trace(trace) if (trace := self._fields.get("trace")) else {}

    def _answer(self) -> bool | None:
        """The result's yes or no, or None if it is undecided."""
        raise TypeError(f"this result is neither a yes nor a no; test {self._instead} instead")

    def __bool__(self) -> bool:
        """True for a yes and False for a no. Any other result raises, and so passes for neither."""
        if (answer := self._answer()) is None:
            cause = f": {limit['message']}" if (limit := self._fields.get("limit")) else ""
            raise ValueError(f"this result is undecided, so it is neither true nor false{cause}")
        return answer

    @cached_property
    def _fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = json.loads(self._document)
        return fields

    @classmethod
    def _declared(cls) -> set[str]:
        """The fields that such a result can have. One that it lacks reads as None."""
        names = (name for it in cls.__mro__ for name in getattr(it, "__annotations__", ()))
        return {name for name in names if not name.startswith("_")}

    # Hidden from type checkers, which would otherwise accept any attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if not name.startswith("_") and (name in self._fields or name in self._declared()):
                return self._fields.get(name)
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._fields, *self._declared()})

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Document):
            return NotImplemented
        return (type(self), self._fields) == (type(other), other._fields)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._document,)

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def __repr__(self) -> str:
        fields = self._fields
        shown = [fields["algorithm"]] if "algorithm" in fields else []
        shown += [f"graph={fields['graph_name']!r}"] if "graph_name" in fields else []
        shown += [f"{name}={value}" for name, value in fields.get("params", {}).items()]
        notion = ("atomicity", "byzantine", "faults", "stabilization")
        for name in (*notion, *self._headline, "scope"):
            if (value := fields.get(name)) is not None:
                text = repr(value) if isinstance(value, str) else reprlib.repr(value)
                shown.append(f"{name}={text}")
        if fields.get("checked") and fields.get("verdict", "stabilizes") == "stabilizes":
            shown.append(f"checked={fields['checked']!r}")
            shown += ["legal_runs_can_end=True"] if fields.get("legal_runs_can_end") else []
        if kinds := [warning["kind"] for warning in fields.get("warnings") or []]:
            shown.append(f"warnings={list(dict.fromkeys(kinds))!r}")
        if fields.get("min_k") is not None:
            larger = [value for value in fields.get("failing_k", []) if value > fields["min_k"]]
            shown += [f"larger_failing={reprlib.repr(larger)}"] if larger else []
        if fields.get("limit"):
            shown.append(f"limit={fields['limit']['kind']!r}")
        return f"<{type(self).__name__} {' '.join(shown)}>"


def lists_of_trace(trace: dict[str, Any]) -> dict[str, list[Any]]:
    """For each state of a trace: who is privileged, with how many privileges, and the moves."""
    lists = {name: it for name, it in trace.items() if name in ("privileged", "privileges")}
    before: list[Any] = [[]] if trace.get("corrupted") else []
    return {name: before + it for name, it in {**lists, "moves": [*trace["moves"], []]}.items()}


def notebook_html(text: str, svg: str | None) -> str:
    """Some text, above a picture. As an image, the picture cannot disturb the page's others."""
    page = f"<pre>{html.escape(text)}</pre>"
    if svg is not None:
        encoded = base64.b64encode(svg.encode()).decode()
        page += f'<img alt="a plot of the above" src="data:image/svg+xml;base64,{encoded}">'
    return page
