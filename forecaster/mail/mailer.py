"""The desk as a sender: the headers that all its messages share, and its login."""

import hashlib
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from email.header import Header
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formataddr
from functools import cached_property

from forecaster.config import Mail
from forecaster.files import replacing
from forecaster.home import Home
from forecaster.mail import transport
from forecaster.mail.failures import ServerError, SmtpError
from forecaster.mail.login import Login, prepare_login
from forecaster.rain.days import Clock


@dataclass
class Mailer:
    """For one run: it logs in with one token, and waits for a silent server only once."""

    home: Home
    settings: Mail
    clock: Clock
    password: str | None = field(default=None, repr=False)
    _has_timed_out: bool = field(default=False, init=False)

    def new_message(self, address: str, subject: str, text: str, *, identity: str) -> EmailMessage:
        """To one person. A resend has the same `identity`, so mail programs show it once."""
        settings = self.settings
        unique = f"{self._desk_id} {identity} {address.lower()}"
        digest = hashlib.sha256(unique.encode(errors="backslashreplace")).hexdigest()[:32]
        message = EmailMessage(SMTP.clone(cte_type="7bit", refold_source="none"))
        # Python drops the quotes from a long name when it folds it, which makes two senders of one.
        message.set_raw("From", formataddr((_one_line(settings.sender_name), settings.sender)))
        message["To"] = address
        if settings.reply_to:
            message["Reply-To"] = settings.reply_to
        # Python would start a subject of some lengths on the next line, after a space.
        folded = Header(_one_line(subject), header_name="Subject").encode(linesep="\r\n")
        message.set_raw("Subject", folded)
        message["Date"] = self.clock()
        message["Message-ID"] = f"<{digest}@{settings.sender.rpartition('@')[2]}>"
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(text.encode(errors="backslashreplace").decode())
        return message

    def send(self, message: EmailMessage, *, before_data: Callable[[], None] = lambda: None) -> str:
        """Returns the words with which the server accepted it."""
        if self._has_timed_out:
            raise ServerError(f"Mail server {self.settings.host} has stopped answering.")
        try:
            return transport.send(
                self.settings, message, login=self._login, before_data=before_data
            )
        except SmtpError as error:
            self._has_timed_out = error.is_timeout
            raise

    def send_test(self, address: str) -> str:
        text = "The mail settings work: the daily rain forecast can reach this address."
        identity = str(self.clock())
        return self.send(self.new_message(address, "forecaster: test", text, identity=identity))

    @cached_property
    def _login(self) -> Login | None:
        return prepare_login(self.settings, self.password, folder=self.home.root)

    @cached_property
    def _desk_id(self) -> str:
        """A random token and the home's path: containers share paths, and copies share tokens."""
        path, token = self.home.state / "desk-id", socket.gethostname()
        # A full disk must not stop the mail that tells of it.
        with suppress(OSError):
            if not path.exists():
                self.home.make_state_folder()
                with replacing(path) as partial:
                    partial.write_text(secrets.token_hex())
            token = path.read_bytes().hex()
        return f"{token} {self.home.root.resolve()}"


def _one_line(text: str) -> str:
    return " ".join(text.split())
