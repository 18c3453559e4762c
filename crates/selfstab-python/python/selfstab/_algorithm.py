"""Algorithms, from a name, a file or a text."""

from __future__ import annotations

import os
from typing import Any, TypeAlias

from selfstab import _native

Path: TypeAlias = "str | os.PathLike[str]"


class Algorithm:
    """An algorithm in the `.stab` language, read once for any number of questions.

    `Algorithm("alg3")` is a built-in one, and `Algorithm("mine.stab")` that of a file. A string of
    several lines is taken for the text itself, which results then call `name`.
    """

    def __init__(self, source: Path, name: str = "<text>") -> None:
        if isinstance(source, os.PathLike):
            self._native = _native.Algorithm.from_file(source)
        elif not isinstance(source, str):
            raise TypeError(f"an algorithm is a name, a path or a text, not {source!r}")
        elif "\n" in source:
            self._native = _native.Algorithm.from_source(name, source)
        else:
            self._native = _native.Algorithm.load(source)

    @property
    def name(self) -> str:
        """The name under which results show the algorithm."""
        return self._native.name()

    @property
    def source(self) -> str:
        """The text of the algorithm, as in a `.stab` file."""
        return self._native.source()

    @property
    def parameters(self) -> list[str]:
        """The names of its parameters, in the order of their declaration."""
        return self._native.parameters()

    def __repr__(self) -> str:
        return f"<Algorithm {self.name}({', '.join(self.parameters)})>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Algorithm, (self.name,) if self._native.is_builtin() else (self.source, self.name)


AlgorithmLike: TypeAlias = "Algorithm | Path"


def load(algorithm: AlgorithmLike) -> _native.Algorithm:
    return (algorithm if isinstance(algorithm, Algorithm) else Algorithm(algorithm))._native
