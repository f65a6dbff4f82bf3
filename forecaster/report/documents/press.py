"""Turning pages into PDFs on every core, in processes of their own.

Each worker is a fresh interpreter that holds nothing but two pipes. So it keeps neither the job's
lock nor its database, writes no file, and ends when the pipes close, however its parent died.
"""

import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from queue import SimpleQueue

from forecaster.errors import ForecasterError
from forecaster.words import listed

# Beyond this, starting a worker costs more than its share of 34 pages saves.
MAX_WORKERS = 4

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Page:
    name: str
    html: str
    """Complete in itself, with its styles inside."""
    stylesheet: str
    """Those of its styles that are for paper, which a worker parses once for all pages."""


@dataclass(frozen=True)
class Press:
    _idle: SimpleQueue[subprocess.Popen[bytes]]
    _threads: ThreadPoolExecutor

    def submit(self, page: Page) -> Future[bytes]:
        return self._threads.submit(self._print, page)

    def _print(self, page: Page) -> bytes:
        worker = self._idle.get()
        assert worker.stdin and worker.stdout
        try:
            pickle.dump((page.html, page.stylesheet), worker.stdin)
            worker.stdin.flush()
            pdf, complaints = pickle.load(worker.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            worker.kill()
            raise ForecasterError(
                f"The process that was making {page.name}.pdf ended with status {worker.wait()}. "
                "Check the machine's free memory and any template overrides, then run again."
            ) from None
        finally:
            self._idle.put(worker)
        if isinstance(pdf, ForecasterError):
            raise pdf
        if complaints:
            log.warning(
                "%s.pdf may not look right; check that fonts-noto-core is installed, and any "
                "template overrides. WeasyPrint said: %s",
                page.name,
                listed(complaints, at_most=2),
            )
        return bytes(pdf)


@contextmanager
def open_press(*, max_workers: int = MAX_WORKERS) -> Iterator[Press]:
    """Returns at once: the workers load WeasyPrint while the caller prepares its pages."""
    count = min(_usable_cores(), max_workers)
    idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
    threads = ThreadPoolExecutor(count)
    with ExitStack() as stack:
        stack.callback(threads.shutdown, cancel_futures=True)
        for _ in range(count):
            idle.put(stack.enter_context(_worker()))
        yield Press(idle, threads)


@contextmanager
def _worker() -> Iterator[subprocess.Popen[bytes]]:
    # -P keeps the working directory's files from shadowing a library.
    command = [sys.executable, "-P", "-m", "forecaster.report.documents.press_worker"]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    try:
        yield worker
    finally:
        with suppress(BrokenPipeError), worker:
            worker.kill()


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
