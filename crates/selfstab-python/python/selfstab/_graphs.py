"""Graphs as Python has them: a name, a path, a networkx graph, that of a result, or a list."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from os import PathLike
from typing import Any, Protocol, TypeAlias, runtime_checkable

from selfstab import _native


@runtime_checkable
class NetworkxGraph(Protocol):
    """As much of a networkx graph as is used. networkx itself is never imported."""

    @property
    def nodes(self) -> Any: ...

    @property
    def edges(self) -> Any: ...

    def is_directed(self) -> bool: ...


One: TypeAlias = str | PathLike[str] | NetworkxGraph | Mapping[str, Any]
GraphLike: TypeAlias = One | Iterable[One]


def load(
    graph: GraphLike | None, root: Hashable | None, numbering: str | None
) -> list[_native.Graphs]:
    """Networkx graphs in a list are asked about together. Names in a list are rows of a table."""
    if graph is None:
        if root is not None or numbering is not None:
            raise TypeError(f"{'numbering' if root is None else 'root'} needs a graph")
        return []
    if isinstance(graph, str | PathLike | NetworkxGraph | Mapping) or not isinstance(
        graph, Iterable
    ):
        loaded = [_one(graph)]
    else:
        listed = list(graph)
        loaded = [_one(it) for it in listed]
        if all(isinstance(it, NetworkxGraph) for it in listed):
            loaded = [_native.Graphs.together("the list", loaded)]
    if root is not None:
        loaded = [graphs.rooted_at(str(root)) for graphs in loaded]
    return loaded if numbering is None else [graphs.numbering(numbering) for graphs in loaded]


def _one(graph: object) -> _native.Graphs:
    if isinstance(graph, str):
        return _native.Graphs.load(graph)
    if isinstance(graph, PathLike):
        return _native.Graphs.from_file(graph)
    if isinstance(graph, Mapping) and "graph6" in graph:
        # A result's graph is in the numbering that its run is on.
        return _native.Graphs.load(graph["graph6"]).numbering("given")
    if not isinstance(graph, NetworkxGraph):
        raise TypeError(f"graph takes a name, a path or a networkx graph, not {graph!r}")
    if graph.is_directed():
        raise ValueError("the graph is directed, and machines need links that go both ways")
    place = {node: index for index, node in enumerate(graph.nodes)}
    edges = [(place[one], place[other]) for one, other, *_ in graph.edges]
    name = getattr(graph, "name", None) or "a networkx graph"
    return _native.Graphs.from_edges(str(name), [str(node) for node in place], edges)
