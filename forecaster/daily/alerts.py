"""Telling the operator each distinct thing once: a lasting fault once a day, an event once ever."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from enum import Enum

from forecaster.daily.desk import Desk
from forecaster.errors import ForecasterError
from forecaster.mail.envelope import new_message
from forecaster.mail.transport import send
from forecaster.rain.days import IST, ist_date
from forecaster.store.notices import Notice, is_told, mark_told, notice_of, untold_notices


class Trouble(Enum):
    FAILED = "the run failed"
    ATTENTION = "the desk needs attention"


def alert_operator(
    desk: Desk, trouble: Trouble, faults: Sequence[str], *, now: datetime, mail: bool = True
) -> list[str]:
    """Mail whichever of the run's faults and the posted notices are new, in one message.

    Returns them all for the terminal and the ledger, and why the operator could not be told, if so.
    """
    posted = untold_notices(desk.home)
    lines = list(dict.fromkeys([*faults, *(notice.text for notice in posted)]))
    daily = [_todays_notice(fault, ist_date(now)) for fault in faults]
    news = [*(notice for notice in daily if not is_told(desk.home, notice)), *posted]
    settings = desk.config.mail
    if not news:
        return lines
    if settings and settings.operator:
        if not mail:
            return lines
        subject = f"forecaster {ist_date(now)}: {trouble.value}"
        identity = " ".join([str(desk.home.root), *(notice.digest for notice in news)])
        text = _text(desk, trouble, news, now)
        message = new_message(
            settings, settings.operator, subject, text, identity=identity, now=now
        )
        try:
            send(settings, message, password=desk.password)
        except ForecasterError as error:
            return [*lines, f"The operator, {settings.operator}, could not be told: {error}"]
    with suppress(OSError):
        mark_told(desk.home, news, now=now)
    return lines


def _todays_notice(fault: str, today: date) -> Notice:
    """A fault is the same one if only its numbers differ, as servers' times and queue ids do."""
    wording = re.sub(r"\S*\d\S*", lambda word: word[0] * ("@" in word[0]), fault)
    return notice_of(fault, key=f"{today} {wording}")


def _text(desk: Desk, trouble: Trouble, news: Sequence[Notice], now: datetime) -> str:
    return "\n".join(
        [
            f"In {desk.home.root} at {now.astimezone(IST):%H:%M} IST, {trouble.value}:",
            "",
            *dict.fromkeys(f"- {notice.text}" for notice in news),
            "",
            "A fault that lasts is told once a day. `forecaster status` shows how things stand.",
        ]
    )
