"""Redirects, pauses, proxies and certificates: whatever goes wrong is a `FetchError`."""

import socket
import ssl
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx
import pytest
import trustme

from forecaster.intake.feeds.http import open_downloader
from forecaster.intake.feeds.requests import FetchError, Request, UnreachableError
from tests.office import TODAY
from tests.servers import Imd, free_port, in_turn, serving, status

FORM = {"rain": f"{TODAY:%d%m%Y}"}


def download(url, form=None):
    with open_downloader() as downloader:
        return downloader.download(Request(url, 100, 60, form=form)).body


def failure(url, form=None):
    with pytest.raises(FetchError) as raised:
        download(url, form)
    return str(raised.value)


@pytest.mark.parametrize("code", [301, 302, 307, 308])
def test_a_redirected_post_keeps_its_form(imd, code):
    imd.replies[TODAY] = in_turn(status(code, ("Location", "/moved.php")), b"rain")
    assert download(f"{imd.url}/rain.php", FORM) == b"rain"
    assert imd.requests == [TODAY, TODAY]


def test_a_post_that_is_sent_on_to_an_empty_page_does_not_pass_for_unpublished(imd):
    imd.replies[TODAY] = status(303, ("Location", "/"))
    assert "empty page" in failure(f"{imd.url}/rain.php", FORM)


@pytest.mark.parametrize(
    "location", ["http://127.0.0.1:99999/?key=hush", "http://127.0.0.1:x/", "ftp://127.0.0.1/", "/"]
)
def test_a_bad_redirect_is_a_failure_that_shows_no_key(imd, location, no_waits_between_retries):
    imd.otherwise = status(302, ("Location", location))
    message = failure(imd.url.replace("//", "//desk:hush@") + "/table.csv?api-key=hush")
    assert message.startswith(f"{imd.url}/table.csv ")
    assert "hush" not in message


def test_a_short_retry_after_is_waited_out(imd):
    asked_at = []

    def noting(reply):
        return lambda handler: (asked_at.append(time.monotonic()), reply(handler))

    imd.otherwise = noting(in_turn(status(503, ("Retry-After", "1")), b"rain"))
    assert download(imd.url) == b"rain"
    assert asked_at[1] - asked_at[0] >= 1


@pytest.mark.parametrize(
    "pause", ["3600", format_datetime(datetime.now(UTC) + timedelta(days=1), True)], ids=["s", "at"]
)
def test_a_long_retry_after_keeps_every_request_from_that_server(imd, pause):
    imd.otherwise = status(429, ("Retry-After", pause))
    with open_downloader() as downloader:
        for path in ("a", "b"):
            with pytest.raises(UnreachableError, match="to be left for"):
                downloader.download(Request(f"{imd.url}/{path}", 100, 60))
    assert len(imd.requests) == 1


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (httpx.ConnectTimeout(""), "failed: no connection in 15 s"),
        (httpx.ReadError(""), "ReadError"),
    ],
)
def test_a_failure_without_words_is_given_some(
    imd, monkeypatch, no_waits_between_retries, error, words
):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(httpx.AsyncClient, "stream", fail)
    assert words in failure(imd.url)


@pytest.mark.parametrize("scheme", ["socks", "socks4", "http"])
def test_a_dead_proxy_is_a_failure_unless_another_setting_overrules_it(
    imd, monkeypatch, no_waits_between_retries, scheme
):
    imd.otherwise = b"rain"
    monkeypatch.setenv("all_proxy", f"{scheme}://desk:hush@127.0.0.1:{free_port()}/")
    message = failure(imd.url)
    assert "failed through the proxy" in message
    assert "hush" not in message
    monkeypatch.setenv("http_proxy", imd.url)
    assert download(f"http://127.0.0.1:{free_port()}/") == b"rain"
    monkeypatch.delenv("http_proxy")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    assert download(imd.url) == b"rain"


def test_a_desktops_socks_proxy_is_used(imd, monkeypatch):
    class Socks(Imd):
        def finish_request(self, link, address):
            for reply in (b"\5\0", b"\5\0\0\1" + socket.inet_aton("127.0.0.1") + b"\0\0"):
                link.recv(300)
                link.sendall(reply)
            super().finish_request(link, address)

    with serving(Socks()) as proxy:
        proxy.otherwise = b"by proxy"
        monkeypatch.setenv("all_proxy", proxy.url.replace("http", "socks"))
        assert download(imd.url) == b"by proxy"


def test_certificates_are_the_systems_and_a_stale_setting_fails_only_https(
    imd, tmp_path, monkeypatch, no_waits_between_retries
):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    secure = Imd()
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    imd.otherwise = secure.otherwise = lambda it: it.send(b"ok", headers=[("Content-Length", "2")])
    url = secure.url.replace("http", "https")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "office.pem"))
    with serving(secure):
        assert "certificate verify failed" in failure(url)
        assert download(imd.url) == b"ok"
        authority.cert_pem.write_to_path(tmp_path / "office.pem")
        assert download(url) == b"ok"
