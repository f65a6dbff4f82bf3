"""SMTP with verified TLS and no fallback, telling apart the ways in which a send can fail."""

import smtplib
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from email.message import EmailMessage

from forecaster.config import PASSWORD_VARIABLE, Mail
from forecaster.errors import ForecasterError

TIMEOUT_SECONDS = 60
USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}
LOOPBACK_HOSTS = {"localhost", "127.0.0.1", "::1"}
LOGIN_REQUIRED = 530


class ServerError(ForecasterError):
    """The server or our settings are at fault, so no message can go now."""


class RefusalError(ForecasterError):
    """The server turned down one message."""

    def __init__(self, code: int, reply: bytes | str) -> None:
        super().__init__(f"{code} {_text(reply)}")
        self.is_permanent = code >= 500


class UnconfirmedError(ForecasterError):
    """The link dropped during a send, so the server may or may not have the message."""


@contextmanager
def open_smtp(settings: Mail, password: str | None) -> Iterator[smtplib.SMTP]:
    port = settings.port or USUAL_PORTS[settings.security]
    try:
        smtp = _connect(settings, port, password)
    except OSError as error:
        raise ServerError(f"Mail server {settings.host}:{port}: {_explain(error)}") from None
    with closing(smtp):
        yield smtp
        with suppress(OSError):
            smtp.quit()


def send(smtp: smtplib.SMTP, message: EmailMessage) -> None:
    """One message in one envelope, since smtplib hides a refusal of only some recipients."""
    try:
        smtp.send_message(message)
    except smtplib.SMTPRecipientsRefused as error:
        ((code, reply),) = error.recipients.values()
        raise _refusal(code, reply) from None
    except smtplib.SMTPSenderRefused as error:
        # This is where a server says that a message is too large; all else is about our settings.
        if error.smtp_code == 552:
            raise RefusalError(error.smtp_code, error.smtp_error) from None
        raise _turned_away(error.smtp_code, error.smtp_error) from None
    except smtplib.SMTPDataError as error:
        raise _refusal(error.smtp_code, error.smtp_error) from None
    except OSError as error:
        raise UnconfirmedError(
            f"the connection dropped before the server answered: {error}"
        ) from None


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


def _refusal(code: int, reply: bytes | str) -> ForecasterError:
    return _turned_away(code, reply) if code == LOGIN_REQUIRED else RefusalError(code, reply)


def _turned_away(code: int, reply: bytes | str) -> ServerError:
    return ServerError(
        f"The mail server turned us away: {code} {_text(reply)}. "
        f"Check mail.sender, mail.username and {PASSWORD_VARIABLE}."
    )


def _text(reply: bytes | str) -> str:
    return " ".join((reply.decode(errors="replace") if isinstance(reply, bytes) else reply).split())
