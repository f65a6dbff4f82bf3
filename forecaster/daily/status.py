"""How the desk stands. It reads the snapshot and the ledger, so it never waits for a run."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum

from forecaster.config import Config
from forecaster.home import Home
from forecaster.rain.days import DAY, IST, MAX_DELAY_DAYS, ist_date
from forecaster.rain.issues import Issue, Kind
from forecaster.rain.sources import Source
from forecaster.store.freshness import districts_read_since, newest_by_source
from forecaster.store.issues import find_issue
from forecaster.store.ledger import Delivery, DeliveryState, Outcome, Run, last_run, read_deliveries
from forecaster.store.warehouse import open_snapshot

# The run that starts at the deadline needs time to fetch and render.
GRACE = timedelta(minutes=15)


class Health(StrEnum):
    WELL = "well"
    NOT_DUE = "not due"
    ATTENTION = "needs attention"
    OVERDUE = "overdue"


@dataclass(frozen=True)
class Freshness:
    source: Source
    newest_date: date | None
    age_days: int | None


@dataclass(frozen=True)
class Status:
    health: Health
    today: date
    due_by: datetime
    model: str
    """The setting; the issue names the exact version that it used."""
    issue: Issue | None
    """Today's."""
    last_run: Run | None
    sources: list[Freshness]
    deliveries: list[Delivery]


def read_status(home: Home, config: Config, *, now: datetime) -> Status:
    today = ist_date(now)
    issue, newest, is_starved = None, {}, False
    if home.snapshot.exists():
        with open_snapshot(home) as db:
            issue, newest = find_issue(db, today), newest_by_source(db)
            fresh, usual = (
                districts_read_since(db, today - days * DAY) for days in (MAX_DELAY_DAYS, 90)
            )
            is_starved = issue is not None and 2 * fresh <= usual
    run, deliveries = last_run(home), []
    if issue and issue.kind == Kind.ISSUED and config.mail:
        deliveries = read_deliveries(
            home, today, issue.mail_topic, config.mail.districts_by_address
        )
    due_by = datetime.combine(today, config.schedule.deadline, IST) + GRACE
    return Status(
        _health(issue, run, deliveries, is_past_due=now > due_by, is_starved=is_starved),
        today,
        due_by,
        config.model.official,
        issue,
        run,
        _freshness(config, newest, today),
        deliveries,
    )


def _health(
    issue: Issue | None,
    run: Run | None,
    deliveries: list[Delivery],
    *,
    is_past_due: bool,
    is_starved: bool,
) -> Health:
    """A desk is starved when half the districts that it usually reads get only climatology."""
    if issue is None and is_past_due:
        return Health.OVERDUE
    has_failed = run is not None and run.outcome == Outcome.FAILED
    if has_failed or is_starved or any(each.state != DeliveryState.SENT for each in deliveries):
        return Health.ATTENTION
    return Health.WELL if issue else Health.NOT_DUE


def _freshness(config: Config, newest: dict[Source, date], today: date) -> list[Freshness]:
    """Every source that has delivered, and the enabled ones that should have."""
    is_expected = {
        Source.PROVISIONAL_GRID: config.sources.imd_grid.enabled,
        Source.DISTRICT_TABLE: config.sources.imd_district.enabled,
    }
    return [
        Freshness(source, day, (today - day).days if day else None)
        for source in Source
        if (day := newest.get(source)) or is_expected.get(source)
    ]
