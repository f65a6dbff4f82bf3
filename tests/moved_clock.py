"""The command line under a moved clock, optionally killed for real at a named function.

python tests/moved_clock.py 2026-08-01T10:00+05:30 after:forecaster.store.issues.add_issue run
"""

import importlib
import os
import signal
import sys
from datetime import datetime

from forecaster.rain import days


def kill_at(when, dotted_name):
    """Replace a function before others import it by name."""
    module_name, _, name = dotted_name.rpartition(".")
    module = importlib.import_module(module_name)
    original = getattr(module, name)

    def fatal(*arguments, **options):
        if when == "after":
            original(*arguments, **options)
        os.kill(os.getpid(), signal.SIGKILL)

    setattr(module, name, fatal)


def print_less():
    """One worker prints a sample of the pages. Benchmarks and the soak print them all."""
    from sampled_pdfs import USUAL_SAMPLE, pdf, printing_only

    pdf._usable_cores = lambda: 1
    printing_only(USUAL_SAMPLE).start()


if __name__ == "__main__":
    _, now, kill_point, *arguments = sys.argv
    days.ist_now = lambda: datetime.fromisoformat(now)
    if kill_point:
        kill_at(*kill_point.split(":"))
    if "PYTEST_CURRENT_TEST" in os.environ:
        print_less()
    sys.argv = ["forecaster", *arguments]
    importlib.import_module("forecaster.cli").main()
