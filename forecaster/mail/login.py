"""Logging in to the mail server, with a password or an OAuth token."""

import base64
import re
import smtplib
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from forecaster.config import PASSWORD_VARIABLE, Mail
from forecaster.mail.failures import ServerError, reply_text

LOOPBACK_HOSTS = {"localhost", "127.0.0.1", "::1"}
TOKEN_WAIT_SECONDS = 60
# RFC 6750's b64token, and the two marks that Microsoft's personal accounts add.
_TOKEN = re.compile(r"[\w.~+/=!*$-]+", re.ASCII)


@dataclass(frozen=True)
class Login:
    username: str
    secret: str = field(repr=False)
    is_token: bool

    def authenticate(self, smtp: smtplib.SMTP) -> None:
        smtp.ehlo_or_helo_if_needed()
        try:
            if self.is_token:
                # A challenge holds the reason for a refusal, and wants an empty line in reply.
                smtp.auth("XOAUTH2", lambda challenge=None: "" if challenge else self._bearer)
            else:
                smtp.login(self.username, self.secret)
        except smtplib.SMTPAuthenticationError as error:
            setting = "mail.token_command" if self.is_token else PASSWORD_VARIABLE
            raise ServerError(
                f"The mail server refused the login: {error.smtp_code} "
                f"{self._without_secret(error.smtp_error)}. Check mail.username and {setting}."
            ) from None

    @property
    def _bearer(self) -> str:
        return f"user={self.username}\1auth=Bearer {self.secret}\1\1"

    def _without_secret(self, reply: bytes | str) -> str:
        """A server may repeat in its reply what it was sent."""
        text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
        sent = (self._bearer, f"\0{self.username}\0{self.secret}", self.secret)
        for form in (*(base64.b64encode(each.encode()).decode() for each in sent), self.secret):
            text = text.replace(form, "***")
        return reply_text(text)


def prepare_login(settings: Mail, password: str | None, *, folder: Path) -> Login | None:
    """None for a server that asks for no login. The token's command runs in `folder`."""
    if not (password or settings.token_command):
        if settings.username:
            raise ServerError(f"mail.username is set, so put the password in {PASSWORD_VARIABLE}.")
        return None
    if settings.security == "none" and settings.host not in LOOPBACK_HOSTS:
        raise ServerError(
            'With mail.security = "none" the login would travel in clear. Use "starttls" or '
            f'"tls", or drop {PASSWORD_VARIABLE} and mail.token_command.'
        )
    username = settings.username or settings.sender
    secret = _token(settings.token_command, folder) if settings.token_command else password or ""
    if not (username + secret).isascii():
        raise ServerError(f"mail.username and {PASSWORD_VARIABLE} must be ASCII.")
    return Login(username, secret, is_token=bool(settings.token_command))


def _token(command: Sequence[str], folder: Path) -> str:
    """Errors name only the program, because its arguments and output may hold secrets."""
    name = f"mail.token_command ({command[0]})"
    try:
        result = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TOKEN_WAIT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ServerError(f"{name} gave no token within {TOKEN_WAIT_SECONDS} s.") from None
    except OSError as error:
        raise ServerError(f"{name} could not be started: {error.strerror}.") from None
    if result.returncode:
        raise ServerError(
            f"{name} ended with status {result.returncode}. Run it in {folder} to see why."
        )
    token = result.stdout.decode(errors="replace").strip()
    if not _TOKEN.fullmatch(token):
        raise ServerError(f"{name} must print the access token and nothing else.")
    return token
