"""Failures that a user can act on. Anything else is a bug and keeps its traceback."""

from enum import IntEnum


class ExitStatus(IntEnum):
    DONE = 0
    FAILED = 1
    WRONG_CALL = 2
    NEEDS_ATTENTION = 3


class ForecasterError(Exception):
    """The message names the file, row or setting at fault, and the next step."""

    exit_status = ExitStatus.FAILED


class UsageError(ForecasterError):
    """The command line asks for something that cannot be meant."""

    exit_status = ExitStatus.WRONG_CALL


def reason_of(error: Exception) -> str:
    """For the operator. A bug is given with its type, since its message alone may say nothing."""
    return str(error) if isinstance(error, ForecasterError | OSError) else repr(error)
