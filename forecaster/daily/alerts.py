"""Telling the operator of trouble, once a day for each kind.

What has been said is marked by an empty file rather than in the ledger, because the trouble may
be a full disk or a damaged database.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from enum import Enum

from forecaster.config import Mail
from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.mail.envelope import new_message
from forecaster.mail.transport import send
from forecaster.rain.days import IST, ist_date


class Trouble(Enum):
    FAILED = "the run failed"
    DEGRADED = "the run was degraded and needs attention"
    INBOX = "files in the inbox need attention"


def alert_operator(
    home: Home,
    settings: Mail | None,
    trouble: Trouble,
    notices: Sequence[str],
    *,
    password: str | None,
    now: datetime,
) -> list[str]:
    """Returns why the operator could not be told, if so. `now` is when the run began."""
    today, prefix = ist_date(now), f"told-{trouble.name.lower()}"
    told = home.state / f"{prefix}-{today}"
    if not (settings and settings.operator) or told.exists():
        return []
    subject = f"forecaster {today}: {trouble.value}"
    text = "\n".join(
        [
            f"In {home.root} at {now.astimezone(IST):%H:%M} IST, {trouble.value}:",
            "",
            *(f"- {notice}" for notice in notices),
            "",
            "This is said once a day. `forecaster status` shows how things stand now.",
        ]
    )
    message = new_message(
        settings, settings.operator, subject, text, identity=f"{home.root} {subject}", now=now
    )
    try:
        send(settings, message, password=password)
    except ForecasterError as error:
        return [f"The operator, {settings.operator}, could not be told: {error}"]
    with suppress(OSError):
        home.make_state_folder()
        for earlier in home.state.glob(f"{prefix}-*"):
            earlier.unlink()
        told.touch()
    return []
