"""A run for a past date: what was issued then, or else a hindcast."""

from collections.abc import Callable
from datetime import date, datetime

from forecaster.daily.delays import usual_delay_days
from forecaster.daily.desk import Desk
from forecaster.errors import UsageError
from forecaster.model.versions import official_version
from forecaster.rain.issues import Issue, Kind
from forecaster.store.batches import newest_batch
from forecaster.store.connection import Database
from forecaster.store.issues import find_issue


def past_issue(
    db: Database, desk: Desk, issue_date: date, delay_days: int | None, *, now: datetime
) -> Issue | Callable[[], Issue]:
    """The stored forecast if it still stands, or else a function that makes the hindcast."""
    issue = find_issue(db, issue_date)
    if issue and issue.kind == Kind.ISSUED:
        if delay_days is not None:
            raise UsageError(
                f"A forecast was issued on {issue_date}, and its reports stay as they are. Drop "
                "--delay, or use `forecaster backtest` to try another."
            )
        return issue
    if delay_days is None:
        delay_days = usual_delay_days(db, issue_date)
    if issue and _is_current(db, desk, issue, delay_days):
        return issue

    def make() -> Issue:
        from forecaster.daily.issuing import issue_forecast

        return issue_forecast(
            db, desk.home, desk.config, issue_date, now=now, hindcast_delay_days=delay_days
        )

    return make


def _is_current(db: Database, desk: Desk, hindcast: Issue, delay_days: int) -> bool:
    """A hindcast is made again once the warehouse, the model or the delay has changed."""
    version = official_version(desk.config.model.official, desk.home.models)
    made_with = (hindcast.batch_id, hindcast.model_version, hindcast.usual_delay_days)
    return made_with == (newest_batch(db), version, delay_days)
