"""Every question, as a script asks it."""

import doctest
import json
import pickle
import runpy
import sys
from datetime import timedelta
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy
import pytest

import selfstab
from selfstab import tokens

ROOT = Path(__file__).parents[3]

RING = """\
param n, k, c = 0
require n >= 3
ring n
var x in 0..k-1
machine 0 { x[0] == x[n-1] -> x[0] := (x[0] + 1) mod k }
machine i in 1..n-1 { x[i] != x[i-1] -> x[i] := x[i-1] }
legal count(i in 0..n-1: privileged(i)) == 1
"""


def one_of_each() -> list[Any]:
    failing = selfstab.check("alg3", n=3, l=2, k=4)
    times = selfstab.time("alg3", n=3, l=2, k=5)
    return [
        failing,
        failing.trace,
        times,
        times.runs["moves"],
        selfstab.min_k("alg3", n=3, l=2),
        selfstab.simulate("alg3", n=3, l=2, k=5),
        selfstab.verify(failing),
        selfstab.table("alg3", n=[1, 3], l=2, k=5, measure="verdict", conjecture="5"),
        tokens.threshold(tokens.l_exclusion_problem(4, 2)),
    ]


@pytest.mark.parametrize("module", ["", "._questions", "._table", ".tokens"])
def test_the_docstrings_examples_hold(module: str) -> None:
    examples = [doctest.DocTestParser().get_doctest(*it) for it in docstrings(module)]
    outcomes = [doctest.DocTestRunner().run(example) for example in examples]
    assert sum(it.failed for it in outcomes) == 0 < sum(it.attempted for it in outcomes)


def docstrings(name: str) -> list[tuple[Any, ...]]:
    names = vars(module := sys.modules[f"selfstab{name}"])
    own = [it for it in names.values() if getattr(it, "__module__", None) == module.__name__]
    return [(it.__doc__ or "", dict(names), it.__name__, None, 0) for it in [module, *own]]


def test_a_failing_check_has_its_cycle() -> None:
    result = selfstab.check("alg3", n=5, l=2, k=12, demon="distributed", engine="explicit")
    assert (result.verdict, result.violation, result.scope) == ("fails", "cycle", None)
    trace = result.trace
    assert trace.states[-1] == [(value + trace.shift) % 12 for value in trace.states[0]]
    assert len(trace.states) == trace.steps + 1
    assert selfstab.check("alg3", n=5, l=2, k=13).trace is None


def test_an_algorithm_comes_from_a_file_or_a_text(tmp_path: Path) -> None:
    path = tmp_path / "ring.stab"
    path.write_text(RING, encoding="utf-16")
    named = selfstab.Algorithm(RING, name="ring")
    for algorithm in [RING, path, str(path), named, pickle.loads(pickle.dumps(named))]:
        assert selfstab.min_k(algorithm, n=5, k=range(2, 9)).min_k == 4
    assert (repr(named), named.source) == ("<Algorithm ring(n, k, c)>", RING)
    builtin = pickle.loads(pickle.dumps(selfstab.Algorithm("alg3")))
    assert selfstab.min_k(builtin, n=5, l=2).paper == {"lower": 13, "upper": 14}


def test_values_are_taken_as_python_has_them() -> None:
    for n in [range(3, 6), [3, 4, 5], numpy.arange(3, 6), "3..5", (it for it in [3, "4..5"])]:
        table = selfstab.table(RING, n=n, k="c+1", params={"c": range(1, 6)}, least="c")
        assert [row.min_k for row in table] == [1, 2, 3]


def test_rows_are_what_their_own_functions_return() -> None:
    cell = {"n": 4, "l": 2}
    for measure, own, k in [
        ("min-k", selfstab.min_k, None),
        ("verdict", selfstab.check, 8),
        ("time", selfstab.time, 9),
        ("witness", selfstab.witness, None),
    ]:
        skipped, row = selfstab.table("alg3", n=[1, 4], l=2, k=k, measure=measure).rows
        assert (skipped.status, row) == ("skipped", own("alg3", **cell, k=k))
        assert str(row) == str(own("alg3", **cell, k=k))


def test_results_pickle_and_read_well() -> None:
    for result in one_of_each():
        copy = pickle.loads(pickle.dumps(result))
        assert (copy, repr(copy), str(copy)) == (result, repr(result), str(result))
        assert " at 0x" not in repr(result)
        assert json.loads(result.to_json())
        assert not result.to_pandas().empty
        assert not hasattr(result, "no_such_field")


def test_the_stored_pickles_open() -> None:
    """The sample was written by release 0.1.0, and must never be written again."""
    stored = pickle.loads((ROOT / "tests/samples/results-1.pickle").read_bytes())
    assert [type(it) for it in stored] == [type(it) for it in one_of_each()]
    assert (stored[0].verdict, stored[2].moves, stored[4].min_k) == ("fails", 11, 5)
    assert all(str(it) for it in stored)


def test_stored_algorithms_and_blank_rows_open() -> None:
    built_in, text, row = pickle.loads((ROOT / "tests/samples/algorithms-1.pickle").read_bytes())
    assert (built_in.name, text.name, row.status) == ("dijkstra-k", "mine", "skipped")
    assert [selfstab.check(it, n=3, k=3).verdict for it in [built_in, text]] == ["stabilizes"] * 2


def test_a_data_frame_has_whole_numbers_beside_missing_ones() -> None:
    frame = selfstab.table("alg3", n=[1, 4, 5], l=2).to_pandas()
    assert list(frame["status"]) == ["skipped", "exact", "exact"]
    assert (str(frame["min_k"].dtype), frame["min_k"].sum()) == ("Int64", 22)


def test_pandas_is_optional(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        selfstab.table("alg3", n=3, l=2).to_pandas()


def test_tables_and_traces_draw_themselves() -> None:
    algorithm = selfstab.Algorithm(RING, name="<b>&")
    table, failing = selfstab.table(algorithm, n=[3, 4], k="2..5"), selfstab.check(RING, n=4, k=2)
    for picture in [table._repr_svg_(), failing.trace._repr_svg_()]:
        assert ElementTree.fromstring(picture).tag.endswith("svg")
    for page in [table._repr_html_(), failing._repr_html_()]:
        assert "<img" in page
        assert "<b>" not in page


def test_certificates_are_verified_from_results_texts_and_files(tmp_path: Path) -> None:
    certificate = selfstab.time("alg3", n=4, l=2, k=9).certificate()
    (path := tmp_path / "certificate.json").write_text(certificate)
    least = selfstab.min_k(RING, n=4, k=[2, 3, 5]).certificate(RING)
    for given in [certificate, path, str(path), least, selfstab.min_k("alg3", n=4, l=2)]:
        assert selfstab.verify(given).valid
    forged = selfstab.verify(selfstab.witness("alg3", n=5, l=2).to_json().replace(": 12", ": 13"))
    assert not forged
    assert forged.cause


def test_a_simulation_takes_schedules_and_faults() -> None:
    run = selfstab.simulate(
        "alg2", n=3, l=1, k=3, demon="distributed", start=numpy.arange(3), schedule=[[1, 2]]
    )
    assert run.trace.states == [[0, 1, 2], [0, 0, 1]]
    faulty = selfstab.simulate("alg2", n=3, l=1, k=3, faults=[2, "4:1"], steps=6, seed=1)
    assert sum(not moves for moves in faulty.trace.moves) == 2


def test_token_systems(tmp_path: Path) -> None:
    problem = {"processes": 4, "excluded": [{0, 2}, (0, 3), [1, 2], [1, 3]]}
    best = tokens.minimize(problem, objective="tokens")
    (path := tmp_path / "system.json").write_text(best.to_json())
    assert (best.optimal, tokens.check(problem, path).enforces) == (True, True)
    too_free = {"types": [{"copies": 4, "demands": [1, 1, 1, 1]}]}
    assert tokens.check(problem, too_free).wrongly_admitted in map(sorted, problem["excluded"])
    assert tokens.threshold("ann bob\nbob eve\n").threshold
    assert tokens.threshold(tokens.readers_writers_problem(2, 1)).separator == 2
    assert not tokens.threshold(tokens.philosophers_problem(5)).threshold
    assert tokens.taxpayer([2, 2]).min_tokens == str(best.value)
    assert tokens.shared_memory([1, 1]).correct
    assert not tokens.shared_memory([1, 1], unlock="before-leaving").correct


@pytest.mark.parametrize("limit", [{"memory": "1M"}, {"timeout": timedelta(milliseconds=1)}])
def test_a_limit_is_a_result(limit: dict[str, Any]) -> None:
    result = selfstab.check("alg3", n=7, l=2, k=27, engine="explicit", **limit)
    assert (result.verdict, result.limit["kind"]) == ("undecided", *limit)


@pytest.mark.parametrize(
    ("change", "exception", "cause"),
    [
        ({"algorithm": "alg33"}, ValueError, "did you mean `alg3`"),
        ({"algorithm": "missing.stab"}, FileNotFoundError, "missing.stab"),
        ({"algorithm": "param n\nring m\n"}, ValueError, "<text>"),
        ({"algorithm": 3}, TypeError, "a name, a path or a text"),
        ({"n": 2.5}, TypeError, "n takes integers"),
        ({"n": True}, TypeError, "n takes integers"),
        ({"n": range(9, 3)}, ValueError, "n needs from 1"),
        ({"n": range(3, 10**12)}, ValueError, "100,000 cells"),
        ({"n": range(3, 10**12, 2)}, ValueError, "100,000 values"),
        ({"n": 10**30}, ValueError, "n = 1000"),
        ({"params": {"n": 3}}, TypeError, "given twice"),
        ({"c": 1}, TypeError, "go in params"),
        ({"demon": "centrl"}, ValueError, "did you mean `central`"),
        ({"demon": []}, ValueError, "at least one"),
        ({"threads": 0}, ValueError, "threads must be"),
        ({"memory": -1}, ValueError, "amount of memory"),
        ({"timeout": 0}, ValueError, "length of time"),
        ({"shard": (0, 2)}, ValueError, "no shard 0/2"),
        ({"results": __file__}, ValueError, "not a results file"),
        ({"executor": 4}, TypeError, "executor takes"),
    ],
)
def test_bad_input_raises_what_python_would(
    change: dict[str, Any], exception: type[Exception], cause: str
) -> None:
    with pytest.raises(exception, match=cause):
        selfstab.table(**{"algorithm": "alg3", "n": 3, "l": 2, **change})


def test_a_results_file_is_resumed_with_a_warning_about_damage(tmp_path: Path) -> None:
    path = tmp_path / "results.jsonl"
    first = selfstab.table("alg3", n=[3, 4, 5], l=2, results=path, shard=(1, 2))
    shown = selfstab.table("alg3", n=[3, 4, 5], l=2, results=path, compute=False)
    assert (first.complete, [row.min_k for row in shown]) == (True, [5, None, 13])
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.warns(RuntimeWarning, match="torn or damaged"):
        resumed = selfstab.table("alg3", n=[3, 4, 5], l=2, results=path, conjecture="4*n-7")
    assert resumed.conjecture["agreeing"] == 3


def test_the_example_gives_the_headline_table_and_plot(tmp_path: Path) -> None:
    runpy.run_path(str(ROOT / "crates/selfstab-python/examples/headline.py"))["main"](tmp_path)
    rows = (tmp_path / "least-k.csv").read_text().splitlines()
    assert len(rows) == 1 + 8 * 2 * 2
    row = "alg3,7,2,central,none,exact,24,24,24,24,23,27,between the bounds"
    assert f"{row},convergence closure safe live" in rows
    assert ElementTree.parse(tmp_path / "least-k.svg").getroot().tag.endswith("svg")
