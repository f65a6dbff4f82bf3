"""Polite, bounded downloads from servers that stall, drop and answer with the wrong thing."""

import asyncio
import ssl
import time
import urllib.request
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import TypeVar

import httpx
import stamina
import truststore

from forecaster.intake.feeds.requests import (
    DeadlineError,
    FetchError,
    NotFoundError,
    Reply,
    Request,
    TransientFetchError,
    UnreachableError,
    failure_of,
    reason_for,
    without_secrets,
)

Result = TypeVar("Result")

ATTEMPTS = 3
CONNECT_SECONDS = 15
MAX_REDIRECTS = 5
# Between requests, pause for this share of the time that the server took over the last one.
REST_SHARE = 0.25
MAX_REST_SECONDS = 10
# ECMWF's portal sends 401 at random.
TRANSIENT_STATUSES = (httpx.codes.UNAUTHORIZED, httpx.codes.REQUEST_TIMEOUT)


class Client:
    """Makes one attempt at each request. It raises nothing but `FetchError`."""

    def __init__(self) -> None:
        self._by_proxy: dict[str | None, httpx.AsyncClient] = {}
        self._busy_until: dict[bytes, float] = {}

    async def attempt(self, request: Request) -> Reply:
        try:
            async with _deadline(request):
                return await self._exchange(request)
        except httpx.ConnectTimeout:
            raise _unconnected(request, f"no connection in {CONNECT_SECONDS} s") from None
        except (httpx.ConnectError, httpx.ProxyError) as error:
            raise _unconnected(request, reason_for(error)) from None
        except httpx.RequestError as error:
            raise UnreachableError(f"{request} failed: {reason_for(error)}.") from None
        except Exception as error:
            raise failure_of(request, error) from None

    async def close(self) -> None:
        for client in self._by_proxy.values():
            await client.aclose()

    async def _exchange(self, request: Request) -> Reply:
        """httpx would follow a redirect without the form, so redirects are followed here."""
        url, form = httpx.URL(request.url), request.form
        host = url.netloc
        await self._keep_pause(request, host)
        for _ in range(MAX_REDIRECTS + 1):
            async with self._client_for(url).stream(
                "POST" if form else "GET", url, data=form, headers=_range_headers(request)
            ) as response:
                if response.has_redirect_location:
                    url = url.join(response.headers["location"])
                    form = None if response.status_code == httpx.codes.SEE_OTHER else form
                    continue
                if pause_seconds := _retry_after_seconds(response):
                    self._busy_until[host] = time.monotonic() + pause_seconds
                _check_status(request, response, pause_seconds)
                body = await _read_body(request, response)
            if request.form and not (form or body):
                raise FetchError(f"{request} was sent on to an empty page. Check the address.")
            return Reply(body, response.headers.get("content-disposition", ""))
        raise FetchError(f"{request} was redirected more than {MAX_REDIRECTS} times.")

    async def _keep_pause(self, request: Request, host: bytes) -> None:
        """A server's Retry-After holds for every request to it."""
        seconds = self._busy_until.get(host, 0) - time.monotonic()
        if seconds > 1:
            raise UnreachableError(
                f"{request} was not asked, as its server wants to be left for {seconds:.0f} s.",
                retry_after_seconds=seconds,
            )
        await asyncio.sleep(seconds)

    def _client_for(self, url: httpx.URL) -> httpx.AsyncClient:
        proxy = _proxy_for(url)
        if proxy not in self._by_proxy:
            try:
                self._by_proxy[proxy] = httpx.AsyncClient(
                    headers={
                        "User-Agent": f"forecaster/{version('forecaster')} (daily rainfall desk)"
                    },
                    timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
                    verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
                    proxy=proxy,
                    trust_env=False,
                )
            except (ValueError, httpx.InvalidURL):
                raise httpx.ProxyError("it is not the address of an HTTP or SOCKS5 proxy") from None
        return self._by_proxy[proxy]


class Downloader:
    """Makes one request at a time. It is asynchronous inside only to enforce whole deadlines."""

    def __init__(self, runner: asyncio.Runner, client: Client) -> None:
        self._runner = runner
        self._client = client
        self._rested_at = 0.0

    def download(self, request: Request) -> Reply:
        return self._runner.run(self._download(request))

    async def _download(self, request: Request) -> Reply:
        async with _deadline(request):
            await asyncio.sleep(self._rested_at - time.monotonic())
            return await with_retries(
                lambda: self._attempt(request), max_wait_seconds=request.deadline_seconds / 2
            )

    async def _attempt(self, request: Request) -> Reply:
        started_at = time.monotonic()
        try:
            return await self._client.attempt(request)
        finally:
            taken_seconds = time.monotonic() - started_at
            self._rested_at = time.monotonic() + min(REST_SHARE * taken_seconds, MAX_REST_SECONDS)


@contextmanager
def open_downloader() -> Iterator[Downloader]:
    client = Client()
    with asyncio.Runner() as runner:
        try:
            yield Downloader(runner, client)
        finally:
            runner.run(client.close())


async def with_retries(
    attempt: Callable[[], Awaitable[Result]], *, max_wait_seconds: float
) -> Result:
    """Retry a transient fault after a back-off, or after the wait that the server asks for.

    A server that asks for more than `max_wait_seconds` is not tried again.
    """

    def pause_after(error: BaseException) -> bool | float:
        if not isinstance(error, TransientFetchError) or isinstance(error, DeadlineError):
            return False
        return error.retry_after_seconds <= max_wait_seconds and (error.retry_after_seconds or True)

    @stamina.retry(
        on=pause_after, attempts=ATTEMPTS, timeout=None, wait_initial=0.5, wait_jitter=0.25
    )
    async def retried() -> Result:
        return await attempt()

    stamina.instrumentation.set_on_retry_hooks([])
    return await retried()


@asynccontextmanager
async def _deadline(request: Request) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(request.deadline_seconds):
            yield
    except TimeoutError:
        seconds = request.deadline_seconds
        raise DeadlineError(f"{request} did not answer in full in {seconds:.0f} s.") from None


def _proxy_for(url: httpx.URL) -> str | None:
    """httpx refuses all requests if any proxy variable is odd, even one that they would not use."""
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    # Desktops write socks:// for SOCKS5.
    return proxy.replace("socks://", "socks5://") if "://" in proxy else f"http://{proxy}"


def _unconnected(request: Request, reason: str) -> UnreachableError:
    proxy = _proxy_for(httpx.URL(request.url))
    way = f" through the proxy {without_secrets(proxy)}" if proxy else ""
    return UnreachableError(
        f"{request} failed{way}: {reason}. See 'Proxies and certificates' in docs/sources.md."
    )


def _range_headers(request: Request) -> dict[str, str]:
    if request.first_byte is None:
        return {}
    last_byte = request.first_byte + request.max_bytes - 1 if request.has_exact_size else ""
    return {"Range": f"bytes={request.first_byte}-{last_byte}", "Accept-Encoding": "identity"}


def _retry_after_seconds(response: httpx.Response) -> float:
    """It is a count of seconds or a date (RFC 9110, 10.2.3)."""
    asked = response.headers.get("retry-after", "") if response.is_error else ""
    with suppress(TypeError, ValueError):
        if asked.isdecimal():
            return float(asked)
        return max((parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds(), 0)
    return 0


def _check_status(request: Request, response: httpx.Response, pause_seconds: float) -> None:
    status = response.status_code
    if status == (httpx.codes.OK if request.first_byte is None else httpx.codes.PARTIAL_CONTENT):
        return
    message = f"{request} answered {status} {response.reason_phrase}".rstrip()
    if status == httpx.codes.OK:
        raise FetchError(f"{message}, with the whole file in place of the range asked for.")
    if pause_seconds:
        message += f", and asked to be left for {pause_seconds:.0f} s"
    if pause_seconds or status == httpx.codes.TOO_MANY_REQUESTS:
        raise UnreachableError(f"{message}.", retry_after_seconds=pause_seconds)
    if response.is_server_error or status in TRANSIENT_STATUSES:
        raise TransientFetchError(f"{message}.")
    kind = NotFoundError if status == httpx.codes.NOT_FOUND else FetchError
    raise kind(f"{message}. Check the address under [sources] in forecaster.toml.")


async def _read_body(request: Request, response: httpx.Response) -> bytes:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > request.max_bytes:
            raise FetchError(f"{request} sent more than the {request.max_bytes:,} bytes allowed.")
    if body[:200].lstrip().lower().startswith((b"<!doctype", b"<html", b"<head", b"<body")):
        raise FetchError(f"{request} sent a web page instead of data.")
    if request.has_exact_size and 0 < len(body) < request.max_bytes:
        raise TransientFetchError(f"{request} sent {len(body):,} bytes of {request.max_bytes:,}.")
    return bytes(body)
