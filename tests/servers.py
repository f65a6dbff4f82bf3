"""Loopback stand-ins for IMD's servers and a mail relay, which misbehave on request."""

import asyncio
import socket
import threading
from contextlib import contextmanager, suppress
from datetime import datetime
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

from aiosmtpd.controller import Controller

from tests import loopback_only  # noqa: F401

# As in the real table, three headings hold a line break and two are misspelt.
TABLE_HEADER = (
    "State,District,Date,Daily Actual,Daily Normal,Daily Departure Per,Daily Category,"
    '"Weekly \nActual",Cumulative Departue Per,"Cumulative \nCategory",Monthly Acutual,'
    '"Monthly \nDeparture Per"\n'
)


def district_table(rows):
    """Rows of (state, district, date, actual, normal, category)."""
    lines = (
        f"{state},{district.upper()},{day},{actual},{normal},0%,{category},0,0%,N,0,0%\n"
        for state, district, day, actual, normal, category in rows
    )
    return (TABLE_HEADER + "".join(lines)).encode()


class Server(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.requests = []
        self.closing = threading.Event()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}"


class Handler(BaseHTTPRequestHandler):
    def send(self, body, status=200, headers=()):
        """Like IMD's server, with no Content-Length."""
        self.send_response(status)
        for header in (("Content-Type", "application/octet-stream"), *headers):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Imd(Server):
    """`replies` maps a date, a year or "table" to bytes, or to a function of the handler."""

    def __init__(self):
        super().__init__(ImdHandler)
        self.replies = {}
        self.otherwise = b""

    def settings(self, *, grid=True, table=True):
        return f"""
            [sources.imd_grid]
            enabled = {str(grid).lower()}
            url = "{self.url}/rain.php"
            archive_url = "{self.url}/rainfall.php"
            [sources.imd_district]
            enabled = {str(table).lower()}
            url = "{self.url}/table.csv"
        """


class ImdHandler(Handler):
    def do_GET(self):
        self.answer("table")

    def do_POST(self):
        (period,) = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["rain"]
        is_year = self.path == "/rainfall.php"
        self.answer(int(period) if is_year else datetime.strptime(period, "%d%m%Y").date())  # noqa: DTZ007

    def answer(self, subject):
        self.server.requests.append(subject)
        reply = self.server.replies.get(subject, self.server.otherwise)
        with suppress(ConnectionError):
            reply(self) if callable(reply) else self.send(reply)


def status(code, *headers):
    return lambda handler: handler.send(b"no", code, headers)


def hang_up(handler):
    handler.connection.shutdown(socket.SHUT_RDWR)


def trickle(handler):
    """A byte at a time for a minute, which no timeout between reads would catch."""
    handler.send(b"")
    for _ in range(1200):
        if handler.server.closing.wait(0.05):
            break
        handler.wfile.write(b"\0")


def in_turn(*replies):
    remaining = list(replies)

    def reply(handler):
        this = remaining.pop(0) if len(remaining) > 1 else remaining[0]
        this(handler) if callable(this) else handler.send(this)

    return reply


def serve_imd():
    return serving(Imd())


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


class Relay:
    """`refusals` maps an address to a reply, and `pauses` to the seconds before DATA is answered.

    `drops` holds the addresses whose link drops after DATA.
    """

    def __init__(self):
        self.port = free_port()
        self.received = []
        self.envelopes = []
        self.refusals = {}
        self.drops = set()
        self.answer = "250 OK"
        self.pauses = {}

    def settings(self, security="none", extra=""):
        return f"""
            [mail]
            host = "localhost"
            port = {self.port}
            security = "{security}"
            sender = "rain@example.org"
            operator = "desk@example.org"
            {extra}
            [[mail.recipients]]
            address = "kota@example.org"
            districts = ["Kota", "Bundi"]
            [[mail.recipients]]
            address = "state@example.org"
        """

    def to(self, address):
        return [message for message in self.received if message["To"] == address]

    async def handle_RCPT(self, server, session, envelope, address, options):  # noqa: N802
        if address in self.refusals:
            return self.refusals[address]
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):  # noqa: N802
        self.received.append(message_from_bytes(envelope.content, policy=policy.default))
        self.envelopes.append(envelope.rcpt_tos)
        if self.drops.intersection(envelope.rcpt_tos):
            server.transport.abort()
        await asyncio.sleep(self.pauses.get(envelope.rcpt_tos[0], 0))
        return self.answer


@contextmanager
def serve_mail(xoauth2=None, **options):
    relay = Relay()
    if xoauth2:
        relay.auth_XOAUTH2 = xoauth2
    controller = Controller(relay, hostname="127.0.0.1", port=relay.port, **options)
    controller.start()
    try:
        yield relay
    finally:
        controller.stop()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
