"""The private record of runs, mail and requests.

Each call opens the file only for a moment, so `status` can read it while a run is at work.
"""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from datetime import date, datetime
from enum import StrEnum

from forecaster.home import Home
from forecaster.rain.days import IST
from forecaster.store.connection import timestamp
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
    if not home.ledger.exists():
        return None
    with open_ledger(home) as db:
        row = db.execute("FROM runs ORDER BY rowid DESC LIMIT 1").fetchone()
    if row is None:
        return None
    issue_date, ended_at, outcome, notices = row
    return Run(issue_date, ended_at.replace(tzinfo=IST), Outcome(outcome), tuple(notices))


def record_delivery(home: Home, delivery: Delivery) -> None:
    with open_ledger(home) as db:
        db.execute("INSERT OR REPLACE INTO deliveries VALUES (?, ?, ?, ?, ?, ?)", astuple(delivery))


def read_deliveries(
    home: Home, issue_date: date, topic: str, addresses: Iterable[str]
) -> list[Delivery]:
    """Where a message stands for each address. One that was never tried is owed."""
    with open_ledger(home) as db:
        rows = db.execute(
            """
            SELECT address, state, unconfirmed_sends, detail FROM deliveries
            WHERE issue_date = ? AND topic = ?
            """,
            [issue_date, topic],
        ).fetchall()
    tried = {
        address: Delivery(issue_date, topic, address, DeliveryState(state), *rest)
        for address, state, *rest in rows
    }
    return [tried.get(address, Delivery(issue_date, topic, address)) for address in addresses]


def forget_undelivered(home: Home, issue_date: date) -> int:
    """Make a day's refused and unconfirmed messages owed again, and count them."""
    with open_ledger(home) as db:
        query = "DELETE FROM deliveries WHERE issue_date = ? AND state <> 'sent' RETURNING 1"
        return len(db.execute(query, [issue_date]).fetchall())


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
