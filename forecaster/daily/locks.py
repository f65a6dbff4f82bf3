"""A daily run waits for other commands to finish, but not for another daily run."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from filelock import FileLock, Timeout

from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.store.warehouse import job_lock

# Long enough to outwait a `fetch` that is storing a download.
BRIEF_WAIT_SECONDS = 1
# Leaves time for the run itself within the scheduler's limit.
LONG_WAIT_SECONDS = 15 * 60

log = logging.getLogger(__name__)


@contextmanager
def daily_run_lock(home: Home) -> Iterator[None]:
    home.make_state_folder()
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(home.state / "run.lock", timeout=BRIEF_WAIT_SECONDS))
        except Timeout:
            raise ForecasterError(
                f"Today's run is already running in {home.root}, and will do all that is owed."
            ) from None
        yield


@contextmanager
def awaited_job_lock(home: Home) -> Iterator[None]:
    """Hold the job's lock, once `backtest`, `import` or the like has released it."""
    with ExitStack() as stack:
        try:
            stack.enter_context(job_lock(home, wait_seconds=BRIEF_WAIT_SECONDS))
        except ForecasterError:
            log.warning("Waiting for another forecaster command to finish in %s.", home.root)
            stack.enter_context(job_lock(home, wait_seconds=LONG_WAIT_SECONDS))
        yield
