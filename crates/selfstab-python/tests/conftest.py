"""pyproject.toml gives each test a deadline, and this gives one to the interpreter's exit."""

import faulthandler
import sys

import pytest


@pytest.hookimpl(trylast=True)
def pytest_unconfigure():
    """An exit waits for every thread and pool that a test has left behind."""
    faulthandler.dump_traceback_later(60, exit=True, file=sys.__stderr__)
