"""What goes on around a search: signals, other threads, and the progress bar."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

import selfstab

# It would take hours, so a test that ends has stopped it.
ENDLESS: dict[str, Any] = {"n": 300, "l": 2}

# Of its 9**30 tuples, `assume` allows only the first.
SPARSE = """
ring 30
const c in 0..8
var x in 0..0
assume all(i in 0..29: c[i] == 0)
machine i in 0..29 { x[i] == 0 -> x[i] := 0 }
legal true
"""

# Each of its 2**19 - 1 sets of machines is a step.
BUSY: dict[str, Any] = {"n": 20, "k": 21, "demon": "distributed"}


@pytest.fixture
def interrupt_when() -> Iterator[Callable[[Callable[[], bool]], None]]:
    """Presses Ctrl-C from another thread, which can only be done if other threads run."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)

    def wait_and_press(is_due: Callable[[], bool]) -> None:
        time.sleep(0.1)
        deadline = time.monotonic() + 60
        while not is_due() and time.monotonic() < deadline:
            time.sleep(0.01)
        signal.raise_signal(signal.SIGINT)

    yield lambda is_due: threading.Thread(target=wait_and_press, args=[is_due], daemon=True).start()
    signal.signal(signal.SIGINT, previous)


def test_ctrl_c_stops_a_search_that_shows_its_progress(
    interrupt_when: Any, capsys: pytest.CaptureFixture[str]
) -> None:
    interrupt_when(lambda: "k = " in capsys.readouterr().err)
    with pytest.raises(KeyboardInterrupt):
        selfstab.min_k("alg3", **ENDLESS, progress=True)
    assert capsys.readouterr().err.endswith(" \r"), "the bar is wiped"


def test_an_interrupted_table_keeps_what_is_finished(
    interrupt_when: Any, tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    path = tmp_path / "results.jsonl"
    interrupt_when(lambda: path.exists() and '"cell"' in path.read_text())
    with pytest.raises(KeyboardInterrupt) as raised:
        selfstab.table("alg3", n=[4, ENDLESS["n"]], l=2, results=path)
    finished, stopped = raised.value.table.rows
    assert (finished.min_k, stopped.limit["kind"]) == (9, "interrupted")
    assert capsys.readouterr().err == "", "no bar is drawn into a file"


def test_the_timeout_holds_for_states_and_successors() -> None:
    states = selfstab.Instance(SPARSE, timeout=0.5).states()
    assert next(states) == [[0, 0]] * 30
    with pytest.raises(TimeoutError):
        next(states)
    with pytest.raises(TimeoutError):
        sum(1 for _ in selfstab.Instance("dijkstra-k", n=20, k=20, timeout=0.2).states())
    with pytest.raises(TimeoutError):
        selfstab.Instance("dijkstra-k", **BUSY, timeout=0.8).successors(range(20))


def test_ctrl_c_stops_states_and_successors_and_the_instance_goes_on(interrupt_when: Any) -> None:
    sparse, busy = selfstab.Instance(SPARSE), selfstab.Instance("dijkstra-k", **BUSY)
    for endless in [lambda: list(sparse.states()), lambda: busy.successors(range(20))]:
        interrupt_when(lambda: True)
        with pytest.raises(KeyboardInterrupt):
            endless()
    assert next(sparse.states()) == [[0, 0]] * 30
    assert len(busy.successors([0] * 20)) == 1
