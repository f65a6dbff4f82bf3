"""Mailing the operator each distinct thing once: a lasting fault once a day, an event once ever."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from enum import Enum

from forecaster.daily.desk import Desk
from forecaster.errors import ForecasterError
from forecaster.home import Home
from forecaster.quality.notices import quality_notices
from forecaster.rain.days import DAY, IST, ist_date
from forecaster.store.connection import Database
from forecaster.store.notices import (
    Notice,
    is_told,
    mark_told,
    notice_of,
    post_notice,
    untold_notices,
)

QUALITY_SPAN = 14 * DAY


class AlertKind(Enum):
    FAILED = "the run failed"
    ATTENTION = "the desk needs attention"


def alert_operator(
    desk: Desk, kind: AlertKind, faults: Sequence[str], *, now: datetime, mail: bool = True
) -> list[str]:
    """Mail whichever of the run's faults and the posted notices are new, in one message.

    Returns them all for the terminal and the ledger, and why the operator could not be told, if so.
    """
    posted = untold_notices(desk.home)
    texts = [notice.text for notice in posted]
    lines = list(dict.fromkeys([*faults, *texts]))
    daily = [_todays_notice(fault, ist_date(now)) for fault in faults if fault not in texts]
    news = [*(notice for notice in daily if not is_told(desk.home, notice)), *posted]
    if not news:
        return lines
    if desk.mailer and (operator := desk.mailer.settings.operator):
        if not mail:
            return lines
        subject = f"forecaster {ist_date(now)}: {kind.value}"
        identity = " ".join(notice.digest for notice in news)
        text = _text(desk, kind, news, now)
        try:
            desk.mailer.send(desk.mailer.new_message(operator, subject, text, identity=identity))
        except ForecasterError as error:
            return [*lines, f"The operator, {operator}, could not be told: {error}"]
    with suppress(OSError):
        mark_told(desk.home, news, now=now)
    return lines


def post_quality_notices(db: Database, home: Home, today: date, *, after_batch: int) -> None:
    """Ask about readings that are unconfirmed, and tell of those that were set aside.

    They are those of recent days, and those of any day that the run's own batches brought in doubt.
    """
    recent = quality_notices(db, today - QUALITY_SPAN)
    for notice in (*quality_notices(db, date.min, after_batch=after_batch), *recent):
        post_notice(home, notice.text, key=f"quality {notice.is_question} {notice.identity}")


def _todays_notice(fault: str, today: date) -> Notice:
    """A fault is the same one if only its numbers differ, as servers' times and queue ids do."""
    wording = re.sub(r"\S*\d\S*", lambda word: word[0] * ("@" in word[0]), fault)
    return notice_of(fault, key=f"{today} {wording}")


def _text(desk: Desk, kind: AlertKind, news: Sequence[Notice], now: datetime) -> str:
    return "\n".join(
        [
            f"In {desk.home.root} at {now.astimezone(IST):%H:%M} IST, {kind.value}:",
            "",
            *dict.fromkeys(f"- {notice.text}" for notice in news),
            "",
            "A fault that lasts is told once a day. `forecaster status` shows how things stand.",
        ]
    )
