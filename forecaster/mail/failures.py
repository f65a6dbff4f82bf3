"""The ways in which a send can fail, and whose fault a server's refusal is."""

import re

from forecaster.errors import ForecasterError

MAX_REPLY_CHARACTERS = 400

# RFC 3463: no such mailbox or domain, bad syntax, moved, disabled, too large, takes no mail.
_PERMANENT_STATUSES = {"5.1.0", "5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10", "5.2.1", "5.3.4"}
_NO_SUCH_MAILBOX_CODES = {501, 550, 551, 553, 556}
_STATUS = re.compile(r"\b[45]\.\d{1,3}\.\d{1,3}\b(?!\.\d)")
_ADDRESS_OR_LINK = re.compile(r"\S+@\S+|https?://\S+")
_ABOUT_THE_SENDER = re.compile(
    r"sender|sending|relay(?! recipient)|rcpthosts|auth|log ?in|quota|limit|\brate\b|too many|spam"
    r"|block|blacklist|policy|denied|not (allowed|permitted)|reputation|spf|dkim|dmarc|\bfull\b",
    re.IGNORECASE,
)
_NO_SUCH_USER = re.compile(r"(no such|unknown) (user|mailbox|recipient)|user unknown", re.I)
_TOO_LARGE = re.compile(r"\bsize\b|too (large|big|much)", re.IGNORECASE)


class SmtpError(ForecasterError):
    def __init__(self, reason: str, *, is_timeout: bool = False) -> None:
        super().__init__(reason)
        self.is_timeout = is_timeout


class ServerError(SmtpError):
    """The server or our settings are at fault, so no message can go now."""


class RefusalError(ForecasterError):
    """The server turned down one message."""

    def __init__(self, code: int, reply: bytes | str, *, is_reply_to_rcpt: bool = False) -> None:
        text = reply_text(reply)
        super().__init__(f"the server answered {code} {text}")
        self.is_permanent = code >= 500 and _is_permanent(code, text, is_reply_to_rcpt)


class UnconfirmedError(SmtpError):
    """No answer came to a message, so the server may or may not have it."""


def reply_text(reply: bytes | str) -> str:
    """The server's own words, on one line that is safe to print."""
    text = reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    words = "".join(char if char.isprintable() else " " for char in text).split()
    return " ".join(words)[:MAX_REPLY_CHARACTERS]


def _is_permanent(code: int, text: str, is_reply_to_rcpt: bool) -> bool:
    """Only a dead address or an oversized message is final; what a sender can mend is not."""
    words, status = _ADDRESS_OR_LINK.sub("", text), _STATUS.search(text)
    if code == 552 and _TOO_LARGE.search(words):
        return True
    if status and status[0] != "5.0.0":
        return status[0] in _PERMANENT_STATUSES and not re.search("sender", words, re.IGNORECASE)
    if _ABOUT_THE_SENDER.search(words):
        return False
    return bool(_NO_SUCH_USER.search(words)) or (
        is_reply_to_rcpt and code in _NO_SUCH_MAILBOX_CODES
    )
