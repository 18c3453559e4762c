"""Prints the median seconds of one call from Python: commands.py COMMAND SUBJECT [N K].

`commands.rs` is its twin.
"""

import statistics
import sys
from time import perf_counter

import selfstab

MOST_CALLS = 101
ENOUGH_SECONDS = 0.5


def main(command: str, subject: str, *sizes: str) -> None:
    """Calls the function of that name again and again."""
    function = getattr(selfstab, command.replace("-", "_"))
    times: list[float] = []
    while len(times) < MOST_CALLS and sum(times) < ENOUGH_SECONDS:
        started = perf_counter()
        function(subject, **dict(zip("nk", sizes, strict=False)))
        times.append(perf_counter() - started)
    print(statistics.median(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
