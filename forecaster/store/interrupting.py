"""Letting Ctrl-C stop a query."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

import duckdb

from forecaster.store.connection import Database


@contextmanager
def interruptible(db: Database) -> Iterator[None]:
    """Ctrl-C raises KeyboardInterrupt at once. For the main thread only.

    Python runs no signal handler while DuckDB is busy, so another thread listens for the signal.
    """
    reading_end, writing_end = os.pipe()
    os.set_blocking(writing_end, False)
    was_pressed = Event()

    def listen() -> None:
        with os.fdopen(reading_end, "rb", buffering=0) as signals:
            while number := signals.read(1):
                if number[0] == signal.SIGINT:
                    was_pressed.set()
                    db.interrupt()

    listener = Thread(target=listen, daemon=True)
    listener.start()
    earlier = signal.set_wakeup_fd(writing_end)
    try:
        try:
            yield
        finally:
            signal.set_wakeup_fd(earlier)
            os.close(writing_end)
            listener.join()
    except (duckdb.Error, RuntimeError):
        # These are how DuckDB reports an interruption, depending on who noticed it first.
        if was_pressed.is_set():
            raise KeyboardInterrupt from None
        raise
