"""SMTP with verified TLS and no fallback, telling apart the ways in which a send can fail."""

import smtplib
import ssl
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from email.message import EmailMessage

from forecaster.config import PASSWORD_VARIABLE, Mail
from forecaster.errors import ForecasterError

TIMEOUT_SECONDS = 60
USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}
LOOPBACK_HOSTS = {"localhost", "127.0.0.1", "::1"}
ACCEPTED, WILL_FORWARD, LOGIN_REQUIRED, TOO_LARGE = 250, 251, 530, 552


class ServerError(ForecasterError):
    """The server or our settings are at fault, so no message can go now."""


class RefusalError(ForecasterError):
    """The server turned down one message."""

    def __init__(self, code: int, reply: bytes | str) -> None:
        super().__init__(f"the server answered {code} {_text(reply)}")
        self.is_permanent = code >= 500


class UnconfirmedError(ForecasterError):
    """The link dropped during a send, so the server may or may not have the message."""


def send(
    settings: Mail,
    message: EmailMessage,
    *,
    password: str | None,
    before_data: Callable[[], None] = lambda: None,
) -> None:
    """One message, on a connection of its own: relays hang up after a few.

    Until `before_data` is called, the server certainly does not have the message.
    """
    port, content = settings.port or USUAL_PORTS[settings.security], message.as_bytes()
    with ExitStack() as stack:
        try:
            smtp = stack.enter_context(closing(_connect(settings, port, password)))
            _offer(smtp, settings.sender, message["To"], len(content))
        except OSError as error:
            raise ServerError(f"Mail server {settings.host}:{port}: {_explain(error)}") from None
        before_data()
        try:
            code, reply = smtp.data(content)
        except smtplib.SMTPDataError as error:
            raise RefusalError(error.smtp_code, error.smtp_error) from None
        except OSError as error:
            raise UnconfirmedError(
                f"the link dropped before the server answered: {error}"
            ) from None
        if code != ACCEPTED:
            raise RefusalError(code, reply)
        with suppress(OSError):
            smtp.quit()


def _offer(smtp: smtplib.SMTP, sender: str, address: str, size_bytes: int) -> None:
    smtp.ehlo_or_helo_if_needed()
    code, reply = smtp.mail(sender, [f"SIZE={size_bytes}"] if smtp.has_extn("size") else [])
    is_about_message = code == TOO_LARGE
    if code == ACCEPTED:
        code, reply = smtp.rcpt(address)
        is_about_message = code != LOGIN_REQUIRED
    if code in {ACCEPTED, WILL_FORWARD}:
        return
    if is_about_message:
        raise RefusalError(code, reply)
    raise ServerError(
        f"The mail server turned us away: {code} {_text(reply)}. "
        f"Check mail.sender, mail.username and {PASSWORD_VARIABLE}."
    )


def _connect(settings: Mail, port: int, password: str | None) -> smtplib.SMTP:
    _check_login(settings, password)
    # smtplib verifies no certificate unless it is given a context.
    context = ssl.create_default_context(cafile=settings.ca_file)
    if settings.security == "tls":
        smtp: smtplib.SMTP = smtplib.SMTP_SSL(
            settings.host, port, timeout=TIMEOUT_SECONDS, context=context
        )
    else:
        smtp = smtplib.SMTP(settings.host, port, timeout=TIMEOUT_SECONDS)
    try:
        if settings.security == "starttls":
            smtp.starttls(context=context)
        if password:
            smtp.login(settings.username or settings.sender, password)
    except OSError:
        smtp.close()
        raise
    return smtp


def _check_login(settings: Mail, password: str | None) -> None:
    if settings.username and not password:
        raise ServerError(f"mail.username is set, so put the password in {PASSWORD_VARIABLE}.")
    if password and not (password + (settings.username or "")).isascii():
        raise ServerError(f"mail.username and {PASSWORD_VARIABLE} must be ASCII.")
    if password and settings.security == "none" and settings.host not in LOOPBACK_HOSTS:
        raise ServerError(
            f'With mail.security = "none" the password would travel in clear. Use "starttls" or '
            f'"tls", or unset {PASSWORD_VARIABLE}.'
        )


def _explain(error: OSError) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return (
                f"its certificate is not trusted ({error.verify_message}). "
                "If your office signs its own, name its authority's file in mail.ca_file."
            )
        case smtplib.SMTPAuthenticationError():
            # The reply is left out, as a server may repeat in it what it was sent.
            return (
                f"login refused ({error.smtp_code}). Check mail.username and {PASSWORD_VARIABLE}."
            )
        case FileNotFoundError():
            return "mail.ca_file does not exist."
    return f"{str(error).rstrip('.')}. Check mail.host, mail.port and mail.security."


def _text(reply: bytes | str) -> str:
    return " ".join((reply.decode(errors="replace") if isinstance(reply, bytes) else reply).split())
