"""Turning pages into PDFs on every core, in processes of their own.

Each worker is a fresh interpreter, so it holds neither the job's lock nor its database. It writes
no file, and ends when its parent does, however that died.
"""

import logging
import multiprocessing
import os
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass

from forecaster.errors import ForecasterError
from forecaster.report.documents import pdf_worker
from forecaster.words import listed

# Beyond this, starting a worker costs more than its share of a day's pages saves.
MAX_WORKERS = 4
WORKER_ENVIRONMENT = {
    # Files in the working directory must not shadow a library.
    "PYTHONSAFEPATH": "1",
    # After a kill, Python would warn of the pool's semaphores as it removes them.
    "PYTHONWARNINGS": "ignore:resource_tracker",
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Page:
    name: str
    html: str
    """Complete in itself, with its styles inside."""
    stylesheet: str
    """Those of its styles that are for paper, which a worker parses once for all pages."""


@dataclass(frozen=True)
class PendingPdf:
    name: str
    _printing: Future[tuple[bytes, list[str]]]

    def result(self) -> bytes:
        pdf, complaints = self._printing.result()
        if complaints:
            log.warning(
                "%s.pdf may not look right; check that fonts-noto-core is installed, and any "
                "template overrides. WeasyPrint said: %s",
                self.name,
                listed(complaints, at_most=2),
            )
        return pdf


@dataclass(frozen=True)
class PdfPrinter:
    _pool: ProcessPoolExecutor

    def submit(self, page: Page) -> PendingPdf:
        printing = self._pool.submit(pdf_worker.print_pdf, page.html, page.stylesheet)
        return PendingPdf(page.name, printing)


@contextmanager
def open_pdf_printer(*, max_workers: int = MAX_WORKERS) -> Iterator[PdfPrinter]:
    """Returns at once: the workers load WeasyPrint while the caller prepares its pages."""
    try:
        with _started_pool(min(_usable_cores(), max_workers)) as pool:
            yield PdfPrinter(pool)
    except BrokenProcessPool:
        raise ForecasterError(
            "A process that was making the PDFs died. Check the machine's free memory and any "
            "template overrides, then run again."
        ) from None


@contextmanager
def _started_pool(workers: int) -> Iterator[ProcessPoolExecutor]:
    with _environment(WORKER_ENVIRONMENT):
        spawn = multiprocessing.get_context("spawn")
        pool = ProcessPoolExecutor(workers, spawn, initializer=pdf_worker.start)
        # A pool starts each worker only when there is a task for it.
        for _ in range(workers):
            pool.submit(int)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    """A pool's processes can be given variables only by inheriting them."""
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(before)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
