"""Running the command line inside the test's own process, which saves a second or more a call."""

import io
import logging
import sys
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest.mock import patch

from filelock import FileLock

from forecaster.cli import main


def holds_lock(home):
    """A command in this process would share the test's lock instead of meeting it."""
    return home.state.is_dir() and FileLock(home.state / "job.lock", is_singleton=True).is_locked


def run_here(home, arguments, *, now=None, merge_errors=False):
    command = ["forecaster", "--home", str(home.root), *map(str, arguments)]
    output = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
    errors = output if merge_errors else io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
    with ExitStack() as stack, redirect_stdout(output), redirect_stderr(errors):
        stack.enter_context(patch.object(sys, "argv", command))
        stack.enter_context(patch.object(logging.root, "handlers", []))
        for name, module in list(sys.modules.items()):
            if now and name.startswith("forecaster.cli.") and hasattr(module, "ist_now"):
                stack.enter_context(patch.object(module, "ist_now", lambda: now))
        try:
            main()
        except SystemExit as ending:
            status = ending.code or 0
    return CompletedProcess(command, status, _text_of(output), _text_of(errors))


def _text_of(stream):
    stream.seek(0)
    return stream.read()
