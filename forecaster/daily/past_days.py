"""A run for a past date: what was issued then, or else a hindcast."""

from datetime import date, datetime

from forecaster.daily.delays import usual_delay_days
from forecaster.daily.desk import Desk
from forecaster.errors import UsageError
from forecaster.model.versions import official_version
from forecaster.rain.issues import Issue, Kind
from forecaster.store.batches import newest_batch
from forecaster.store.connection import Database
from forecaster.store.issues import find_issue


def reusable_issue(
    db: Database, desk: Desk, issue_date: date, delay_days: int | None
) -> Issue | None:
    """What was issued; or a hindcast, unless the warehouse, model or delay has changed since."""
    issue = find_issue(db, issue_date)
    if issue is None:
        return None
    if issue.kind == Kind.ISSUED:
        if delay_days is not None:
            raise UsageError(
                f"A forecast was issued on {issue_date}, and its reports stay as they are. Drop "
                "--delay, or use `forecaster backtest` to try another."
            )
        return issue
    version = official_version(desk.config.model.official, desk.home.models)
    current = (newest_batch(db), version, _given_or_usual(db, issue_date, delay_days))
    made_with = (issue.batch_id, issue.model_version, issue.usual_delay_days)
    return issue if made_with == current else None


def make_hindcast(
    db: Database, desk: Desk, issue_date: date, delay_days: int | None, *, now: datetime
) -> Issue:
    from forecaster.daily.issuing import issue_forecast

    delay_days = _given_or_usual(db, issue_date, delay_days)
    return issue_forecast(
        db, desk.home, desk.config, issue_date, now=now, hindcast_delay_days=delay_days
    )


def _given_or_usual(db: Database, issue_date: date, delay_days: int | None) -> int:
    return usual_delay_days(db, issue_date) if delay_days is None else delay_days
