"""What is asked of a server, what comes back, and the ways in which that fails."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from forecaster.errors import ForecasterError


class FetchError(ForecasterError):
    """The server's answer is of no use."""


class NotFoundError(FetchError):
    """It answered 404."""


class TransientFetchError(FetchError):
    """Worth asking again: at once, or after as long as the server has said."""

    def __init__(self, message: str, *, retry_after_seconds: float = 0) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class UnreachableError(TransientFetchError):
    """There was no answer, or the server asked to be left alone."""


class DeadlineError(UnreachableError):
    """The time allowed is spent."""


@dataclass(frozen=True)
class Request:
    url: str
    max_bytes: int
    deadline_seconds: float
    """For all attempts together."""
    form: Mapping[str, str] | None = None
    """Sent by POST; without one the request is a GET."""
    has_exact_size: bool = False
    """A body is either `max_bytes` long or empty."""
    first_byte: int | None = None
    """Asks for a range of the file: `max_bytes` from here, or as many of them as there are."""

    def __str__(self) -> str:
        fields = (f"({key}={value})" for key, value in (self.form or {}).items())
        return " ".join([without_secrets(self.url), *fields])


@dataclass(frozen=True)
class Reply:
    body: bytes
    disposition: str


def without_secrets(text: str) -> str:
    """Text fit for a log or a mail: its addresses lose their logins and their queries."""
    return re.sub(r"\?\S+", "", re.sub(r"(?<=://)[^\s?]*@", "", text))


def failure_of(subject: object, error: Exception) -> FetchError:
    """Whatever went wrong with a source, foreseen or not, as that source's failure."""
    if isinstance(error, FetchError):
        return error
    return FetchError(f"{subject} failed: {reason_for(error)}.")


def reason_for(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return without_secrets(str(error)).rstrip(".") or type(error).__name__
