"""The private record of runs, mail and requests.

Each call opens the file only for a moment, so `status` can read it while a run is at work.
"""

from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from datetime import date, datetime
from enum import StrEnum

from forecaster.home import Home
from forecaster.rain.days import IST
from forecaster.rain.issues import Issue
from forecaster.store.connection import scalar, timestamp, transaction
from forecaster.store.ledger_file import open_ledger

MAX_UNCONFIRMED_SENDS = 2


class Outcome(StrEnum):
    DONE = "done"
    WAITING = "waiting"
    DEGRADED = "degraded"
    FAILED = "failed"


@dataclass(frozen=True)
class Run:
    issue_date: date
    ended_at: datetime
    outcome: Outcome
    notices: tuple[str, ...]


class DeliveryState(StrEnum):
    OWED = "owed"
    SENDING = "sending"
    """Left behind, this means that the server may or may not have taken the message."""
    SENT = "sent"
    REFUSED = "refused"


@dataclass(frozen=True)
class Delivery:
    issue_date: date
    topic: str
    address: str
    state: DeliveryState = DeliveryState.OWED
    unconfirmed_sends: int = 0
    detail: str = ""
    """Why it has not gone."""
    name: str = ""
    areas: str = ""
    subject: str = ""
    receipt: str = ""
    """The words with which the server accepted it."""
    tried_at: datetime | None = None

    @property
    def state_label(self) -> str:
        return "unconfirmed" if self.state == DeliveryState.SENDING else self.state

    @property
    def is_owed(self) -> bool:
        is_open = self.state in {DeliveryState.OWED, DeliveryState.SENDING}
        return is_open and self.unconfirmed_sends < MAX_UNCONFIRMED_SENDS


def record_run(home: Home, run: Run) -> None:
    with open_ledger(home) as db:
        db.execute(
            "INSERT INTO runs VALUES (?, ?, ?, ?)",
            [run.issue_date, timestamp(run.ended_at), run.outcome, list(run.notices)],
        )


def last_run(home: Home) -> Run | None:
    if not home.state.exists():
        return None
    with open_ledger(home) as db:
        row = db.execute("FROM runs ORDER BY rowid DESC LIMIT 1").fetchone()
    if row is None:
        return None
    issue_date, ended_at, outcome, notices = row
    return Run(issue_date, ended_at.replace(tzinfo=IST), Outcome(outcome), tuple(notices))


def notices_of_day(home: Home, issue_date: date) -> list[str]:
    """What the day's runs reported, oldest first."""
    with open_ledger(home) as db:
        query = "SELECT notices FROM runs WHERE issue_date = ? ORDER BY rowid"
        rows = db.execute(query, [issue_date]).fetchall()
    return list(dict.fromkeys(notice for (notices,) in rows for notice in notices))


def record_deliveries(home: Home, deliveries: Iterable[Delivery]) -> None:
    rows = [
        astuple(replace(each, tried_at=each.tried_at and timestamp(each.tried_at)))
        for each in deliveries
    ]
    with open_ledger(home) as db, transaction(db):
        db.executemany(
            "INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows
        )


def read_deliveries(home: Home, first_date: date, last_date: date) -> list[Delivery]:
    """Every message that was tried about these days, oldest first."""
    if not home.state.exists():
        return []
    with open_ledger(home) as db:
        rows = db.execute(
            """
            FROM deliveries WHERE issue_date BETWEEN ? AND ?
            ORDER BY issue_date, tried_at NULLS FIRST, topic, address
            """,
            [first_date, last_date],
        ).fetchall()
    return [
        replace(
            each,
            state=DeliveryState(each.state),
            tried_at=each.tried_at and each.tried_at.replace(tzinfo=IST),
        )
        for each in (Delivery(*row) for row in rows)
    ]


def owe_again(home: Home, first_date: date) -> int:
    """Make every message since a day that has not gone owed again, and count them."""
    with open_ledger(home) as db:
        query = """
            UPDATE deliveries SET state = 'owed', unconfirmed_sends = 0
            WHERE issue_date >= ? AND state <> 'sent'
        """
        return int(scalar(db, query, [first_date]))


def record_review(home: Home, issue: Issue, batch_id: int) -> None:
    """Note that the inputs up to this batch call for no revision of the issue."""
    with open_ledger(home) as db:
        db.execute(
            "INSERT OR REPLACE INTO reviews VALUES (?, ?, ?)",
            [issue.issue_date, issue.mail_topic, batch_id],
        )


def reviewed_batch(home: Home, issue: Issue) -> int | None:
    with open_ledger(home) as db:
        query = "SELECT batch_id FROM reviews WHERE issue_date = ? AND topic = ?"
        batch_id: int | None = scalar(db, query, [issue.issue_date, issue.mail_topic])
    return batch_id


def record_answers(home: Home, subjects: Iterable[str], today: date) -> None:
    with open_ledger(home) as db:
        db.execute(
            "INSERT OR REPLACE INTO answers SELECT unnest(?::VARCHAR[]), ?", [list(subjects), today]
        )


def forget_answers(home: Home) -> None:
    with open_ledger(home) as db:
        db.execute("DELETE FROM answers")


def read_answers(home: Home) -> dict[str, date]:
    with open_ledger(home) as db:
        return dict(db.execute("FROM answers").fetchall())
