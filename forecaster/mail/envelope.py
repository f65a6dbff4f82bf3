"""The headers that all our messages share."""

import hashlib
from datetime import datetime
from email.message import EmailMessage
from email.policy import SMTP

from forecaster.config import Mail


def new_message(
    settings: Mail, address: str, subject: str, text: str, *, identity: str, now: datetime
) -> EmailMessage:
    """A message to one person. A resend has the same `identity`, so mail programs show it once."""
    digest = hashlib.sha256(f"{identity} {address}".encode()).hexdigest()[:32]
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    message["From"] = settings.sender
    message["To"] = address
    message["Subject"] = " ".join(subject.split())
    message["Date"] = now
    message["Message-ID"] = f"<{digest}@{settings.sender.rpartition('@')[2]}>"
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(text)
    return message
