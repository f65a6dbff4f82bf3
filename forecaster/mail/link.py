"""An SMTP connection whose replies must come by a deadline.

smtplib's own timeout is between one read and the next, so a server that keeps sending lines
would hold it for ever.
"""

import io
import smtplib
import socket
import ssl
import time
from typing import Any

# Real replies are a few hundred bytes.
MAX_REPLY_BYTES = 100_000


class _Replies(io.RawIOBase):
    def __init__(self, link: "Link", connection: socket.socket) -> None:
        self.link, self.connection, self.bytes_read = link, connection, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.bytes_read > MAX_REPLY_BYTES:
            raise OSError("its reply does not end")
        self.connection.settimeout(self.link.seconds_left())
        count = self.connection.recv_into(buffer)
        self.bytes_read += count
        return count


class Link(smtplib.SMTP):
    def __init__(self, host: str, port: int, *, seconds: float, **options: Any) -> None:
        self.allow(seconds)
        super().__init__(host, port, timeout=seconds, **options)

    def allow(self, seconds: float) -> None:
        """All that follows must be over within this time."""
        self.deadline = time.monotonic() + seconds

    def seconds_left(self) -> float:
        if self.has_run_out:
            raise TimeoutError("timed out")
        return self.deadline - time.monotonic()

    @property
    def has_run_out(self) -> bool:
        return time.monotonic() >= self.deadline

    def getreply(self) -> tuple[int, bytes]:
        if self.file is None and self.sock:
            self.file = io.BufferedReader(_Replies(self, self.sock))
        return super().getreply()


class _TlsLink(Link, smtplib.SMTP_SSL):
    pass


def open_link(
    host: str, port: int, security: str, context: ssl.SSLContext, *, seconds: float
) -> Link:
    """There is no fallback from TLS. smtplib verifies no certificate without a context."""
    if security == "tls":
        return _TlsLink(host, port, seconds=seconds, context=context)
    link = Link(host, port, seconds=seconds)
    try:
        if security == "starttls":
            link.starttls(context=context)
    except OSError:
        link.close()
        raise
    return link
