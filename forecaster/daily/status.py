"""How the desk stands. It reads the snapshot and the ledger, so it never waits for a run."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import StrEnum

from forecaster.config import Config
from forecaster.home import Home
from forecaster.intake.guidance.health import ModelHealth, guidance_health
from forecaster.mail.audience import plan_messages
from forecaster.mail.delivery import undelivered
from forecaster.mail.recipients import MailingList
from forecaster.mail.recipients_file import read_mailing_list
from forecaster.quality.notices import quality_notices
from forecaster.rain.days import DAY, IST, MAX_DELAY_DAYS, ist_date
from forecaster.rain.issues import Issue, Kind
from forecaster.rain.sources import Source
from forecaster.store.freshness import districts_read_since, newest_by_source
from forecaster.store.issues import find_issue
from forecaster.store.ledger import Delivery, Outcome, Run, last_run, notices_of_day
from forecaster.store.notices import untold_notices
from forecaster.store.warehouse import open_snapshot

# The run that starts at the deadline needs time to fetch and render.
GRACE = timedelta(minutes=15)
USUAL_SPAN = 90 * DAY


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
    attention: list[str]
    """Why the desk is not well."""
    today: date
    due_by: datetime
    model: str
    """The setting; the issue names the exact version that it used."""
    issue: Issue | None
    """Today's."""
    last_run: Run | None
    earlier_notices: list[str]
    """Of today's earlier runs, and not repeated since."""
    sources: list[Freshness]
    guidance: list[ModelHealth]
    recipients: int
    deliveries: list[Delivery]


@dataclass
class _Snapshot:
    issue: Issue | None = None
    newest: dict[Source, date] = field(default_factory=dict)
    guidance: list[ModelHealth] = field(default_factory=list)
    deliveries: list[Delivery] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)


def read_status(home: Home, config: Config, *, now: datetime) -> Status:
    today, readers, run = ist_date(now), read_mailing_list(home, config), last_run(home)
    snapshot = (
        _read_snapshot(home, config, readers, today) if home.snapshot.exists() else _Snapshot()
    )
    due_by = datetime.combine(today, config.schedule.deadline, IST) + GRACE
    is_overdue = snapshot.issue is None and now > due_by
    lines = [
        *[f"No forecast has been issued, and it was due by {due_by:%H:%M} IST."] * is_overdue,
        *(_faults(run, today) if run else ()),
        *undelivered(snapshot.deliveries),
        *readers.problems,
        *snapshot.attention,
        *(notice.text for notice in untold_notices(home)),
    ]
    attention = list(dict.fromkeys(lines))
    health = Health.ATTENTION if attention else Health.WELL if snapshot.issue else Health.NOT_DUE
    earlier = notices_of_day(home, today) if run else []
    return Status(
        Health.OVERDUE if is_overdue else health,
        attention,
        today,
        due_by,
        config.model.official,
        snapshot.issue,
        run,
        [notice for notice in earlier if notice not in attention],
        _freshness(config, snapshot.newest, today),
        snapshot.guidance,
        len(readers.recipients),
        snapshot.deliveries,
    )


def _faults(run: Run, today: date) -> tuple[str, ...]:
    """A failure counts until a run succeeds; a degraded run, only on its own day."""
    is_degraded = run.outcome == Outcome.DEGRADED and run.issue_date == today
    return run.notices if is_degraded or run.outcome == Outcome.FAILED else ()


def _read_snapshot(home: Home, config: Config, readers: MailingList, today: date) -> _Snapshot:
    oldest_fresh = today - MAX_DELAY_DAYS * DAY
    with open_snapshot(home) as db:
        snapshot = _Snapshot(find_issue(db, today), newest_by_source(db))
        snapshot.guidance = guidance_health(db, config.sources, today=today)
        if snapshot.issue and snapshot.issue.kind == Kind.ISSUED and config.mail:
            messages = plan_messages(db, home, config, readers, snapshot.issue)
            snapshot.deliveries = [planned.delivery for planned in messages]
        if snapshot.issue:
            usual = districts_read_since(db, today - USUAL_SPAN)
            if 2 * districts_read_since(db, oldest_fresh) <= usual:
                snapshot.attention.append("At least half of the districts have no recent readings.")
        snapshot.attention += [
            each.text for each in quality_notices(db, oldest_fresh) if each.is_question
        ]
    return snapshot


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
