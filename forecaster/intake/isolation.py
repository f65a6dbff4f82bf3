"""Reading a file in a process of its own, which can crash, hang or run out of memory harmlessly."""

import multiprocessing
import os
import resource
import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar, cast

from forecaster.errors import ForecasterError

Result = TypeVar("Result")

BASE_MEMORY_BYTES = 600 * 10**6
# Parquet packs tightest: a byte of it can grow to this many while it is read.
MEMORY_PER_BYTE = 400
BASE_SECONDS = 60
BYTES_PER_SECOND = 10**5


def read_apart(read: Callable[[], Result], *, label: str, size_bytes: int) -> Result:
    """What `read` returns or raises, given memory and time in proportion to the file's size."""
    # A forked process starts at once, with the libraries and the file's bytes in hand.
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    reader = context.Process(target=_read_and_send, args=(read, sender, size_bytes), daemon=True)
    reader.start()
    sender.close()
    try:
        outcome = receiver.recv()
    except (EOFError, OSError):
        raise ForecasterError(
            f"{label}: reading it took far more memory or time than a file of its size should, or "
            "crashed. Delete any stray cells far from its table, or get a new copy of it."
        ) from None
    finally:
        reader.kill()
        reader.join()
        receiver.close()
    if isinstance(outcome, ForecasterError):
        raise outcome
    return cast(Result, outcome)


def _read_and_send(read: Callable[[], object], sender: Connection, size_bytes: int) -> None:
    # If the run is killed, this process must not go on holding its locks.
    os.closerange(3, sender.fileno())
    os.closerange(sender.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(BASE_SECONDS + size_bytes // BYTES_PER_SECOND)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Only Linux tells the size. A limit that is lower already stays.
    with suppress(OSError, ValueError):
        held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        limit = held + BASE_MEMORY_BYTES + MEMORY_PER_BYTE * size_bytes
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    try:
        sender.send(read())
    except ForecasterError as error:
        sender.send(error)
    finally:
        # After any other failure the parent finds the pipe closed, and says so.
        os._exit(0)
