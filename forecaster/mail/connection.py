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
    def __init__(self, smtp: "SmtpConnection", sock: socket.socket) -> None:
        self.smtp, self.sock, self.bytes_read = smtp, sock, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.bytes_read > MAX_REPLY_BYTES:
            raise OSError("its reply does not end")
        self.sock.settimeout(self.smtp.seconds_left())
        count = self.sock.recv_into(buffer)
        self.bytes_read += count
        return count


class SmtpConnection(smtplib.SMTP):
    def __init__(self, host: str, port: int, *, seconds: float, **options: Any) -> None:
        self.set_deadline(seconds)
        super().__init__(host, port, timeout=seconds, **options)

    def set_deadline(self, seconds: float) -> None:
        """All that follows must be over within this time."""
        self.deadline = time.monotonic() + seconds

    def seconds_left(self) -> float:
        if self.is_past_deadline:
            raise TimeoutError("timed out")
        return self.deadline - time.monotonic()

    @property
    def is_past_deadline(self) -> bool:
        return time.monotonic() >= self.deadline

    def getreply(self) -> tuple[int, bytes]:
        if self.file is None and self.sock:
            self.file = io.BufferedReader(_Replies(self, self.sock))
        return super().getreply()


class _TlsConnection(SmtpConnection, smtplib.SMTP_SSL):
    pass


def connect(
    host: str, port: int, security: str, context: ssl.SSLContext, *, seconds: float
) -> SmtpConnection:
    """There is no fallback from TLS. smtplib verifies no certificate without a context."""
    if security == "tls":
        return _TlsConnection(host, port, seconds=seconds, context=context)
    smtp = SmtpConnection(host, port, seconds=seconds)
    try:
        if security == "starttls":
            smtp.starttls(context=context)
    except OSError:
        smtp.close()
        raise
    return smtp
