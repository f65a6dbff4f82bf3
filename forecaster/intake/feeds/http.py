"""Polite, bounded downloads from servers that stall, drop and answer with the wrong thing."""

import asyncio
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version

import httpx
import stamina

from forecaster.errors import ForecasterError

ATTEMPTS = 3
CONNECT_SECONDS = 15
# Between requests, rest for this share of the time that the server took over the last one.
REST_SHARE = 0.25
MAX_REST_SECONDS = 10


class FetchError(ForecasterError):
    """The server's answer is of no use."""


class PassingFetchError(FetchError):
    """Worth asking again at once."""


class UnreachableError(PassingFetchError):
    """There was no answer, or the server asked to be left alone."""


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

    def __str__(self) -> str:
        url = httpx.URL(self.url).copy_with(userinfo=b"")
        return " ".join(
            [str(url), *(f"({key}={value})" for key, value in (self.form or {}).items())]
        )


@dataclass(frozen=True)
class Reply:
    body: bytes
    disposition: str


class Downloader:
    """Makes one request at a time. It is asynchronous inside only to enforce whole deadlines."""

    def __init__(self, runner: asyncio.Runner, client: httpx.AsyncClient) -> None:
        self._runner = runner
        self._client = client
        self._rested_at = 0.0

    def download(self, request: Request) -> Reply:
        try:
            return self._runner.run(
                asyncio.wait_for(self._retry(request), request.deadline_seconds)
            )
        except TimeoutError:
            seconds = request.deadline_seconds
            raise UnreachableError(
                f"{request} did not answer in full in {seconds:.0f} s."
            ) from None

    async def _retry(self, request: Request) -> Reply:
        await asyncio.sleep(self._rested_at - time.monotonic())
        retrying = stamina.retry(
            on=PassingFetchError, attempts=ATTEMPTS, timeout=None, wait_initial=0.5
        )
        return await retrying(self._attempt)(request)

    async def _attempt(self, request: Request) -> Reply:
        started_at = time.monotonic()
        method = "POST" if request.form else "GET"
        try:
            async with self._client.stream(method, request.url, data=request.form) as response:
                _check_status(request, response)
                body = await _read_body(request, response)
        except httpx.RequestError as error:
            raise UnreachableError(f"{request} failed: {error or type(error).__name__}.") from None
        finally:
            taken_seconds = time.monotonic() - started_at
            self._rested_at = time.monotonic() + min(REST_SHARE * taken_seconds, MAX_REST_SECONDS)
        return Reply(body, response.headers.get("content-disposition", ""))


@contextmanager
def open_downloader() -> Iterator[Downloader]:
    stamina.instrumentation.set_on_retry_hooks([])
    client = httpx.AsyncClient(
        headers={"User-Agent": f"forecaster/{version('forecaster')} (daily rainfall desk)"},
        timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
        follow_redirects=True,
    )
    with asyncio.Runner() as runner:
        try:
            yield Downloader(runner, client)
        finally:
            runner.run(client.aclose())


def _check_status(request: Request, response: httpx.Response) -> None:
    if response.status_code == httpx.codes.OK:
        return
    message = f"{request} answered {response.status_code} {response.reason_phrase}."
    if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
        raise UnreachableError(message)
    if response.is_server_error:
        raise PassingFetchError(message)
    raise FetchError(f"{message} Check the address under [sources] in forecaster.toml.")


async def _read_body(request: Request, response: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > request.max_bytes:
            raise FetchError(f"{request} sent more than the {request.max_bytes:,} bytes allowed.")
    if body[:200].lstrip().lower().startswith((b"<!doctype", b"<html", b"<head", b"<body")):
        raise FetchError(f"{request} sent a web page instead of readings.")
    if request.has_exact_size and 0 < len(body) < request.max_bytes:
        raise PassingFetchError(f"{request} sent {len(body):,} bytes of {request.max_bytes:,}.")
    return bytes(body)
