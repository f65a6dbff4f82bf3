"""Start-up work that a test session does once instead of in every test.

The parts stay real. Commands that a test starts as processes take no shortcut but the bytecode.
"""

import compileall
import os
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

import forecaster
from forecaster.report.documents import pdf
from forecaster.store import migrations


def pytest_sessionstart():
    """Where Python is told not to cache bytecode, every command would compile the package anew."""
    compileall.compile_dir(Path(forecaster.__file__).parent, quiet=2)


@pytest.fixture(scope="session", autouse=True)
def shared_pdf_workers():
    """Loading WeasyPrint costs a worker more than printing a day's one-line reports."""
    start_pool, pools = pdf._started_pool, {}

    @contextmanager
    def lent_pool(workers):
        environment = (*sys.path, *sorted((os.environ | {"PYTEST_CURRENT_TEST": ""}).items()))
        if environment not in pools:
            pools[environment] = started.enter_context(start_pool(1))
        yield pools[environment]

    with ExitStack() as started, pytest.MonkeyPatch.context() as patch:
        patch.setattr(pdf, "_started_pool", lent_pool)
        yield


@pytest.fixture(scope="session", autouse=True)
def copied_empty_databases():
    """A new database is a copy of the first that the same scripts made."""
    bring_up, empty = migrations.bring_up, {}

    def bring_up_or_copy(path, scripts, definitions):
        recipe = (*scripts, definitions and definitions.digest)
        if path.exists():
            bring_up(path, scripts, definitions)
        elif recipe in empty:
            path.write_bytes(empty[recipe])
        else:
            bring_up(path, scripts, definitions)
            empty[recipe] = path.read_bytes()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(migrations, "bring_up", bring_up_or_copy)
        yield
