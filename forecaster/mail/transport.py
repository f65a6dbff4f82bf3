"""Handing one message to the mail server."""

import smtplib
import ssl
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from email.message import EmailMessage

from forecaster.config import PASSWORD_VARIABLE, Mail
from forecaster.mail.connection import SmtpConnection, connect
from forecaster.mail.failures import RefusalError, ServerError, UnconfirmedError, reply_text
from forecaster.mail.login import Login

USUAL_PORTS = {"starttls": 587, "tls": 465, "none": 25}
LOGIN_REQUIRED, TOO_LARGE = 530, 552

# From connecting to naming the recipient. Giving up here cannot cause a duplicate.
ENVELOPE_SECONDS = 90
# RFC 5321, 4.5.3.2: two minutes to start the data, three to send it, and ten for the answer.
DATA_SECONDS = (2 + 3 + 10) * 60
QUIT_SECONDS = 5


def send(
    settings: Mail,
    message: EmailMessage,
    *,
    login: Login | None,
    before_data: Callable[[], None] = lambda: None,
) -> str:
    """Send on a connection of its own, as relays hang up after a few. Returns the server's words.

    Until `before_data` is called, the server certainly does not have the message.
    """
    port, content = settings.port or USUAL_PORTS[settings.security], message.as_bytes()
    (recipient,) = message["To"].addresses
    with ExitStack() as stack:
        try:
            context = ssl.create_default_context(cafile=settings.ca_file)
            smtp = connect(
                settings.host, port, settings.security, context, seconds=ENVELOPE_SECONDS
            )
            stack.enter_context(closing(smtp))
            if login:
                login.authenticate(smtp)
            _send_envelope(smtp, settings.sender, recipient.addr_spec, len(content))
        except (OSError, UnicodeError) as error:
            raise ServerError(
                f"Mail server {settings.host}:{port}: {_explain(error)}",
                is_timeout=TimeoutError in map(type, (error, error.__context__)),
            ) from None
        before_data()
        receipt = _send_data(smtp, content)
        smtp.set_deadline(QUIT_SECONDS)
        with suppress(OSError):
            smtp.quit()
    return receipt


def _send_envelope(smtp: SmtpConnection, sender: str, address: str, size_bytes: int) -> None:
    smtp.ehlo_or_helo_if_needed()
    code, reply = smtp.mail(sender, [f"SIZE={size_bytes}"] if smtp.has_extn("size") else [])
    if code == TOO_LARGE:
        raise RefusalError(code, reply)
    if _is_positive(code):
        code, reply = smtp.rcpt(address)
        if _is_positive(code):
            return
        if code != LOGIN_REQUIRED:
            raise RefusalError(code, reply, is_reply_to_rcpt=True)
    raise ServerError(
        f"The mail server turned us away: {code} {reply_text(reply)}. Check mail.sender, "
        f"mail.username, and {PASSWORD_VARIABLE} or mail.token_command."
    )


def _send_data(smtp: SmtpConnection, content: bytes) -> str:
    smtp.set_deadline(DATA_SECONDS)
    try:
        code, reply = smtp.data(content)
    except smtplib.SMTPDataError as error:
        raise RefusalError(error.smtp_code, error.smtp_error) from None
    except OSError as error:
        if smtp.is_past_deadline:
            reason = f"the server did not answer within {DATA_SECONDS // 60} minutes"
        else:
            reason = f"the link dropped before the server answered: {error}"
        raise UnconfirmedError(reason, is_timeout=smtp.is_past_deadline) from None
    if _is_positive(code):
        return f"{code} {reply_text(reply)}"
    if 400 <= code < 600:
        raise RefusalError(code, reply)
    reason = f"the server's answer made no sense: {reply_text(reply)}"
    raise UnconfirmedError(reason)


def _is_positive(code: int) -> bool:
    return 200 <= code < 300


def _explain(error: Exception) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return (
                f"its certificate is not trusted ({error.verify_message}). "
                "If your office signs its own, name its authority's file in mail.ca_file."
            )
        case FileNotFoundError():
            return "mail.ca_file does not exist."
        case smtplib.SMTPResponseException():
            words = f"it answered {error.smtp_code} {reply_text(error.smtp_error)}"
        case _:
            words = str(error)
    return f"{words.rstrip('.')}. Check mail.host, mail.port and mail.security."
