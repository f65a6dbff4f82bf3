"""The record of each day's forecast run. Quick: it loads no array library."""

from dataclasses import astuple, replace
from datetime import date
from typing import Any

from forecaster.errors import ForecasterError
from forecaster.geography.areas import DISTRICTS_33
from forecaster.rain.days import IST
from forecaster.rain.issues import Cause, Issue, Kind
from forecaster.store.connection import Database, scalar, timestamp


def add_issue(db: Database, issue: Issue) -> None:
    *values, notices, cause = astuple(replace(issue, made_at=timestamp(issue.made_at)))
    db.execute(
        "INSERT INTO internal.issues VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [*values, list(notices), cause],
    )


def find_issue(db: Database, issue_date: date) -> Issue | None:
    """The day's last revision if it was issued, else its newest hindcast."""
    return next(iter(read_issues(db, issue_date, issue_date)), None)


def stored_issue(db: Database, issue_date: date) -> Issue:
    if issue := find_issue(db, issue_date):
        return issue
    raise ForecasterError(
        f"No forecast was made for issue date {issue_date}. "
        f"`forecaster run --date {issue_date}` makes one."
    )


def issued_delays(db: Database, first_date: date, last_date: date) -> list[list[int]]:
    """For each day that was issued, the age of each district's newest reading."""
    rows = db.execute(
        """
        SELECT list(delay_days) FROM internal.forecasts
        WHERE issue_date BETWEEN ? AND ? AND kind = 'issued' AND revision = 1 AND is_official
            AND lead_days = 1 AND delay_days NOT NULL AND area_set = ?
        GROUP BY issue_date
        """,
        [first_date, last_date, DISTRICTS_33],
    ).fetchall()
    return [delays for (delays,) in rows]


def read_issues(db: Database, first_date: date, last_date: date) -> list[Issue]:
    """What `find_issue` gives for each day of the span that has anything, oldest first."""
    rows = db.execute(
        """
        SELECT DISTINCT ON (issue_date) * FROM internal.issues WHERE issue_date BETWEEN ? AND ?
        ORDER BY issue_date, kind = 'issued' DESC, batch_id DESC
        """,
        [first_date, last_date],
    ).fetchall()
    return list(map(_as_issue, rows))


def read_issued(db: Database, first_date: date, last_date: date) -> list[Issue]:
    """Every revision of these days, the oldest first."""
    query = """
        FROM internal.issues WHERE issue_date BETWEEN ? AND ? AND kind = 'issued'
        ORDER BY issue_date, revision
    """
    return list(map(_as_issue, db.execute(query, [first_date, last_date]).fetchall()))


def has_issued_by(db: Database, last_date: date) -> bool:
    query = "SELECT 1 FROM internal.issues WHERE kind = 'issued' AND issue_date <= ? LIMIT 1"
    return bool(scalar(db, query, [last_date]))


def _as_issue(row: tuple[Any, ...]) -> Issue:
    issue = Issue(*row)
    return replace(
        issue,
        kind=Kind(issue.kind),
        made_at=issue.made_at.replace(tzinfo=IST),
        notices=tuple(issue.notices),
        cause=Cause(issue.cause),
    )
