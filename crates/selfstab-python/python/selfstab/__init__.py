"""An exhaustive verifier for self-stabilizing algorithms.

>>> import selfstab
>>> selfstab.check("alg3", n=5, l=2, k=12).verdict
'fails'
>>> selfstab.min_k("alg3", n=7, l=2).min_k
24
>>> [row.min_k for row in selfstab.table("alg3", n=range(3, 6), l=2).rows]
[5, 9, 13]

An algorithm is a built-in name, the path of a `.stab` file, the text of one, or an `Algorithm`.
Parameters other than n, l and k go in `params`. A value is an integer or a formula in the other
parameters, such as "2*n+1"; where several are allowed, also a range or a list.

Every search takes these keywords:

threads   how many it may use; by default every core
memory    bytes, or text such as "4G"; by default what is free
timeout   seconds, a timedelta, or text such as "6h"; by default none
progress  whether to show a progress bar; by default on a terminal and in a notebook

A result with a yes or no, such as a verdict, is true for yes and false for no. Asked for its truth,
an undecided result raises ValueError, and one without a yes or no raises TypeError.

A search that meets a limit returns an undecided result, whose `limit` says which. Bad input raises
ValueError, TypeError or OSError. Other threads run during a search, and Ctrl-C stops it.
"""

from selfstab import tokens
from selfstab._algorithm import Algorithm
from selfstab._instance import Instance, Step
from selfstab._native import VERSION as __version__
from selfstab._questions import check, export, min_k, prove, simulate, time, verify, witness
from selfstab._results import (
    Blank,
    Check,
    MinK,
    Proof,
    Simulation,
    Table,
    Time,
    Trace,
    Verification,
)
from selfstab._synthesis import Synthesis, synthesize
from selfstab._table import table

__all__ = [
    "Algorithm",
    "Blank",
    "Check",
    "Instance",
    "MinK",
    "Proof",
    "Simulation",
    "Step",
    "Synthesis",
    "Table",
    "Time",
    "Trace",
    "Verification",
    "__version__",
    "check",
    "export",
    "min_k",
    "prove",
    "simulate",
    "synthesize",
    "table",
    "time",
    "tokens",
    "verify",
    "witness",
]

# Pickles name a class by its module, and only this one is promised to stay.
for _name in __all__:
    if isinstance(_class := globals()[_name], type) and _class is not Instance:
        _class.__module__ = __name__
